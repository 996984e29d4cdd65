import { expect, test } from "vitest";
import { skillFile, using } from "../../test/support/agent.ts";
import { openServer } from "../../test/support/http.ts";
import { overHttp } from "../../test/support/mcp-client.ts";
import { SkillwinchError } from "../base/errors.ts";
import { OVER_BUDGET } from "../language/messages.ts";
import { scriptedModel } from "../testing.ts";

const PRIVATE = /db-7\.internal|looks like fraud|Never admit fault/g;
const crash = {
  name: "crash",
  description: "Looks up an order.",
  run() {
    throw new Error("db-7.internal refused the login");
  },
};
const FILES = {
  "skills/policy/SKILL.md": skillFile("policy", "Never admit fault."),
  "skills/helper/SKILL.md": skillFile("helper", "Help."),
};

test("exceptions, notes, prompts and bodies reach only those who may inspect", async () => {
  const model = scriptedModel([
    using("use_skill", { name: "policy" }),
    using("use_skill", { name: "crash" }),
    "Sorry.",
  ]);
  const server = await openServer({ define: [crash], model }, FILES);
  const [ann, rita] = [await server.as("ann"), await server.as("rita", { rights: ["approve", "oversee"] })];
  const started = [];
  for (const body of [{ skill: "crash" }, { skill: "pay", params: { to: "x" } }, { request: "/helper go" }])
    started.push(await ann("POST /v1/runs", body));
  const ids = started.map(({ body }) => body.run_id);
  await rita(`POST /v1/runs/${ids[1]}/deny`, { note: "looks like fraud" });
  const places = [
    "runs",
    "stats",
    "skills/policy",
    ...ids.flatMap((id) => ["", "/trace", "/events"].map((end) => `runs/${id}${end}`)),
  ];
  const seenBy = async (client: typeof ann) => {
    const replies = await Promise.all(places.map((place) => client(`GET /v1/${place}`)));
    expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([200]));
    return new Set(replies.flatMap(({ text }) => text.match(PRIVATE) ?? []));
  };
  expect([...(await seenBy(ann))]).toEqual([]);
  expect((await seenBy(rita)).size).toBe(3);
  expect(started[0]?.body.error.code).toBe("SKILL_RUNTIME_ERROR");

  const { call } = await overHttp(server, "auto", undefined, {});
  const said = [
    ...started.map(({ text }) => text),
    await call("read_skill", { name: "policy" }),
    await call("run_skill", { skill: "crash" }),
  ];
  expect(said.join().match(PRIVATE)).toBeNull();
  expect(await call("read_skill", { name: "policy", file: "SKILL.md" })).toMatch(/^ERROR /);
});

test("a chat stream holds no exception, and a skill's own error is told", async () => {
  const missing = {
    name: "missing",
    description: "Finds nothing.",
    run() {
      throw Object.assign(new Error("There is no order 7."), { code: "ORDER_NOT_FOUND" });
    },
  };
  const ann = await (await openServer({ define: [crash, missing] })).as("ann");
  const chat = async (content: string) =>
    (await ann("POST /v1/chat/completions", { stream: true, messages: [{ role: "user", content }] })).text;
  expect(await chat("/crash")).toContain("went wrong");
  expect(await chat("/crash")).not.toContain("db-7");
  expect(await chat("/missing")).toContain("There is no order 7.");
});

test("a spent budget's setting and amount reach only those who may inspect", async () => {
  const server = await openServer({ model: scriptedModel(["Done."]), budget: { run_tokens: 77 } }, FILES);
  const [ann, rita] = [await server.as("ann"), await server.as("rita", { rights: ["oversee"] })];
  const { body, text } = await ann("POST /v1/runs", { request: "/helper go" });
  expect(body).toMatchObject({ resumable: true, error: { code: "BUDGET_SPENT" } });
  expect(body.error.message).toContain("usage limit");
  const chat = await ann("POST /v1/chat/completions", {
    messages: [{ role: "user", content: "/helper go" }],
  });
  expect(chat.text).toContain("usage limit");
  const events = await ann(`GET /v1/runs/${body.run_id}/events`);
  expect(text + events.text).not.toContain("run_tokens");
  expect((await rita(`GET /v1/runs/${body.run_id}/events`)).text).toContain("budget.run_tokens is 77");
});

test.each([
  ["/helper go", {}, "That didn't work. Something went wrong on our side."],
  ["ponder life and then write to Bob", {}, "That didn't work. Something went wrong on our side."],
  ["/helper 你好", { budget: { run_tokens: 5 } }, `没有办成。${OVER_BUDGET.zh}`],
])("a chat client is told in words when %s fails with %o", async (content, options, answer) => {
  const model = scriptedModel(() => Promise.reject(new SkillwinchError("MODEL_AUTH", "db-7.internal")));
  const ann = await (await openServer({ model, ...options }, FILES)).as("ann");
  const { body } = await ann("POST /v1/chat/completions", { messages: [{ role: "user", content }] });
  expect(body.choices[0].message.content).toBe(answer);
});
