// A value that the request gives for an optional parameter is read or asked for, and never left to the default.
import { expect, test } from "vitest";
import { counted, openInstance, takes } from "../../../test/support/instance.ts";
import { scriptedModel } from "../../testing.ts";

const [NUMBER, COUNT] = [
  { type: "number", default: 10 },
  { type: "integer", maximum: 99, default: 1 },
];
const [SWITCH, DAY] = [{ type: "boolean" }, { type: "string", format: "date" }];
const SPEED = { enum: ["slow", "fast"], default: "slow" };

function open(value: object, options = {}, pattern = "ship(?: with (?<value>.+))?") {
  const { skill, calls } = counted({
    name: "ship",
    description: "Ships a parcel.",
    triggers: { intent_patterns: [pattern] },
    input_schema: takes({ value, to: "string" }, []),
  });
  return { winch: openInstance({ define: [skill], ...options }), calls };
}
const guided = (...replies: object[]) => ({
  model: scriptedModel({ plan: replies.map((json) => ({ json })), answer: "Done." }),
  planning: "guided",
});

test.each([
  ["1,234.50", NUMBER, 1234.5],
  ["007", COUNT, 7],
  ["１２．５", NUMBER, 12.5],
  ["1.1万", NUMBER, 11_000],
  ["2 million", NUMBER, 2_000_000],
  ["三百五十", NUMBER, 350],
  ["twenty-five", COUNT, 25],
  ["12,345,678,901,234,567,891", NUMBER, 12345678901234567891n],
  ["FAST", SPEED, "fast"],
  ["2", { enum: [1, 2] }, 2],
  ["Yes", SWITCH, true],
  ["False", SWITCH, false],
  ["007", { type: "string" }, "007"],
])("%s is read", async (words, schema, value) => {
  const { winch, calls } = open(schema);
  const { status, answer } = await winch.ask(`ship with ${words}`);
  expect(calls).toEqual([{ value }]);
  expect([status, answer]).toEqual(["success", expect.not.stringContaining("No step used")]);
});

test.each([
  ["1.234,50", NUMBER, "1,234.50", 1234.5],
  ["0,125", NUMBER, ".125", 0.125],
  ["2²", NUMBER, "4", 4],
  ["twenty fifteen", NUMBER, "2015", 2015],
  ["1.5", COUNT, "two", 2],
  ["100", COUNT, "99", 99],
  ["express", SPEED, "Fast", "fast"],
  ["maybe", SWITCH, "no", false],
  ["01/02/2027", DAY, "2027-02-01", "2027-02-01"],
  ["2027-03-05 or 2027-03-08", DAY, "2027-03-08", "2027-03-08"],
])("%s is asked for", async (words, schema, reply, value) => {
  const { winch, calls } = open(schema);
  const { run_id, waiting } = await winch.ask(`ship with ${words}`);
  expect([waiting, calls]).toMatchObject([[{ reason: "input", param: "value" }], []]);
  expect((await winch.resume(run_id, { reply })).status).toBe("success");
  expect(calls).toEqual([{ value }]);
});

test("an unclear day is asked for with no group too, unless it is part of another value", async () => {
  const { winch, calls } = open(DAY, {}, "ship(?: to (?<to>.+))?");
  expect((await winch.ask("ship on Friday")).waiting).toMatchObject([{ param: "value" }]);
  await winch.ask("ship to Friday Harbor");
  expect(calls).toEqual([{ to: "Friday Harbor" }]);
});

test("the default serves when nothing is said, and a given parameter settles a doubt", async () => {
  const { winch, calls } = open(COUNT);
  await winch.ask("ship");
  await winch.ask("ship with 1.5", { params: { value: 2 } });
  expect(calls).toEqual([{ value: 1 }, { value: 2 }]);
});

test.each([
  ["a group", undefined, { value: 2 }],
  ["a small model", "ship", { value: 1.5 }],
])("a number from %s that doesn't fit is asked for by the guided planner", async (_, pattern, written) => {
  const { winch, calls } = open(COUNT, guided(written, { value: 3 }), pattern);
  const { run_id, waiting } = await winch.ask("ship with 1.5");
  expect(waiting).toMatchObject([{ param: "value" }]);
  await winch.resume(run_id, { reply: "make it 3" });
  expect(calls).toEqual([{ value: 3 }]);
});

test("a number that rules read holds for the first item only", async () => {
  const options = guided({ to: "Bob", value: 20 }, {}, {});
  const { winch, calls } = open(NUMBER, options, String.raw`ship (?<value>[\d,]+) to (?<to>\w+)`);
  await winch.ask("ship 1,000 to Ann. Ship 20 to Bob.");
  expect(calls).toEqual([
    { to: "Ann", value: 1000 },
    { to: "Bob", value: 20 },
  ]);
});
