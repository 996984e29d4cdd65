import type { Room } from "./contacts.ts";
import { CALENDAR, calendarFiles } from "./dav.ts";
import { type Occurrence, occurrencesIn, type Window } from "./occurrences.ts";
import { folded, literally, markdown } from "./text.ts";

export async function eventsIn(window: Window, url = CALENDAR): Promise<Occurrence[]> {
  const files = await calendarFiles(url, window.from, window.to);
  return files.flatMap((file) => occurrencesIn(file, window)).sort((a, b) => +a.start - +b.start);
}

export function field({ event }: Occurrence, name: string): string {
  return String(event.getFirstPropertyValue(name) ?? "");
}

/** The addresses of those who haven't declined. */
export function participants({ event }: Occurrence, role: "attendee" | "organizer"): string[] {
  return event
    .getAllProperties(role)
    .filter((each) => each.getFirstParameter("partstat") !== "DECLINED")
    .map((each) =>
      String(each.getFirstValue())
        .replace(/^mailto:/i, "")
        .toLowerCase(),
    );
}

export function occupies(occurrence: Occurrence, email: string | null): boolean {
  const people = [...participants(occurrence, "attendee"), ...participants(occurrence, "organizer")];
  return field(occurrence, "transp") !== "TRANSPARENT" && people.includes(email?.toLowerCase() ?? "");
}

/** "Cedar, 2nd floor" names Cedar, and "Room 12" doesn't name Room 1. */
export function roomPattern(name: string): string {
  return `(?<![a-z0-9])${literally(folded(name))}(?![a-z0-9])`;
}

export function namesRoom(text: string, room: Room): boolean {
  return new RegExp(roomPattern(room.name)).test(folded(text));
}

/** A closing paragraph that names the malformed events, if there are any. */
export function unreadableNote(titles: string[], language: string): string {
  if (titles.length === 0) return "";
  const lead =
    language === "zh" ? "以下日程格式有误，未计入：" : "These events are malformed, and were left out: ";
  return `\n\n${lead}${titles.map(markdown).join("; ")}`;
}

/** What holds a room: the shared calendar's events that name or invite it, and its own calendar. */
export async function bookingsOf(room: Room, shared: Occurrence[], window: Window): Promise<Occurrence[]> {
  const own = room.calendar ? await eventsIn(window, new URL(room.calendar, CALENDAR).href) : [];
  return [
    ...shared.filter((each) => namesRoom(field(each, "location"), room) || occupies(each, room.email)),
    ...own.filter((each) => field(each, "transp") !== "TRANSPARENT"),
  ];
}
