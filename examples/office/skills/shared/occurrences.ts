import ICAL from "ical.js";
import { DateTime, FixedOffsetZone } from "luxon";
import { ianaZone, otherZone } from "./zones.ts";

// Reads a date that lacks VALUE=DATE, as some calendars write it.
ICAL.design.strict = false;

type Component = InstanceType<typeof ICAL.Component>;
type Property = InstanceType<typeof ICAL.Property>;
type Time = InstanceType<typeof ICAL.Time>;
type Duration = InstanceType<typeof ICAL.Duration>;

const MAX_REPEATS = 200_000;
const DAY = 86_400_000;

export interface Window {
  from: number;
  to: number;
  /** Where all-day events, and times without a zone, take place. */
  zone: string;
  /** Collects the titles of the events that are too malformed to read. */
  unreadable?: Set<string>;
}

export interface Occurrence {
  event: Component;
  start: DateTime;
  end: DateTime;
  allDay: boolean;
}

/** ical.js knows only the zones that a file defines, and servers may leave out the well-known ones. */
function instantOf(time: Time, property: Property, userZone: string): DateTime {
  const { year, month, day, hour, minute, second } = time;
  const name = time.zone === ICAL.Timezone.utcTimezone ? "UTC" : property.getFirstParameter("tzid");
  const id = time.isDate || !name ? userZone : name;
  const isDefined = time.zone !== ICAL.Timezone.localTimezone;
  const zone = ianaZone(id) ?? (isDefined ? FixedOffsetZone.instance(time.utcOffset() / 60) : otherZone(id));
  if (!zone) throw new Error(`its time zone "${id}" is not defined`);
  const instant = DateTime.fromObject({ year, month, day, hour, minute, second }, { zone });
  // RFC 5545: a time that happens twice means the first.
  return DateTime.min(instant, ...instant.getPossibleOffsets());
}

/** Some calendars name a day of an all-day series by its midnight in their own zone, which may be written in UTC. */
function dayOf(time: Time, zone: string): DateTime {
  const { year, month, day, hour } = time;
  const isEve = time.zone === ICAL.Timezone.utcTimezone && hour >= 11;
  return DateTime.fromObject({ year, month, day }, { zone }).plus({ days: Number(isEve) });
}

function timeIn(event: Component, name: string, zone: string): DateTime | undefined {
  const property = event.getFirstProperty(name);
  return property ? instantOf(property.getFirstValue() as Time, property, zone) : undefined;
}

/** The event, moved to `start`. Days follow the calendar, and hours the elapsed time. */
function occurrenceAt(event: Component, start: DateTime, zone: string): Occurrence {
  const allDay = (event.getFirstPropertyValue("dtstart") as Time).isDate;
  const [first = start, last] = ["dtstart", "dtend"].map((name) => timeIn(event, name, zone));
  const duration = event.getFirstPropertyValue("duration") as Duration | null;
  if (last ? last < first : duration?.isNegative) throw new Error("it ends before it starts");
  // Some calendars end an all-day event on the day that it starts.
  if (last && (last > first || !allDay))
    return { event, start, allDay, end: start.plus(last.diff(first, allDay ? "days" : undefined)) };
  const { weeks = 0, days = Number(allDay), hours = 0, minutes = 0, seconds = 0 } = duration ?? {};
  return { event, start, allDay, end: start.plus({ weeks, days, hours, minutes, seconds }) };
}

/** The starts that the event's rules give, near the window. */
function* ruleStarts(event: Component, first: Property, { from, to, zone }: Window): Generator<DateTime> {
  const origin = first.getFirstValue() as Time;
  for (const property of event.getAllProperties("rrule")) {
    const rule = (property.getFirstValue() as InstanceType<typeof ICAL.Recur>).clone();
    const { until, count } = rule;
    const end = until && instantOf(until, first, zone);
    const last = Math.min(to, Number(until?.isDate ? end?.endOf("day") : (end ?? to)));
    const iterator = Object.assign(rule, { until: null, count: null }).iterator(origin);
    const keepsDay = rule.freq === "YEARLY" && Object.keys(rule.parts).length === 0;
    let made = 0;
    for (let time = iterator.next(); time && made < (count ?? Infinity); time = iterator.next()) {
      // ical.js moves 29 February to 1 March, where RFC 5545 skips the year.
      if (keepsDay && time.day !== origin.day) continue;
      if (++made > MAX_REPEATS) throw new Error(`it repeats more than ${MAX_REPEATS} times`);
      if (Date.UTC(time.year, time.month - 1, time.day) < from - 2 * DAY) continue;
      const start = instantOf(time, first, zone);
      if (+start > last) break;
      yield start;
    }
  }
}

