import { expect, test } from "vitest";
import { occurrencesIn } from "../../examples/office/skills/shared/occurrences.ts";
import { typedTime } from "../../examples/office/skills/shared/time.ts";
import { icalendarOf } from "./project.ts";

/** Each occurrence as its start in UTC and its hours. */
function between(from: string, to: string, events: string[], zone = "UTC"): string[] {
  const window = { from: Date.parse(from), to: Date.parse(to), zone };
  return occurrencesIn(icalendarOf(...events), window)
    .map(({ start, end }) => `${new Date(+start).toISOString().slice(0, 16)} ${(+end - +start) / 3_600_000}`)
    .sort();
}

const NY = "TZID=America/New_York";
const WEEKLY = `DTSTART;${NY}:20300304T090000 DTEND;${NY}:20300304T100000 RRULE:FREQ=WEEKLY`;
const OUTLOOK_ZONE =
  "BEGIN:VTIMEZONE TZID:Eastern_Time BEGIN:STANDARD DTSTART:16011104T020000 RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11 TZOFFSETFROM:-0400 TZOFFSETTO:-0500 END:STANDARD BEGIN:DAYLIGHT DTSTART:16010311T020000 RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3 TZOFFSETFROM:-0500 TZOFFSETTO:-0400 END:DAYLIGHT END:VTIMEZONE";

test.each([
  ["daylight saving", [WEEKLY], ["04T14:00 1", "11T13:00 1", "18T13:00 1"]],
  [
    "a zone that the file defines",
    [OUTLOOK_ZONE, WEEKLY.replaceAll(NY, "TZID=Eastern_Time")],
    ["04T14:00 1", "11T13:00 1", "18T13:00 1"],
  ],
  ["a zone that is an offset", ["DTSTART;TZID=GMT+0800:20300304T090000 DURATION:PT1H"], ["04T01:00 1"]],
  ["a time in ISO 8601", ["DTSTART:2030-03-04T09:00+08:00 DURATION:PT1H"], ["04T01:00 1"]],
  [
    "a day that ends where it starts",
    ["DTSTART;VALUE=DATE:20300304 DTEND;VALUE=DATE:20300304"],
    ["04T00:00 24"],
  ],
  [
    "a cancelled series with a moved day",
    [`${WEEKLY} STATUS:Cancelled`, "RECURRENCE-ID:20300311T130000Z DTSTART:20300312T130000Z"],
    [],
  ],
  [
    "two revisions of one event",
    ["SEQUENCE:2 DTSTART:20300305T090000Z", "SEQUENCE:1 DTSTART:20300304T090000Z"],
    ["05T09:00 0"],
  ],
  ["a count", [`${WEEKLY};COUNT=2`], ["04T14:00 1", "11T13:00 1"]],
  ["an end on the last start", [`${WEEKLY};UNTIL=20300311T130000Z`], ["04T14:00 1", "11T13:00 1"]],
  ["an end just before it", [`${WEEKLY};UNTIL=20300311T125959Z`], ["04T14:00 1"]],
  ["an end that is a date", [`${WEEKLY};UNTIL=20300311`], ["04T14:00 1", "11T13:00 1"]],
  [
    "exceptions in UTC and as a date",
    [`${WEEKLY} EXDATE:20300304T140000Z EXDATE;VALUE=DATE:20300318`],
    ["11T13:00 1"],
  ],
  [
    "an added period",
    [`${WEEKLY};COUNT=1 RDATE;VALUE=PERIOD:20300306T100000Z/PT3H`],
    ["04T14:00 1", "06T10:00 3"],
  ],
  [
    "a cancelled occurrence",
    [WEEKLY, `RECURRENCE-ID:20300311T130000Z DTSTART:20300311T130000Z STATUS:CANCELLED`],
    ["04T14:00 1", "18T13:00 1"],
  ],
  [
    "one moved out of the window, and one into it",
    [
      WEEKLY,
      `RECURRENCE-ID;${NY}:20300311T090000 DTSTART:20300601T090000Z DURATION:PT1H`,
      `RECURRENCE-ID;${NY}:20300603T090000 DTSTART:20300305T090000Z DURATION:PT2H`,
    ],
    ["04T14:00 1", "05T09:00 2", "18T13:00 1"],
  ],
  [
    "a change from one occurrence on",
    [
      WEEKLY,
      `RECURRENCE-ID;RANGE=THISANDFUTURE;${NY}:20300311T090000 DTSTART;${NY}:20300312T100000 DURATION:PT2H`,
    ],
    ["04T14:00 1", "12T14:00 2", "19T14:00 2"],
  ],
  [
    "a start that the clocks skip",
    [`DTSTART;${NY}:20300309T023000 DURATION:PT1H RRULE:FREQ=DAILY;COUNT=3`],
    ["09T07:30 1", "10T07:30 1", "11T06:30 1"],
  ],
])("a series with %s", (_name, events, expected) => {
  expect(between("2030-03-01", "2030-03-22", events)).toEqual(expected.map((each) => `2030-03-${each}`));
});

