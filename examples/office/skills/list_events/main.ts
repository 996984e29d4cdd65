import { DateTime } from "luxon";
import type { SkillContext } from "skillwinch";
import { eventsIn, field, participants, unreadableNote } from "./shared/calendar.ts";
import { daysIn, todayIn } from "./shared/days.ts";
import { overlaps } from "./shared/occurrences.ts";
import { wordsOf } from "./shared/reading.ts";
import { failure, markdown } from "./shared/text.ts";
import { checkedZone, clock, span, written } from "./shared/time.ts";
import { unreadIn, unreadNote } from "./shared/unread.ts";
import { readWishes } from "./shared/wishes.ts";

const DAY = 24 * 60;
const WEEKS_AHEAD: Record<string, number> = { next: 1, 下: 1, last: -1, 上: -1 };

interface Params {
  date?: string;
  days?: number;
  from?: string;
  to?: string;
  week?: string;
  zone?: string;
}

/** The days that the parameters give, or else those that the request names. */
function daysOf({ date, days, week }: Params, words: string, today: string, hasModel: boolean): string[] {
  const named = daysIn(words, today).days;
  // With no model, the date is only the planner's reading of one of these words.
  if (named.length && !days && !week && (!date || (!hasModel && named.includes(date)))) return named;
  const weeks = date ? 0 : (WEEKS_AHEAD[week?.toLowerCase() ?? ""] ?? 0);
  const day = DateTime.fromISO(date ?? (week === "named" ? named[0] : undefined) ?? today).plus({ weeks });
  const first = week ? day.startOf("week") : day;
  return Array.from({ length: week ? 7 : (days ?? 1) }, (_, days) => `${first.plus({ days }).toISODate()}`);
}

export async function run(params: Params, context: SkillContext) {
  const zone = checkedZone(params.zone ?? context.zone);
  const words = wordsOf(context);
  const days = daysOf(params, words, todayIn(zone, context.now), Boolean(context.llm));
  // A whole week serves another task, such as a report, whose words don't narrow it.
  const [wishes, rest] = readWishes(params.week === "named" ? "" : words, "listing");
  const opens = params.from?.padStart(5, "0") ?? clock(wishes.from ?? 0);
  const until = wishes.to ?? (wishes.from === undefined ? DAY : Math.min(wishes.from + 60, DAY));
  const closes = params.to?.padStart(5, "0") ?? clock(params.from ? DAY : until);
  if (closes <= opens) throw failure("INVALID_TIME", "`to` must be later than `from`.");
  const [first = "", last = first] = [days[0], days.at(-1)];
  const at = (day: string, time: string) => +DateTime.fromISO(`${day}T${time}`, { zone });
  const dateOf = (time: DateTime) => written(time).slice(0, 10);

  const unreadable = new Set<string>();
  const windows = days.map((day) => ({ from: at(day, opens), to: at(day, closes) }));
  const all = await eventsIn({ from: at(first, opens), to: at(last, closes), zone, unreadable });
  const events = all
    .filter((each) => windows.some((window) => overlaps(each, window)))
    .map((each) => ({
      uid: field(each, "uid"),
      title: field(each, "summary"),
      start: each.allDay ? dateOf(each.start) : written(each.start.setZone(zone)),
      end: each.allDay
        ? dateOf(DateTime.max(each.start, each.end.minus(1)))
        : written(each.end.setZone(zone)),
      all_day: each.allDay,
      location: field(each, "location"),
      attendees: participants(each, "attendee"),
    }));
  return {
    from: first,
    to: last,
    ...((opens > "00:00" || closes < "24:00") && { hours: `${opens}–${closes}` }),
    zone,
    count: events.length,
    events,
    unreadable: [...unreadable],
    unread: context.llm
      ? []
      : [...unreadIn(rest, words), ...(wishes.avoid ?? []).map((times) => times.map(clock).join("–"))],
  };
}

type Data = Awaited<ReturnType<typeof run>>;

export function summarize_result({ from, to, hours, zone, count, events }: Data): string {
  const first = events.slice(0, 8).map((event) => `${span(event)} ${event.title}`);
  return `Events from ${from} to ${to}${hours ? `, ${hours}` : ""} (${zone}): ${count}.\n${first.join("; ")}${count > 8 ? "; …" : ""}`;
}

export function render(
  { from, to, hours, zone, events, unreadable, unread }: Data,
  language: string,
): string {
  const [title, allDay, none] =
    language === "zh" ? ["日程", "（全天）", "没有日程。"] : ["Events", " (all day)", "No events."];
  const lines = events.map((event) => {
    const place = event.location && ` · ${markdown(event.location)}`;
    return `- ${span(event)}${event.all_day ? allDay : ""} ${markdown(event.title)}${place}`;
  });
  const only = hours ? `${language === "zh" ? `仅 ${hours}：` : `${hours} only:`}\n\n` : "";
  const notes = unreadableNote(unreadable, language) + unreadNote(unread, language);
  return `## ${title} ${span({ start: from, end: to })} (${zone})\n\n${only}${lines.join("\n") || none}${notes}`;
}
