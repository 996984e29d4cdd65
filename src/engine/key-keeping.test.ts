import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { counted, openInstance, planOf, takes } from "../../test/support/instance.ts";
import { storedBytes } from "../../test/support/stored-bytes.ts";
import { keysIn } from "../base/key-formats.ts";
import { RunKeys } from "../journal/keys/run-keys.ts";
import { scriptedModel } from "../testing.ts";

const BODY = "Zq7".repeat(12);
const KEY = `sk-proj-${BODY}`;
const LABEL = /\[secret key [0-9a-f]{12}\]/;

const deploy = (more: object = {}) =>
  counted({
    name: "deploy",
    description: "Deploys with a key.",

    triggers: { keywords: ["deploy"], intent_patterns: ["deploy with (?P<key>\\S+)"] },
    input_schema: takes({ key: { type: "string", pattern: "^sk-" }, region: "string" }),
    run: (params) => params,
    ...more,
  });

test.each([
  KEY,
  `sk-ant-api03-${BODY}-x_Y`,
  `sk-${"0a".repeat(16)}`,
  `ghp_${BODY}`,
  `github_pat_${BODY}`,
  `AKIA${"Q7".repeat(8)}`,
  `AIza${BODY.slice(1)}`,
  `xoxb-1234567890-${BODY}`,
  `sk_live_${BODY}`,
  `eyJ${BODY}.eyJ${BODY}.${BODY}`,
])("%s is found among other words", (key) => {
  expect([...keysIn({ a: [`密钥是${key}。`, `use "${key}".`] })]).toEqual([key]);
});

test("ordinary words are no keys", () => {
  const words =
    "sk-learn-tutorial-for-beginners-2024 task-0123456789abcdef0123456789 ASIAPACIFIC hf_hub_download";
  expect(keysIn(words).size).toBe(0);
});

test("a key is masked when it is escaped or cut short, and comes back exactly", () => {
  const pem = `-----BEGIN PRIVATE KEY-----\n${BODY}\n${BODY}+/=\n-----END PRIVATE KEY-----`;
  const keys = new RunKeys(keysIn([pem, KEY]));
  const value = { [KEY]: [pem, JSON.stringify(pem), encodeURIComponent(pem), `${KEY.slice(0, 30)}…`] };
  expect(JSON.stringify(keys.mask(value))).not.toContain("Zq7");
  expect(keys.unmask(keys.mask(value))).toEqual(value);
});

test("a key in a request outlasts a wait and a restart, and is gone from the disk when the run ends", async () => {
  const { skill, calls } = deploy({
    execution: { cache_seconds: 60 },
    async run(params, { preferences }) {
      if (params.region === "us") await preferences.remember("key", params.key);
      return params;
    },
  });
  const first = openInstance({ define: [skill] });
  const asking = { thread: "t", runId: "r" };
  expect((await first.ask(`deploy with ${KEY}`, asking)).status).toBe("waiting");
  await first.close();

  const winch = openInstance({ define: [skill], projectDir: first.settings.projectDir });
  expect(JSON.stringify([await winch.trace("r"), await winch.runs()])).not.toContain(BODY);
  const run = await winch.resume("r", { params: { region: "eu" } });
  expect(calls).toEqual([{ key: KEY, region: "eu" }]);
  expect(run.answer).toMatch(LABEL);
  expect((await winch.why("r", KEY)).chain).toMatchObject([
    { field: "key", value: expect.stringMatching(LABEL) },
  ]);
  await expect(winch.replayRun("r")).rejects.toThrow("a step was given a key");
  expect(await winch.ask(`deploy with ${KEY}`, asking)).toEqual(run);
  await expect(winch.ask(`deploy with ${KEY}x`, asking)).rejects.toMatchObject({ code: "RUN_ID_TAKEN" });

  const next = await winch.ask("deploy", { thread: "t", params: { key: KEY, region: "us" } });
  expect((await winch.trace(next.run_id)).input.history[0]?.content).toMatch(LABEL);
  expect(calls).toHaveLength(2);
  expect(storedBytes(winch.settings.home).match(/.{0,40}Zq7Zq7/g)).toBeNull();
});

test.each(["cancel", "delete"])(
  "%s erases the key that a waiting run was given in an answer",
  async (end) => {
    const winch = openInstance({ define: [deploy().skill] });
    const { run_id: runId } = await winch.ask("deploy");
    expect((await winch.resume(runId, { params: { key: KEY } })).status).toBe("waiting");
    await (end === "cancel" ? winch.cancel(runId) : winch.deleteRuns({ runId }));
    expect(storedBytes(winch.settings.home).match(/.{0,40}Zq7Zq7/g)).toBeNull();
  },
);

test("a model's answer that quotes the key is masked in the stream too", async () => {
  const model = scriptedModel({
    plan: planOf({ skill: "deploy", params: { key: KEY, region: "eu" } }),
    answer: `Deployed with ${KEY} just now.`,
  });
  const stream = openInstance({ define: [deploy().skill], model }).stream(`deploy to eu, the key is ${KEY}`);
  let streamed = "";
  for await (const event of stream) if (event.type === "answer_text") streamed += event.text;
  expect(streamed).toMatch(/^Deployed with \[secret key \w+\] just now\./);
  expect((await stream.run).answer).toBe(streamed);
});

test("a skill reads the key in pasted material, which is stored without it", async () => {
  const { skill } = counted({
    name: "lint",
    description: "Lints settings.",
    input_schema: takes({ file: { type: "string", format: "path" } }),
    run: ({ file }) => ({ found: readFileSync(String(file), "utf8").includes(KEY) }),
  });
  const winch = openInstance({ define: [skill] });
  const run = await winch.ask(`/lint these:\n${"some setting = its value\n".repeat(60)}key = ${KEY}`);
  expect(run.steps).toMatchObject([{ data: { found: true } }]);
  expect(storedBytes(winch.settings.home).match(/.{0,40}Zq7Zq7/g)).toBeNull();
});

test("a key is kept out of the store when it is a field's name, or in a request's instructions", async () => {
  const { skill, calls } = deploy({ input_schema: undefined });
  const winch = openInstance({ define: [skill] });
  await winch.call("deploy", { [KEY]: "staging" });
  await winch.call("deploy", {}, { instructions: `Use ${KEY}.` });
  expect(calls).toEqual([{ [KEY]: "staging" }, {}]);
  expect(storedBytes(winch.settings.home)).not.toContain(BODY);
});
