import { expect, test } from "vitest";
import { daysIn } from "../../examples/office/skills/shared/days.ts";

const MONDAY = "2030-04-01";
/** Up to three days are listed, and more are given as the first, the last and their number. */
function named(words: string): string {
  const days = daysIn(words, MONDAY).days.map((day) => day.slice(5));
  return days.length > 3 ? `${days[0]}..${days.at(-1)} (${days.length})` : days.join(" ");
}

test.each([
  ["on Thursday morning", "04-04"],
  ["tonight", "04-01"],
  ["the day after tomorrow", "04-03"],
  ["Wednesday next week", "04-10"],
  ["Friday, April 19", "04-19"],
  ["on the 9th", "04-09"],
  ["at 3 April 9", "04-09"],
  ["last Friday", "03-29"],
  ["from Wednesday to Friday", "04-03 04-04 04-05"],
  ["between April 8 and April 10", "04-08 04-09 04-10"],
  ["April 8-9", "04-08 04-09"],
  ["until Tuesday", "04-01 04-02"],
  ["Wednesday and Friday", "04-03 04-05"],
  ["the week of April 17", "04-15..04-21 (7)"],
  ["a week from Wednesday", "04-10"],
  ["this weekend", "04-06 04-07"],
  ["the next two weeks", "04-01..04-14 (14)"],
  ["next month", "05-01..05-31 (31)"],
  ["next week except Monday or Tuesday", "04-10..04-14 (5)"],
  ["tomorrow, but not tomorrow morning", "04-02"],
  ["any day but tomorrow", ""],
  ["周五下午", "04-05"],
  ["下周三", "04-10"],
  ["下下周三", "04-17"],
  ["大后天", "04-04"],
  ["明后天", "04-02 04-03"],
  ["下周一到周三", "04-08 04-09 04-10"],
  ["四月十五号", "04-15"],
  ["下个月5号", "05-05"],
  ["这周除了周一", "04-02..04-07 (6)"],
  ["订3号会议室", ""],
])("the days in %s", (words, days) => expect(named(words)).toBe(days));

test("a day that people read in two ways is doubtful, and one that doesn't exist stays unread", () => {
  const doubtful = ["next Wednesday", "5/6", "4/25", "下周三"].filter(
    (words) => daysIn(words, MONDAY).isDoubtful,
  );
  expect(doubtful).toEqual(["next Wednesday", "5/6"]);
  expect(daysIn("April 31", MONDAY)).toMatchObject({ days: [], rest: "april 31" });
});
