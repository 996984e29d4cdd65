// Finds the dates in a request with chrono, and keeps those that are beyond doubt.

import type { Chrono, ParsedResult } from "chrono-node";
import { loadLibrary } from "../../base/libraries.ts";
import { once } from "../../base/package.ts";
import { wallClock } from "../../base/zones.ts";
import { AMBIGUOUS_DATE, CLOCK_ONLY, DATE_OFFSET, DATE_SYNONYMS } from "../../language/dates.ts";
import { chineseWordsIn } from "../../language/segments.ts";

/** Chrono takes too long over a text with very many dates, so it is given no more characters than this. */
const MAX_LENGTH = 10_000;
/** A date further from today than this many days must have its year written in full. */
const NEAR_DAYS = 3;
const DAY_MS = 86_400_000;
const parsers = once(() =>
  (["chrono-node/en", "chrono-node/zh/hans"] as const).map(
    (name) => loadLibrary<{ casual: Chrono }>(name).casual,
  ),
);

/** 当前天气 is 当前 and 天气, with no 前天 in it. */
function beginsWord(text: string, at: number): boolean {
  const from = Math.max(at - 6, 0);
  if (!/\p{Script=Han}/u.test(text[at - 1] ?? "") || /\w/.test(text[at] ?? "")) return true;
  return chineseWordsIn(text.slice(from, at + 6)).containing(at - from)?.index === at - from;
}

function isoDate(year: number, month: number, day: number): string {
  return new Date(Date.UTC(year, month - 1, day)).toISOString().slice(0, 10);
}

function namesDay(side: ParsedResult["end"]): boolean {
  return Boolean(side?.isCertain("day") || side?.isCertain("weekday"));
}

/** The matches that speak of a day, clearly or not, in the order of the text. */
function daysIn(text: string, today?: Date): ParsedResult[] {
  return parsers()
    .flatMap((parser) => parser.parse(text.slice(0, MAX_LENGTH), today))
    .filter(({ start, end }) => namesDay(start) || namesDay(end) || start.isCertain("year"))
    .filter((match) => !CLOCK_ONLY.test(match.text) && beginsWord(text, match.index))
    .sort((a, b) => a.index - b.index);
}

function hasWrittenYear({ start, text }: ParsedResult): boolean {
  return start.isCertain("day") && text.includes(String(start.get("year")));
}

function certainDate(match: ParsedResult, today: string): string | undefined {
  const { start, end, text } = match;
  const spansDays = namesDay(end) && end?.date().toDateString() !== start.date().toDateString();
  if (spansDays || !start.isCertain("day") || !start.isCertain("year") || AMBIGUOUS_DATE.test(text)) return;
  // Chrono gives a Chinese weekday with a part of the day after it, such as Friday afternoon, today's date.
  if (start.isCertain("weekday") && start.get("weekday") !== start.date().getDay()) return;
  const date = isoDate(Number(start.get("year")), Number(start.get("month")), Number(start.get("day")));
  const isNear = Math.abs(Date.parse(date) - Date.parse(today)) <= NEAR_DAYS * DAY_MS;
  return isNear || hasWrittenYear(match) ? date : undefined;
}

/** Whether a match is only the weekday of the date just before it, as in "2027-03-05 (Friday)". */
function isWeekdayOf({ start, index }: ParsedResult, before: ParsedResult | undefined): boolean {
  if (!before || start.isCertain("day") || index > before.index + before.text.length + 2) return false;
  return start.get("weekday") === before.start.date().getDay();
}

/** The distinct dates that a text names, as ISO dates, or none if any of them is in doubt. */
export function datesIn(text: string, now: Date, zone: string): string[] {
  // Spacing and a word said again add no date, so they don't count towards the length.
  const words = text.split(/\s+/).filter((word, at, all) => word !== all[at - 1]);
  const plain = DATE_SYNONYMS.reduce((left, [phrase, same]) => left.replace(phrase, same), words.join(" "));
  if (plain.length > MAX_LENGTH || DATE_OFFSET.test(plain)) return [];
  const today = wallClock(now, zone).date;
  // Chrono counts in the process's zone, and in the small hours takes the Chinese "tomorrow" for today.
  const dates = daysIn(plain, new Date(`${today}T12:00`))
    .filter((match, at, all) => !isWeekdayOf(match, all[at - 1]))
    .map((match) => certainDate(match, today));
  return dates.every((date) => date !== undefined) ? [...new Set(dates)] : [];
}

/** Whether a text speaks of a day in words, clearly or not. */
export function mentionsTime(text: string): boolean {
  return DATE_OFFSET.test(text) || daysIn(text).length > 0;
}

/** The phrases of a text that speak of a day. */
export function daysNamedIn(text: string): string[] {
  return daysIn(text).map((match) => match.text);
}

/** A text without the dates that are written in full. */
export function withoutDates(text: string): string {
  return daysIn(text)
    .filter(hasWrittenYear)
    .reduce((left, match) => left.replace(match.text, " "), text);
}
