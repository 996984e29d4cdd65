// Several reports may be pasted one after another, each under the day on which its sample was taken.
// An export may instead give each row its day.
import { analyteOf } from "./analytes.ts";
import { DAY, latestOf } from "./dates.ts";
import { lineOf } from "./text.ts";
import type { Entry, Row } from "./types.ts";

const COLLECTED = new RegExp(
  String.raw`(?:collect(?:ed|ion)(?: on| date)?|(?:采[样集血]|体检|检[查验])(?:日期|时间))\s?:?\s?(${DAY})`,
  "i",
);

const DATED = new RegExp(DAY);

/** Leaves out each result that a later visit repeats. */
export function withoutEarlier(entries: Entry[], rows: Row[]): Entry[] {
  const visits = rows.flatMap(
    (row, at) =>
      COLLECTED.exec(lineOf(row))
        ?.slice(1)
        .map((day) => ({ day, at })) ?? [],
  );
  const ownDay = ({ day = "" }: Entry) => DATED.exec(day)?.[0];
  const dayOf = (entry: Entry) => ownDay(entry) ?? visits.findLast(({ at }) => at < entry.row)?.day ?? "";
  const tests = entries.filter(({ name, result }) => result && analyteOf(name));
  // Some labs print the day under the results, where it would be taken for the next report's.
  const isHeaded =
    visits.length > 1 && tests.every(dayOf) && tests.some(({ row }) => row > (visits.at(-1)?.at ?? 0));
  if (!isHeaded && !(entries.some(ownDay) && tests.every(ownDay))) return entries;

  const testOf = ({ name, specimen }: Entry) => `${analyteOf(name)?.id ?? name} ${specimen}`;
  const days = new Map<string, Set<string>>();
  for (const entry of entries.filter(dayOf))
    days.set(testOf(entry), (days.get(testOf(entry)) ?? new Set<string>()).add(dayOf(entry)));
  return entries.filter(
    (entry) =>
      !entry.name || (latestOf([...(days.get(testOf(entry)) ?? [])]) ?? dayOf(entry)) === dayOf(entry),
  );
}
