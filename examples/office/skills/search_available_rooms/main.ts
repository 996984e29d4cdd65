import { DateTime } from "luxon";
import type { SkillContext } from "skillwinch";
import { bookingsOf, eventsIn, namesRoom, occupies, roomPattern, unreadableNote } from "./shared/calendar.ts";
import { addressBook, invitees, resolve } from "./shared/contacts.ts";
import { oneDay } from "./shared/days.ts";
import { refusalOf, wordsOf } from "./shared/reading.ts";
import { withoutRooms } from "./shared/shortfall.ts";
import { failure, folded, markdown } from "./shared/text.ts";
import { checkedZone, clock, span, typedTime, written } from "./shared/time.ts";
import { unreadIn, unreadNote } from "./shared/unread.ts";
import { readWishes, type Wishes } from "./shared/wishes.ts";

const MINUTE = 60_000;
const QUARTER = 15 * MINUTE;

interface Params {
  date?: string;
  reply?: string;
  from?: string;
  to?: string;
  usual_hours: string;
  duration_minutes?: number;
  people?: string[];
  invitees?: boolean;
  capacity?: number;
  zone?: string;
  fail_if_none: boolean;
}

type Busy = Record<"start" | "end", DateTime | number>;

function firstGap(busy: Busy[], from: number, length: number): number {
  let start = from;
  for (const each of busy.toSorted((a, b) => +a.start - +b.start)) {
    if (+each.start < start + length && +each.end > start) start = +each.end;
  }
  return start;
}

/** The first gap, with time running backwards. */
function lastGap(busy: Busy[], to: number, length: number): number {
  const mirrored = busy.map(({ start, end }) => ({ start: -end, end: -start }));
  return -firstGap(mirrored, -to, length) - length;
}

/** What the parameters leave open comes from the request's own words, and only then from the defaults. */
function withWishes(params: Params & { date: string }, wishes: Wishes) {
  const duration_minutes = params.duration_minutes ?? wishes.minutes ?? 60;
  const wished =
    wishes.from === undefined ? undefined : [wishes.from, wishes.to ?? wishes.from + duration_minutes];
  const usual = params.from || params.to || wishes.latest ? "09:00-18:00" : params.usual_hours;
  const [from = "", to = ""] = wished?.map(clock) ?? usual.split("-");
  const capacity = params.capacity ?? wishes.seats;
  return {
    ...params,
    from: params.from ?? from,
    to: params.to ?? to,
    duration_minutes,
    capacity,
    others: wishes.others ?? 0,
  };
}

export async function run(given: Params, context: SkillContext) {
  const zone = checkedZone(given.zone ?? context.zone);
  const { date, reply = given.reply } = await oneDay(given.date, wordsOf(context), zone, context);
  const words = wordsOf(context, reply);
  const [wishes] = readWishes(words);
  const params = withWishes({ ...given, date }, wishes);
  const at = (time: string) => +typedTime(`${params.date}T${time.padStart(5, "0")}`, zone);
  const window = { from: at(params.from), to: at(params.to), zone, unreadable: new Set<string>() };
  if (window.to <= window.from) throw failure("INVALID_TIME", "`to` must be later than `from`.");
  const earliest = Math.max(window.from, Math.ceil(Date.now() / QUARTER) * QUARTER);
  if (at("24:00") <= Date.now()) throw failure("INVALID_TIME", `${params.date} is in the past.`);

  const [book, events] = await Promise.all([addressBook(), eventsIn(window)]);
  if (book.rooms.length === 0)
    throw failure("NO_ROOMS", "The address book has no rooms. Give each a card with KIND:location.");
  const people = params.people ?? (params.invitees ? invitees(book, words) : []);
  const emails = [...new Set(people.map((name) => resolve(book, name, context.language).email))];
  const engagements = events.filter((each) => emails.some((email) => occupies(each, email)));
  const seats = params.capacity ?? emails.length + params.others + 1;
  const length = params.duration_minutes * MINUTE;
  const show = (instant: number) => written(DateTime.fromMillis(instant, { zone }));

  const allowed = book.rooms.filter((room) => !refusalOf(roomPattern(room.name)).test(folded(words)));
  const named = allowed.filter((room) => namesRoom(words, room));

  const avoided = (wishes.avoid ?? []).map(([from, to]) => ({ start: at(clock(from)), end: at(clock(to)) }));
  const names = book.rooms.map(({ name }) => name);
  // A booking asks about such words itself, and a model has weighed them already.
  const unread =
    params.invitees || context.llm ? [] : unreadIn(readWishes(withoutRooms(words, names, names))[1], words);

  const gaps = await Promise.all(
    (named.length ? named : allowed)
      // A room of unknown size can't be promised to hold a stated number.
      .filter(({ capacity }) => (capacity ?? (params.capacity ? 0 : Infinity)) >= seats)
      .map(async (room) => {
        const busy = [...avoided, ...engagements, ...(await bookingsOf(room, events, window))];
        const start = wishes.latest ? lastGap(busy, window.to, length) : firstGap(busy, earliest, length);
        const later = busy.map((each) => +each.start).filter((begins) => begins > start);
        return { room, start, until: Math.min(window.to, ...later) };
      }),
  );
  const rooms = gaps
    .filter(({ start }) => start >= earliest && start + length <= window.to)
    .sort(
      (a, b) =>
        (a.start - b.start) * (wishes.latest ? -1 : 1) || (a.room.capacity ?? 1e9) - (b.room.capacity ?? 1e9),
    )
    .map(({ room: { name, capacity }, start, until }) => ({
      name,
      capacity,
      start: show(start),
      end: show(start + length),
      free_until: show(until),
    }));
  if (rooms.length === 0 && params.fail_if_none) {
    const { from, to, duration_minutes: minutes } = params;
    throw failure(
      "NO_ROOM_AVAILABLE",
      context.language === "zh"
        ? `${date} ${from}–${to} ${emails.length ? "在大家都有空时，" : ""}没有能坐 ${seats} 人且空闲 ${minutes} 分钟的会议室。`
        : `No room for ${seats} is free for ${minutes} minutes${emails.length ? " when everyone is" : ""}, between ${from} and ${to} on ${date}.`,
    );
  }
  return {
    date,
    reply: reply ?? "",
    from: params.from,
    to: params.to,
    zone,
    count: rooms.length,
    rooms,
    unreadable: [...window.unreadable],
    unread,
  };
}

type Data = Awaited<ReturnType<typeof run>>;

export function summarize_result({ date, from, to, zone, count, rooms }: Data): string {
  const first = rooms.slice(0, 5).map((room) => `${room.name} at ${room.start}`);
  return `Free rooms on ${date}, ${from}–${to} (${zone}): ${count}.\n${first.join("; ")}`;
}

export function render({ date, from, to, rooms, unreadable, unread }: Data, language: string): string {
  const zh = language === "zh";
  const when = `${date} ${from}–${to}`;
  const note = unreadableNote(unreadable, language) + unreadNote(unread, language);
  if (rooms.length === 0) return (zh ? `${when} 没有空闲的会议室。` : `No room is free on ${when}.`) + note;
  const lines = rooms.map((room) => {
    const seats = room.capacity ? (zh ? `（${room.capacity} 人）` : ` (${room.capacity} seats)`) : "";
    const until = room.free_until.slice(11, 16);
    const longer = room.free_until === room.end ? "" : zh ? `，空闲至 ${until}` : `, free until ${until}`;
    return `- ${markdown(room.name)}${seats} ${span(room)}${longer}`;
  });
  return `${zh ? "空闲的会议室：" : "Free rooms:"}\n\n${lines.join("\n")}${note}`;
}
