import OpenAI from "openai";
import { expect, test } from "vitest";
import { type Script, scriptedModel } from "../../src/testing.ts";
import { calls, read, skillFile, write } from "../support/agent.ts";
import { eventsIn, openServer } from "../support/http.ts";
import { overHttp } from "../support/mcp-client.ts";

const WORK = [
  { text: "Let me write it.", ...calls(write("notes.tmp", "x"), write("docs/页.md", "# 你好")) },
  "I made docs/页.md.",
];

async function serve(script: Script) {
  const model = scriptedModel(script);
  const files = { "skills/helper/SKILL.md": skillFile("helper", "Help the user.") };
  return { ...(await openServer({ model }, files)), model };
}

test("a run's events hold its tool calls, and only its user can download its files", async () => {
  const { as } = await serve(WORK);
  const [ann, bob] = [await as("ann"), await as("bob")];
  const { run_id, files, answer } = (await ann("POST /v1/runs", { request: "/helper do it" })).body;
  expect(files).toMatchObject([{ name: "docs/页.md" }, { name: "notes.tmp", scratch: true }]);
  const download = `GET /v1/runs/${run_id}/files/${files[0].hash}`;
  expect([(await ann(download)).text, (await bob(download)).status]).toEqual(["# 你好", 404]);

  const events = eventsIn((await ann(`GET /v1/runs/${run_id}/events`)).text);
  const ofType = (type: string) => events.filter((event) => event.type === type);
  expect(ofType("tool_started").map(({ summary }) => summary)).toEqual(["notes.tmp", "docs/页.md"]);
  expect(ofType("answer_text").reduce((all, { text, restart }) => (restart ? "" : all) + text, "")).toBe(
    answer,
  );
});

async function streamed(script: Script) {
  const { url, tokenFor } = await serve(script);
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: await tokenFor("ann") });
  const messages = [{ role: "user" as const, content: "/helper do it" }];
  const pieces: string[] = [];
  let work = "";
  for await (const { choices } of await client.chat.completions.create({
    model: "any",
    messages,
    stream: true,
  })) {
    if (choices[0].delta.content) pieces.push(choices[0].delta.content);
    work += choices[0].delta.reasoning_content ?? "";
  }
  return { pieces, content: pieces.join(""), work };
}

test("an OpenAI client gets an agent's long answer as it is written, and nothing twice", async () => {
  const [leadIn, answer] = ["I will look at it first. ".repeat(20), "好的，这是答案。 ".repeat(40).trim()];
  const { pieces, content, work } = await streamed([{ text: leadIn, ...calls(read(".")) }, answer]);
  expect([content, work]).toEqual([`${leadIn}\n\n${answer}`, "read_file .\n\n"]);
  expect(pieces.filter((piece) => piece.includes("答案")).length).toBeGreaterThan(10);
});

test("an OpenAI client's stream holds the answer alone, and the work apart from it", async () => {
  const { content, work } = await streamed(WORK);
  expect(content).toMatch(/^I made docs\/页\.md\./);
  expect(work).toBe("Let me write it.\n\nwrite_file notes.tmp\n\nwrite_file docs/页.md\n\n");
});

test.each(["auto", "legacy"] as const)(
  "an MCP client in %s mode sees tool calls, reads deliverables and goes on with a thread",
  async (mode) => {
    let release = (): void => {};
    const reported = new Promise<void>((resolve) => (release = resolve));
    const server = await serve([WORK[0], () => reported.then(() => WORK[1]), "Shorter now."]);
    const { client, call } = await overHttp(server, mode);
    const { content } = await client.callTool(
      { name: "run_skill", arguments: { request: "/helper do it", thread: "t" } },
      { onprogress: ({ message }) => message === "write_file docs/页.md" && release() },
    );
    const [, uri] = /^Files made: docs\/页\.md \((\S+)\)$/m.exec(content[0].text) ?? [];
    // Over HTTP an older client's revision is unknown after its first request.
    expect(content.slice(1)).toMatchObject(mode === "auto" ? [{ type: "resource_link", uri }] : []);
    expect((await client.readResource({ uri })).contents).toMatchObject([{ text: "# 你好" }]);
    const bob = await overHttp(server, mode, undefined, { user: "bob" });
    await expect(bob.client.readResource({ uri })).rejects.toThrow("There is no run");

    expect(await call("run_skill", { request: "shorter", thread: "t" })).toContain("Shorter now.");
    expect(JSON.stringify(server.model.requests.at(-1).messages)).toContain("Let me write it.");
    expect(await call("run_skill", { skill: "helper", thread: "t" })).toMatch(/^ERROR A thread goes with/);
  },
);
