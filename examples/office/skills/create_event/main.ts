import { createHash } from "node:crypto";
import type { SkillContext } from "skillwinch";
import { icalendar, type NewEvent } from "./icalendar.ts";
import { bookingsOf, eventsIn, field, unreadableNote } from "./shared/calendar.ts";
import { addressBook, type Room } from "./shared/contacts.ts";
import { putEvent, removeEvent } from "./shared/dav.ts";
import { daysIn, oneDay, todayIn } from "./shared/days.ts";
import { wordsOf } from "./shared/reading.ts";
import { shortfallOf } from "./shared/shortfall.ts";
import { failure, folded, markdown } from "./shared/text.ts";
import { checkedZone, clock, span, typedTime, written } from "./shared/time.ts";
import { wishesIn } from "./shared/wishes.ts";

/** What "all day" asks of a room. An event with no room takes the whole date instead. */
const WORKING_DAY = 9 * 60;
const DAY = 86_400_000;

interface Params {
  title: string;
  start?: string;
  from_request?: boolean;
  reply?: string;
  end?: string;
  duration_minutes?: number;
  zone?: string;
  description?: string;
  location?: string;
  room?: string;
  papers?: unknown[];
  attendees: NewEvent["attendees"];
}

const isDate = (text: string) => !text.includes(":");

/** With no start, the request gives it. The user is asked for a day or an hour that it leaves open. */
async function withStart(params: Params, zone: string, context: SkillContext) {
  let { start, end } = params;
  let words = wordsOf(context, params.reply);
  const { days, isDoubtful } = daysIn(words, todayIn(zone, context.now));
  // Several days on end, with no hour, are one event, such as a trip.
  const isRun =
    days.length > 1 && Date.parse(`${days.at(-1)}`) - Date.parse(`${days[0]}`) === (days.length - 1) * DAY;
  if (!start && isRun && !isDoubtful && !/\bor\b|或/.test(words) && wishesIn(words).from === undefined)
    [start, end] = [days[0], days.at(-1)];
  if (!start) {
    const { date, reply } = await oneDay(undefined, words, zone, context);
    [start, words] = [date, wordsOf(context, reply)];
  }
  const { from, to, minutes } = wishesIn(words);
  if (!isDate(start) || end || minutes === WORKING_DAY || (from ?? minutes) === undefined)
    return { start, end, words };
  // A date alone takes the time that the request names.
  if (from !== undefined && (to === undefined || to - (minutes ?? 0) === from))
    return { start: `${start}T${clock(from)}`, end, words };
  const zh = context.language === "zh";
  const { text } = await context.ask(zh ? "几点开始？（例如 14:30）" : "At what time? (Such as 14:30)");
  const answered = wishesIn(text.replace(/^\s*\d+\s*$/, "at $&"));
  if (answered.from === undefined)
    throw failure("INVALID_TIME", zh ? `“${text}”不是时间。` : `"${text}" is not a time of day.`);
  const isSpan = answered.to !== undefined && answered.minutes;
  const at = (time = 0) => `${start}T${clock(time)}`;
  return { start: at(answered.from), end: isSpan ? at(answered.to) : end, words };
}

function timesOf(params: Params & { start: string }, zone: string, words: string) {
  const wishes = wishesIn(words);
  if (params.end && isDate(params.end) !== isDate(params.start))
    throw failure("INVALID_TIME", "Give start and end both as dates, or both as times.");
  const allDay = isDate(params.start);
  const start = typedTime(params.start, zone);
  const given = params.end ? typedTime(params.end, zone) : undefined;
  const end = allDay
    ? (given ?? start).plus({ days: 1 })
    : (given ?? start.plus({ minutes: params.duration_minutes ?? wishes.minutes ?? 60 }));
  if (end <= start) throw failure("INVALID_TIME", "The event must end after it starts.");
  return { start, end, allDay };
}

function roomCalled(name: string, rooms: Room[]): Room {
  const room = rooms.find((each) => folded(each.name) === folded(name));
  if (room) return room;
  const names = rooms.map((each) => each.name).join(", ");
  throw failure("ROOM_NOT_FOUND", `There is no room "${name}". The rooms are: ${names}.`);
}

async function giveWayIfTaken(
  { uid, room, start, end }: NewEvent,
  zone: string,
  unreadable: Set<string>,
): Promise<void> {
  if (!room) return;
  const window = { from: +start, to: +end, zone, unreadable };
  const bookings = await bookingsOf(room, await eventsIn(window), window);
  const other = bookings.find((each) => field(each, "uid") !== uid && each.end > start);
  if (!other) return;
  await removeEvent(uid);
  throw failure("ROOM_TAKEN", `${room.name} is taken then, by "${field(other, "summary")}".`);
}

/** A person decides whether a booking that lacks something they asked for is worth making. */
async function confirmShortfall(shortfall: string[], context: SkillContext): Promise<void> {
  const wishes = shortfall.join(", ");
  if (!wishes) return;
  const zh = context.language === "zh";
  const { text } = await context.ask(
    zh
      ? `我无法安排：${wishes}。仍然只预订这一次普通日程吗？（是/否）`
      : `I can't arrange this: ${wishes}. Book one plain event anyway? (yes/no)`,
  );
  if (!/^\s*(y|yes|ok|okay|sure|是的?|好的?|可以)[\s.!。！]*$/i.test(text))
    throw failure("NOT_BOOKED", zh ? "没有预订。" : "Nothing was booked.", { retryable: false });
}

export async function run(params: Params, context: SkillContext) {
  const zone = checkedZone(params.zone ?? context.zone);
  const { words, ...given } = await withStart(params, zone, context);
  const times = timesOf({ ...params, ...given }, zone, words);
  const { rooms = [] } = params.room ? await addressBook() : {};
  const room = params.room ? roomCalled(params.room, rooms) : undefined;
  // A model, or a workflow that sets the time itself, may have other uses for the request's words.
  const isSoleReader = !context.llm && Boolean(params.from_request || !params.start);
  const office = { zone: context.zone, rooms: rooms.map(({ name }) => name), isSoleReader };
  await confirmShortfall(shortfallOf(words, { ...params, room: room?.name }, office), context);
  const location = [room?.name, params.location].filter(Boolean).join(", ");
  // A repeat of this step has the same request_id, so it names the same event.
  const uid = createHash("sha256").update(context.request_id).digest("hex").slice(0, 32);
  const event: NewEvent = { ...params, ...times, uid, room, location, now: context.now };

  const unreadable = new Set<string>();
  await giveWayIfTaken(event, zone, unreadable);
  await putEvent(uid, icalendar(event));
  // CalDAV has no lock on a time slot, so two bookings may both pass the first look.
  await giveWayIfTaken(event, zone, unreadable);

  const [start, end] = times.allDay
    ? [times.start.toISODate(), times.end.minus(1).toISODate()]
    : [written(times.start), written(times.end)];
  const when = `${span({ start, end })} (${zone})`;
  return {
    uid,
    title: params.title,
    start,
    end,
    when,
    location,
    invitation: icalendar(event, "REQUEST"),
    unreadable: [...unreadable],
  };
}

type Data = Awaited<ReturnType<typeof run>>;

export function summarize_result({ title, when, location }: Data): string {
  return `Booked "${title}": ${when}${location && `, ${location}`}.`;
}

export function render({ title, when, location, unreadable }: Data, language: string): string {
  return `${language === "zh" ? "已预订：" : "Booked: "}${markdown([title, when, location].filter(Boolean).join(" · "))}${unreadableNote(unreadable, language)}`;
}