test("an all-day event is the user's own day, however long that is", () => {
  const events = ["DTSTART;VALUE=DATE:20300303 DTEND;VALUE=DATE:20300304 RRULE:FREQ=WEEKLY"];
  expect(between("2030-03-04T05:00Z", "2030-03-12", events, "America/New_York")).toEqual([
    "2030-03-10T05:00 23",
  ]);
});

test("dates that a month lacks are skipped", () => {
  const leap = ["DTSTART;VALUE=DATE:20280229 RRULE:FREQ=YEARLY"];
  expect(between("2029-01-01", "2033-01-01", leap)).toEqual(["2032-02-29T00:00 24"]);
  const last = ["DTSTART;VALUE=DATE:20300131 RRULE:FREQ=MONTHLY"];
  expect(between("2030-02-01", "2030-05-01", last)).toEqual(["2030-03-31T00:00 24"]);
});

test("a long occurrence that began before the window is found", () => {
  const events = ["DTSTART:20100101T000000Z DURATION:P10D RRULE:FREQ=MONTHLY"];
  expect(between("2030-03-09", "2030-03-10", events)).toEqual(["2030-03-01T00:00 240"]);
});

test("a repeated hour means the first in a calendar, and is refused from a person", () => {
  expect(between("2030-11-03", "2030-11-04", [`DTSTART;${NY}:20301103T013000`])).toEqual([
    "2030-11-03T05:30 0",
  ]);
  expect(() => typedTime("2030-11-03T01:30", "America/New_York")).toThrow("happens twice");
  expect(() => typedTime("2030-10-06T02:15", "Australia/Lord_Howe")).toThrow("doesn't exist");
  expect(+typedTime("2030-11-03T01:30-05:00", "America/New_York")).toBe(Date.parse("2030-11-03T06:30Z"));
});

test.each([
  "DTSTART;TZID=Home:20300304T090000",
  "DTSTART;TZID=CST:20300304T090000",
  "DTSTART:soon",
  "DTSTART:20300230T090000Z",
  "DTSTART:20300304T090000Z DURATION:-PT1H",
  "DTSTART:20300304T090000Z RRULE:FREQ=OFTEN",
  "no-colon",
])("an event with %s is named, and fails nothing", (lines) => {
  const window = { from: 0, to: Date.parse("2031-01-01"), zone: "UTC", unreadable: new Set<string>() };
  expect(occurrencesIn(icalendarOf(`SUMMARY:Call ${lines}`), window)).toEqual([]);
  expect([...window.unreadable]).toEqual(["Call"]);
});

test.each([
  ["China Standard Time", ["2030-03-04T01:00Z", "2030-03-11T01:00Z"]],
  ['"Pacific Standard Time"', ["2030-03-04T17:00Z", "2030-03-11T16:00Z"]],
])("the Windows zone %s is read with no definition", (name, starts) => {
  const file = icalendarOf("DTSTART;TZID=?:20300304T090000 RRULE:FREQ=WEEKLY;COUNT=2").replace("?", name);
  const found = occurrencesIn(file, { from: 0, to: Date.parse("2031-01-01"), zone: "UTC" });
  expect(found.map(({ start }) => +start)).toEqual(starts.map(Date.parse));
});

test("a date that isn't marked as one is read", () => {
  expect(between("2030-03-01", "2030-03-22", ["DTSTART:20300304"])).toEqual(["2030-03-04T00:00 24"]);
});

test.each(["UTC", "Asia/Shanghai", "America/Los_Angeles"])(
  "a moved all-day event is listed once in %s",
  (zone) => {
    for (const id of [`;${NY}:20300311T000000`, ":20300310T160000Z"]) {
      const file = icalendarOf(
        "DTSTART;VALUE=DATE:20300304 RRULE:FREQ=WEEKLY;COUNT=2",
        `RECURRENCE-ID${id} DTSTART;VALUE=DATE:20300312`,
      );
      const found = occurrencesIn(file, { from: 0, to: Date.parse("2031-01-01"), zone });
      expect(found.map(({ start }) => start.toISODate())).toEqual(["2030-03-04", "2030-03-12"]);
    }
  },
);

test("reads a prefixed zone and untidy lines, and names an event that ends before it starts", () => {
  const file = icalendarOf(
    "SUMMARY:Prefixed DTSTART;TZID=/mozilla.org/20050126_1/Asia/Shanghai:20300305T090000",
    "SUMMARY:Backwards DTSTART:20300305T090000Z DTEND:20300305T080000Z",
  ).replaceAll("\r\n", " \r");
  const unreadable = new Set<string>();
  const window = { from: Date.parse("2030-03-05"), to: Date.parse("2030-03-06"), zone: "UTC", unreadable };
  expect(occurrencesIn(file, window).map(({ start }) => +start)).toEqual([Date.parse("2030-03-05T01:00Z")]);
  expect([...unreadable]).toEqual(["Backwards"]);
});