function series(event: Component, changes: Component[], window: Window): Occurrence[] {
  const { zone } = window;
  const first = event.getFirstProperty("dtstart");
  if (!first) throw new Error("it has no start");
  const origin = occurrenceAt(event, instantOf(first.getFirstValue() as Time, first, zone), zone);
  const occurrenceNamed = (time: Time, property: Property) => {
    if (origin.allDay) return dayOf(time, zone);
    const { year, month, day } = time;
    return time.isDate ? origin.start.set({ year, month, day }) : instantOf(time, property, zone);
  };
  const moves = changes
    .map((change) => {
      const id = change.getFirstProperty("recurrence-id") as Property;
      return { change, was: occurrenceNamed(id.getFirstValue() as Time, id) };
    })
    .sort((a, b) => +a.was - +b.was);
  const onward = moves
    .filter(({ change }) => change.getFirstProperty("recurrence-id")?.getFirstParameter("range"))
    .map(({ change, was }) => {
      const wall = (time: DateTime) =>
        +time.setZone(origin.start.zone).setZone("UTC", { keepLocalTime: true });
      return { change, was, shift: wall(timeIn(change, "dtstart", zone) ?? was) - wall(was) };
    });
  const margin = Math.max(0, ...onward.map(({ shift }) => Math.abs(shift) + DAY));
  const wider = { zone, from: window.from - margin - (+origin.end - +origin.start), to: window.to + margin };

  const found = new Map([[+origin.start, origin]]);
  for (const start of ruleStarts(event, first, wider)) found.set(+start, occurrenceAt(event, start, zone));
  for (const property of event.getAllProperties("rdate")) {
    for (const value of property.getValues()) {
      const isPeriod = value instanceof ICAL.Period;
      const extra = occurrenceAt(event, instantOf(isPeriod ? value.start : value, property, zone), zone);
      found.set(
        +extra.start,
        isPeriod ? { ...extra, end: instantOf(value.getEnd(), property, zone) } : extra,
      );
    }
  }
  const skippedDays = new Set<string | null>();
  for (const property of event.getAllProperties("exdate")) {
    for (const time of property.getValues() as Time[]) {
      if (time.isDate) skippedDays.add(time.toString());
      else found.delete(+occurrenceNamed(time, property));
    }
  }
  for (const { was } of moves) found.delete(+was);

  return [...found.values()]
    .filter(({ start }) => !skippedDays.has(start.toISODate()))
    .map((each) => {
      const move = onward.findLast(({ was }) => was < each.start);
      if (!move) return each;
      const wall = each.start.setZone("UTC", { keepLocalTime: true }).plus(move.shift);
      return occurrenceAt(move.change, wall.setZone(each.start.zone, { keepLocalTime: true }), zone);
    });
}

/** Writes any ISO 8601 time in iCalendar's own form. ical.js would drop an offset, and roll 30 February over. */
function timeLine(_: string, head: string, value: string): string {
  const time = DateTime.fromISO(value, { zone: "UTC", setZone: true });
  if (!time.isValid) return `${head}:invalid`;
  if (!value.includes("T")) return `${head}:${time.toISODate({ format: "basic" })}`;
  const zone = /T.*[+-]/.test(value) ? `;TZID="UTC${time.toFormat("ZZ")}"` : "";
  return `${head}${zone}:${time.toFormat("yyyyMMdd'T'HHmmss", { locale: "en" })}${value.endsWith("Z") ? "Z" : ""}`;
}

/** Mends what an editor or a home-made export may leave. A space before a folded line's break is part of its text. */
function tidied(file: string): string {
  return file
    .replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/(?<![ \t])[ \t]+(?=\n(?![ \t])|$)/g, "")
    .replace(/\n[ \t]/g, "")
    .replace(/^((?:DTSTART|DTEND|RECURRENCE-ID)(?:"[^"\n]*"|[^":\n])*):(\d[\d:TZ+-]+)$/gm, timeLine);
}

export function overlaps({ start, end }: Occurrence, { from, to }: Pick<Window, "from" | "to">): boolean {
  return +start < to && (+end > from || +start >= from);
}

const textOf = (event: Component, name: string) => String(event.getFirstPropertyValue(name) ?? "");
const isCancelled = (event: Component) => textOf(event, "status").toUpperCase() === "CANCELLED";

/** Leaves out an event that a later revision replaces, and a moved occurrence of a series that is cancelled. */
function current(events: Component[]): Component[] {
  const isOutdatedBy = (event: Component, other: Component) => {
    if (!event.hasProperty("uid") || textOf(other, "uid") !== textOf(event, "uid")) return false;
    if (textOf(other, "recurrence-id") !== textOf(event, "recurrence-id"))
      return !other.hasProperty("recurrence-id") && isCancelled(other);
    return Number(textOf(other, "sequence")) > Number(textOf(event, "sequence"));
  };
  return events.filter((event) => !events.some((other) => isOutdatedBy(event, other)));
}

/** Every occurrence in one iCalendar file that overlaps the window and isn't cancelled. */
export function occurrencesIn(file: string, window: Window): Occurrence[] {
  const unlessMalformed = <T>(source: () => string, read: () => T[]): T[] => {
    try {
      return read();
    } catch {
      const named = (name: string) => new RegExp(`^${name}[^:\\n]*:(.+)`, "m").exec(source())?.[1];
      window.unreadable?.add(named("SUMMARY") ?? named("UID") ?? "?");
      return [];
    }
  };
  const events = unlessMalformed(
    () => file,
    () => current(ICAL.Component.fromString(tidied(file)).getAllSubcomponents("vevent")),
  );
  const expand = (event: Component) => {
    const uid = event.getFirstPropertyValue("uid");
    const changes = event.hasProperty("recurrence-id")
      ? []
      : events.filter(
          (each) => each.hasProperty("recurrence-id") && each.getFirstPropertyValue("uid") === uid,
        );
    return unlessMalformed(
      () => `SUMMARY:${event.getFirstPropertyValue("summary") ?? uid}`,
      () => series(event, changes, window),
    );
  };
  return events.flatMap(expand).filter((each) => !isCancelled(each.event) && overlaps(each, window));
}
