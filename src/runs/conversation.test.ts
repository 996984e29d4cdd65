import { realpathSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../../test/support/folders.ts";
import { counted, openInstance, planOf, takes } from "../../test/support/instance.ts";
import { SkillwinchError } from "../base/errors.ts";
import type { HostSkill, StoredEvent } from "../index.ts";
import { messagesFor } from "../journal/inbox.ts";
import { openMemoryStore } from "../journal/memory-store.ts";
import { type Replies, type ScriptedParts, scriptedModel } from "../model/scripted.ts";

const coach = { name: "coach", description: "Coaches a runner.", instructions: "Offer a training plan." };
const brand = { name: "brand", description: "The brand guide.", instructions: "Use teal." };
const tides = () =>
  counted({
    name: "tides",
    description: "Gives the tide table.",
    triggers: ["tide table"],
    run: () => ({ high: 6 }),
  });
const thread = "t";

function open(step: Replies, more: HostSkill[] = []) {
  const model = scriptedModel({ step, plan: planOf(), answer: "High tide is at 6." });
  const winch = openInstance({ model, define: [coach, brand, ...more] });
  const purposes = () => model.requests.map(({ purpose }) => purpose);
  const lastPrompt = () => JSON.stringify(model.requests.at(-1));
  return { winch, purposes, lastPrompt };
}

describe("a thread's next turn", () => {
  test("is told that a write still waits for approval, or that it never ran", async () => {
    const pay: HostSkill = { name: "pay", description: "Pays.", effects: "write", run: () => ({}) };
    const paying = { toolCalls: [{ name: "use_skill", input: { name: "pay" } }] };
    const { winch, lastPrompt } = open([paying, "It waits.", "No."], [pay]);
    const { run_id } = await winch.ask("/coach book it", { thread });
    await winch.ask("yes", { thread });
    expect(lastPrompt()).toContain("Not done yet: that turn waits (approval)");
    await winch.cancel(run_id);
    await winch.ask("did you?", { thread });
    expect(lastPrompt()).toContain("not run; the turn was stopped first");
  });

  test("goes to the same agent with no planning call, and a /name joins it", async () => {
    const { winch, purposes, lastPrompt } = open(["Shall I write a plan?", "Run on Monday.", "In teal."]);
    await winch.ask("/coach a marathon", { thread });
    expect(await winch.ask("yes", { thread })).toMatchObject({ status: "success", answer: "Run on Monday." });
    const third = await winch.ask("/brand restyle it", { thread });
    expect(third.plan?.steps).toMatchObject([{ skill: "coach", with: ["brand"], continues: true }]);
    expect(lastPrompt()).toMatch(/Shall I write a plan.*Run on Monday.*Use teal/);
    expect(purposes()).toEqual(["step", "step", "step"]);
  });

  test("needn't give again the parameters that the skill began with", async () => {
    const pacer = { ...coach, name: "pacer", input_schema: takes({ km: "number" }) };
    const { winch } = open(["Shall I?", "Five minutes each."], [pacer]);
    await winch.ask("/pacer", { thread, params: { km: 10 } });
    expect(await winch.ask("yes", { thread })).toMatchObject({
      status: "success",
      answer: "Five minutes each.",
    });
  });

  test("goes on with an agent that an outage stalled", async () => {
    const write = { toolCalls: [{ name: "write_file", input: { path: "plan.md", content: "Monday" } }] };
    const down = new SkillwinchError("MODEL_UNAVAILABLE", "The model is down.");
    const { winch, lastPrompt } = open([write, down, "It is in plan.md."]);
    expect(await winch.ask("/coach a marathon", { thread })).toMatchObject({ resumable: true });
    expect((await winch.ask("go on", { thread })).answer).toContain("It is in plan.md.");
    expect(lastPrompt()).toMatch(/"content":"Monday".*go on/);
  });

  test("runs a picked code skill as a plan, and tells the agent of it afterwards", async () => {
    const { skill, calls } = tides();
    const { winch, lastPrompt } = open(["Where do you run?", "Run at noon."], [skill]);
    await winch.ask("/coach beach runs", { thread });
    await winch.ask("tide table", { thread });
    expect(calls).toHaveLength(1);
    expect((await winch.ask("so when?", { thread })).answer).toBe("Run at noon.");
    expect(lastPrompt()).toMatch(/Where do you run.*High tide is at 6.*so when/);
  });

  test("is planned after a text_only step, for another user, and for real after a dry run", async () => {
    const { winch } = open("Shall I?", [{ ...coach, name: "poet", text_only: true }]);
    await winch.ask("/poet rain", { thread: "a" });
    await winch.ask("/coach a marathon", { thread: "b", user: "ann" });
    await winch.ask("/coach a marathon", { thread: "c", dryRun: true });
    for (const each of ["a", "b", "c"])
      expect((await winch.ask("yes", { thread: each })).status).toBe("no_skill");
  });

  test("keeps the workspace unless it names another, which a remote caller never inherits", async () => {
    const { winch } = open("Shall I?");
    const [first, second] = [tempFolder({}), tempFolder({})];
    const startOf = async (request: string, options: object) => {
      const events: StoredEvent[] = [];
      await winch.ask(request, { thread, ...options, onEvent: (event) => events.push(event) });
      const [start] = events;
      return start?.type === "run_started" ? [start.workspace, Boolean(start.conversation)] : [];
    };
    await startOf("/coach a marathon", { workspace: first });
    expect(await startOf("yes", {})).toEqual([realpathSync(first), true]);
    expect(await startOf("yes", { remote: true })).toEqual([undefined, false]);
    expect(await startOf("/coach again", { workspace: second })).toEqual([realpathSync(second), false]);
  });
});

describe("a message sent while the agent works", () => {
  /** The agent's first reply is held back until the second message is in the run's inbox. */
  async function interrupt(first: ScriptedParts, ...rest: string[]) {
    let release = (): void => {};
    let working = (): void => {};
    const began = new Promise<void>((resolve) => (working = resolve));
    const held = async () => {
      working();
      await new Promise<void>((resolve) => (release = resolve));
      return first;
    };
    const store = openMemoryStore();
    const model = scriptedModel({ step: [held, ...rest], plan: planOf({ skill: "coach" }) });
    const winch = openInstance({ model, store, define: [coach] });
    const running = winch.ask("/coach a marathon", { thread, runId: "first" });
    await began;
    await expect
      .poll(async () => (await store.read("first")).map(({ type }) => type))
      .toContain("step_started");
    const sent = openInstance({ model, store, define: [coach] }).ask("coach me for a half", { thread });
    await expect.poll(() => messagesFor(store.values, "first")).toHaveLength(1);
    return { winch, model, running, sent, release, inbox: () => messagesFor(store.values, "first") };
  }

  test("reaches its next round, and gives the same run", async () => {
    const look = { toolCalls: [{ name: "read_file", input: { path: "." } }] };
    const { model, running, sent, release, inbox } = await interrupt(look, "A half, then.");
    release();
    expect(await sent).toMatchObject({ run_id: (await running).run_id, answer: "A half, then." });
    expect(JSON.stringify(model.requests[1]?.messages)).toContain("coach me for a half");
    expect(await inbox()).toEqual([]);
  });

  test("takes the run up if its process stops, and is heard there", async () => {
    const { winch, model, running, sent } = await interrupt({}, "A marathon, then.", "A half, then.");
    const interrupted = expect(running).rejects.toThrow("can be resumed");
    await winch.close();
    await interrupted;
    expect(await sent).toMatchObject({ run_id: "first", status: "success" });
    expect(JSON.stringify(model.requests.at(-1)?.messages)).toContain("coach me for a half");
  });

  test("becomes the next turn if the run stops before it is heard", async () => {
    const { winch, model, sent, inbox } = await interrupt({ text: "Never sent." }, "A half, then.");
    await winch.cancel("first");
    const run = await sent;
    expect(run.run_id).not.toBe("first");
    expect(JSON.stringify(model.requests.at(-1)?.messages)).toContain("coach me for a half");
    expect(await inbox()).toEqual([]);
  });
});

test("turns that arrive before the agent of the one before has begun are all in its conversation", async () => {
  const model = scriptedModel("Noted.");
  const winch = openInstance({ model, define: [coach] });
  await winch.ask("/coach me", { thread });
  await Promise.all(["I run on Mondays", "I have a bad knee"].map((words) => winch.ask(words, { thread })));
  await winch.ask("Now the plan", { thread });
  expect(JSON.stringify(model.requests.at(-1)?.messages)).toMatch(/Mondays.*bad knee.*Now the plan/);
});

test("a turn that arrives while the one before is being planned reaches that one's agent", async () => {
  let second: Promise<{ run_id: string }> | undefined;
  const model = scriptedModel({
    step: () => "Noted.",
    async plan() {
      await new Promise<void>((queued) => {
        second = winch.ask("In French, please", { thread, onQueued: () => queued() });
      });
      return planOf({ id: "a", skill: "coach" });
    },
  });
  const winch = openInstance({ model, define: [coach, brand] });
  const first = await winch.ask("Help a runner with something in our colours", { thread });
  expect((await second)?.run_id).toBe(first.run_id);
  expect(JSON.stringify(model.requests.at(-1)?.messages)).toContain("In French, please");
});
