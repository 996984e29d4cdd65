// YAML takes 00123 and 1.10 for numbers, where their writer may have meant a code or a version.
import { expect, test } from "vitest";
import { counted, openInstance, takes } from "../../test/support/instance.ts";

function open(steps: string) {
  const codes = { type: "array", items: { type: "string" } };
  const input_schema = takes({ text: "string", codes, month: "integer", rate: "number", any: {} }, []);
  const { skill, calls } = counted({ name: "take", description: "Takes values.", input_schema });
  const winch = openInstance({ define: [skill] }, { "workflows/w.yaml": `workflow: w\nsteps:\n${steps}` });
  return { winch, calls };
}

test("a workflow's parameter is text or a number as its skill's schema says", async () => {
  const { winch, calls } = open(`
  - skill: take
    params: { text: 00123, codes: [1.10, 1e3, 5, 0x1F], month: 08, rate: 1.10, any: { 007: [007, 1.10] } }`);
  await winch.run("w");
  expect(calls).toEqual([
    { text: "00123", codes: ["1.10", "1e3", "5", "0x1F"], month: 8, rate: 1.1, any: { "007": ["007", 1.1] } },
  ]);
});

test("a loop's items and an event's key keep their leading zeros", async () => {
  const { winch, calls } = open(`
  - { id: each, for_each: [007], skill: take, params: { text: "A{{item}}" } }
  - wait_for: { event: paid, key: 00123 }`);
  expect((await winch.run("w")).waiting).toMatchObject([{ key: "00123" }]);
  expect(calls).toEqual([{ text: "A007" }]);
});

test.each([".inf", "-.inf", ".nan"])("%s is refused with its line", async (scalar) => {
  const { winch } = open(`  - { skill: take, params: { rate: ${scalar} } }`);
  await expect(winch.run("w")).rejects.toThrow(
    `w.yaml:3: The syntax is invalid: JSON has no number ${scalar}`,
  );
});

test("a manifest's texts, defaults and choices keep their spelling", async () => {
  const manifest = `name: a
description: A skill.
owner: 007
tags: [3.10]
priority: 010
metadata: { version: 1.10 }
input_schema:
  properties:
    zip: { type: string, default: 00123 }
    python: { type: string, enum: [3.9, 3.10], default: 3.10 }
    month: { type: integer, enum: [08, 10], default: 08 }
`;
  const winch = openInstance(
    {},
    { "skills/a/skill.yaml": manifest, "skills/a/main.js": "export const run = (params) => params;" },
  );
  expect(await winch.show("a")).toMatchObject({
    owner: "007",
    tags: ["3.10"],
    priority: 10,
    version: "1.10",
  });
  expect((await winch.call("a")).data).toEqual({ zip: "00123", python: "3.10", month: 8 });
});
