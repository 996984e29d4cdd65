import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../../test/support/folders.ts";
import { counted, openInstance, planOf, takes } from "../../test/support/instance.ts";
import { type AskOptions, defineSkill } from "../index.ts";
import { scriptedModel } from "../testing.ts";

const PATH = { type: "string", format: "path" };
const reader = defineSkill({
  name: "reader",
  description: "Reads files.",
  run: (_params, { attachments }) =>
    Object.fromEntries(attachments.map(({ name, path }) => [name, readFileSync(path, "utf8")])),
});
const cat = defineSkill({
  name: "cat",
  description: "Shows one file.",
  triggers: ["cat"],
  input_schema: takes({ file: PATH, lines: "integer" }, ["file"]),
  run: ({ file }) => ({ text: readFileSync(String(file), "utf8") }),
});

describe("a run id", () => {
  const first: AskOptions = { runId: "r", attachments: [{ name: "a.txt", data: "Ann" }], context: { n: 1 } };

  test.each<[string, AskOptions]>([
    ["attachments", { attachments: [{ name: "a.txt", data: "Bob" }] }],
    ["attachments", { attachments: [{ name: "b.txt", data: "Ann" }] }],
    ["attachments", { attachments: [] }],
    ["context", { context: { n: 2 } }],
    ["instructions", { instructions: "Answer in French." }],
    ["model", { model: "openai:other" }],
    ["role", { role: "admin" }],
    ["thread", { thread: "t" }],
    ["history", { history: [{ role: "user", content: "Earlier words" }] }],
    ["language", { language: "zh" }],
    ["time zone", { zone: "Pacific/Chatham" }],
    ["dry run", { dryRun: true }],
    ["plan only", { planOnly: true }],
    ["request", { skill: "cat" }],
  ])("is refused with other %s", async (part, other) => {
    const winch = openInstance({ define: [reader, cat] });
    const run = await winch.ask("/reader", first);
    await expect(winch.ask("/reader", { ...first, ...other })).rejects.toMatchObject({
      code: "RUN_ID_TAKEN",
      message: expect.stringContaining(`It differs in: ${part}.`),
    });
    expect(await winch.ask("/reader", first)).toEqual(run);
  });

  test("of a dry run is refused for the real call", async () => {
    const { skill, calls } = counted({ name: "pay", description: "Pays.", effects: "write" });
    const winch = openInstance({ define: [skill] });
    await winch.call("pay", {}, { runId: "r", dryRun: true });
    await expect(winch.call("pay", {}, { runId: "r" })).rejects.toMatchObject({ code: "RUN_ID_TAKEN" });
    expect(calls).toEqual([]);
  });

  test("is refused once a file that a parameter names has changed, and not once it is gone", async () => {
    const file = join(tempFolder({ "a.txt": "Ann" }), "a.txt");
    const winch = openInstance({ define: [cat] });
    const start = () => winch.call("cat", { file }, { runId: "r" });
    await start();
    writeFileSync(file, "Bob");
    await expect(start()).rejects.toThrow("It differs in: named files.");
    rmSync(file);
    expect(await start()).toMatchObject({ data: { text: "Ann" } });
  });

  test("gives the same run for a request with pasted text", async () => {
    const winch = openInstance({ define: [reader] });
    const start = () => winch.ask(`/reader this:\n${"many words ".repeat(200)}`, first);
    expect(await start()).toEqual(await start());
  });
});

describe("attachments with one name", () => {
  function enter(files: Record<string, string>) {
    const before = process.cwd();
    process.chdir(tempFolder(files));
    onTestFinished(() => process.chdir(before));
  }

  test("all arrive, under names that tell them apart", async () => {
    enter({ "old/r.txt": "old", "r.txt": "new", "a/old/r.txt": "older", "old-r.txt": "other" });
    const winch = openInstance({ define: [reader] });
    const attachments = ["old/r.txt", "r.txt", "a/old/r.txt", "old-r.txt", { name: "r.txt", data: "sent" }];
    expect(await winch.call("reader", {}, { attachments })).toMatchObject({
      data: {
        "old-r-2.txt": "old",
        "r.txt": "new",
        "old-r-3.txt": "older",
        "old-r.txt": "other",
        "r-2.txt": "sent",
      },
    });
  });

  test("each reach the parameter that names them", async () => {
    enter({ "old/r.txt": "old", "r.txt": "new" });
    const plan = planOf(
      { skill: "cat", params: { file: "old-r.txt" } },
      { skill: "cat", params: { file: "r.txt" } },
    );
    const winch = openInstance({ define: [cat], model: scriptedModel({ plan, answer: "Done." }) });
    const { steps } = await winch.ask("cat both", { attachments: ["old/r.txt", "r.txt"] });
    expect(steps).toMatchObject([{ data: { text: "old" } }, { data: { text: "new" } }]);
  });
});

test.each([
  [{ amounts: [Number.NaN] }, "amounts[0] is NaN"],
  [{ ids: new Set([1]) }, "ids is an instance of Set"],
])("input that JSON would change is refused: %o", async (input, words) => {
  const winch = openInstance({ define: [reader], store: "memory" });
  await expect(winch.call("reader", input as never)).rejects.toThrow(words);
  await expect(winch.ask("/reader", { context: input as never })).rejects.toThrow(words);
});

test("an attachment whose name is too long for a file system is refused at the start", async () => {
  const attachments = [{ name: `${"报".repeat(100)}.txt`, data: "a" }];
  await expect(openInstance({ define: [reader] }).ask("/reader", { attachments })).rejects.toThrow(
    "is too long for a file name",
  );
});
