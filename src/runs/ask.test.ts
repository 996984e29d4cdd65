import { describe, expect, onTestFinished, test, vi } from "vitest";
import { tempFolder } from "../../test/support/folders.ts";
import { counted, openInstance, planOf, takes } from "../../test/support/instance.ts";
import { lacks } from "../../test/support/programs.ts";
import { SkillwinchError } from "../index.ts";
import { scriptedModel } from "../testing.ts";

const weather = () =>
  counted({
    name: "weather",
    description: "Gives the weather forecast for a city.",
    triggers: { keywords: ["weather", "天气"], intent_patterns: ["weather in (?<city>[A-Z][a-z]+)"] },
    input_schema: takes({ city: "string", days: { type: "integer", default: 1 } }, ["city"]),
    output_schema: takes({ city: "string", degrees: "number" }),
    run: ({ city }) => {
      if (city === "Atlantis") throw new Error("no such city");
      return { city, degrees: 21.5 };
    },
    summarize_result: (data) => `${data.city}: ${data.degrees} degrees`,
  });
const convert = () =>
  counted({
    name: "convert",
    description: "Converts a temperature from Celsius to Fahrenheit.",
    triggers: ["fahrenheit"],
    input_schema: takes({ celsius: "number" }),
    run: ({ celsius }) => ({ fahrenheit: celsius * 1.8 + 32 }),
  });
const BOTH = "What is the weather in Oslo, converted to Fahrenheit?";
const chained = planOf(
  { skill: "weather", params: { city: "Oslo" } },
  { skill: "convert", params: { celsius: "{{steps.s1.data.degrees}}" } },
);

describe("without a model", () => {
  test("a pattern's named group fills a parameter", async () => {
    const { skill, calls } = weather();
    const run = await openInstance({ define: [skill] }).ask("weather in Oslo");
    expect(run).toMatchObject({ status: "success", answer: "Oslo: 21.5 degrees", usage: { model_calls: 0 } });
    expect(calls).toEqual([{ city: "Oslo", days: 1 }]);
  });

  test("a near miss runs nothing, and only skills that match are offered", async () => {
    const { skill, calls } = counted({
      name: "encrypt",
      description: "Encrypts the vault's files.",
      run: () => ({}),
    });
    const run = await openInstance({ define: [skill, weather().skill] }).ask("decrypt vault files");
    expect(run).toMatchObject({
      status: "no_skill",
      answer: expect.stringContaining("The nearest: encrypt. "),
    });
    expect(calls).toEqual([]);
  });

  test("a missing value is asked for before anything runs, and a wrong one leaves the run waiting", async () => {
    const { skill, calls } = weather();
    const winch = openInstance({ define: [skill] });
    const asked = await winch.ask("今天天气怎么样");
    expect(asked).toMatchObject({ status: "waiting", waiting: [{ reason: "input", param: "city" }] });
    expect(asked.answer).toBe("请提供城市。");
    await expect(winch.resume(asked.run_id, { params: { days: "soon" } })).rejects.toThrow(
      "days must be integer",
    );
    await expect(winch.resume(asked.run_id, { params: { cty: "Oslo" } })).rejects.toThrow(
      'Did you mean "city"',
    );
    const done = await winch.resume(asked.run_id, { params: { city: "{{steps.x.data}}", days: "3" } });
    expect(done.status).toBe("success");
    expect(calls).toEqual([{ city: "{{steps.x.data}}", days: 3 }]);
  });

  test("the next turn answers the question, unless it asks for another skill", async () => {
    const winch = openInstance({ define: [weather().skill, convert().skill] });
    const asked = await winch.ask("how is the weather", { thread: "t" });
    const answered = await winch.ask("Bergen", { thread: "t" });
    expect(answered).toMatchObject({ run_id: asked.run_id, answer: "Bergen: 21.5 degrees" });
    const again = await winch.ask("how is the weather", { thread: "t" });
    const other = await winch.ask("convert to fahrenheit", { thread: "t", params: { celsius: "10" } });
    expect(other.run_id).not.toBe(again.run_id);
    expect(other.steps).toMatchObject([{ data: { fahrenheit: 50 } }]);
  });

  test("URLs and dates fill lone parameters, and an unclear date is asked for", async () => {
    const { skill, calls } = counted({
      name: "archive",
      description: "Archives a page.",
      triggers: ["archive", "存档"],
      input_schema: takes({ url: "string", day: { type: "string", format: "date" } }),
    });
    const winch = openInstance({ define: [skill] });
    await winch.ask("存档 https://example.com/a?b=1，日期2027年3月5日");
    await winch.ask("archive (https://example.com/x). Date it March 5th, 2027");
    expect(calls).toEqual([
      { url: "https://example.com/a?b=1", day: "2027-03-05" },
      { url: "https://example.com/x", day: "2027-03-05" },
    ]);
    for (const day of ["01/02/2027", "a week from today", "2027-02-30"]) {
      expect((await winch.ask(`archive https://example.com on ${day}`)).waiting).toMatchObject([
        { param: "day" },
      ]);
    }
  });

  test("small talk finds no skill, and two unrelated skills name the setting that adds a model", async () => {
    const winch = openInstance({ define: [weather().skill, convert().skill] });
    expect((await winch.ask("good morning")).status).toBe("no_skill");
    expect((await winch.ask(BOTH)).error).toMatchObject({
      code: "MODEL_REQUIRED",
      message: expect.stringContaining("--model"),
    });
  });

  test("wrong input starts no run", async () => {
    const winch = openInstance();
    await expect(winch.ask("  ")).rejects.toThrow("The request is empty.");
    await expect(winch.ask("hi", { attachments: ["/no/such.txt"] })).rejects.toThrow("doesn't exist");
    await expect(winch.ask("hi", { attachments: [import.meta.filename], remote: true })).rejects.toThrow(
      "can't name a path",
    );
    expect(await winch.runs()).toEqual([]);
  });
});

describe("planning with a model", () => {
  test("one call plans, references keep their type, and the answer streams", async () => {
    const model = scriptedModel({ plan: chained, answer: "It is 21.5 degrees, or 70.7 °F." });
    const winch = openInstance({ model, define: [weather().skill, convert().skill] });
    const stream = winch.stream(BOTH);
    const pieces: string[] = [];
    for await (const event of stream) if (event.type === "answer_text") pieces.push(event.text);
    const run = await stream.run;
    expect(run).toMatchObject({ status: "success", answer: pieces.join(""), usage: { model_calls: 2 } });
    expect(pieces.length).toBeGreaterThan(1);
  });

  test("a plan that fails the check goes back to the model, and never runs", async () => {
    const misspelt = planOf(
      { skill: "weather", params: { city: "Oslo" } },
      { skill: "convert", params: { celsius: "{{steps.s1.data.degres}}" } },
    );
    const { skill, calls } = weather();
    const model = scriptedModel({ plan: [misspelt, planOf({ skill: "wipe_disk" }), misspelt] });
    const run = await openInstance({ model, define: [skill, convert().skill] }).ask(BOTH);
    expect(model.requests[1]?.messages.at(-1)?.content).toContain('Did you mean "degrees"');
    expect(run.error?.code).toBe("MODEL_INVALID_REPLY");
    expect(calls).toEqual([]);
  });

  test("unsure steps are dropped and named, and dependencies are added", async () => {
    const packing = counted({
      name: "packing",
      description: "Says what to pack for a trip.",
      depends_on: ["weather"],
    });
    const plan = planOf(
      { skill: "packing" },
      { skill: "convert", sub_task: "to Fahrenheit", confidence: 0.3 },
    );
    const model = scriptedModel({ plan, answer: "Pack light." });
    const winch = openInstance({ model, define: [weather().skill, convert().skill, packing.skill] });
    const run = await winch.ask(
      "What should I pack for the trip, given the weather in Oslo, maybe in fahrenheit?",
    );
    expect(run.steps.map((step) => step.skill)).toEqual(["weather", "packing"]);
    expect(run.answer).toBe("Pack light.\n\nLeft out as too uncertain: convert (to Fahrenheit).");
    expect(run.error?.code).toBe("REQUEST_INCOMPLETE");
  });

  test("a step that a model wrote over and over runs once", async () => {
    const { skill, calls } = weather();
    const step = { skill: "weather", params: { city: "Oslo" }, needs: ["city"] };
    const model = scriptedModel({ plan: planOf(step, step, step), answer: "Mild." });
    await openInstance({ model, define: [skill] }).ask("Oslo's weather, please");
    expect(calls).toEqual([{ city: "Oslo", days: 1 }]);
  });

  test("independent steps run together", async () => {
    let arrived = 0;
    let release = () => {};
    const together = new Promise<void>((resolve) => {
      release = resolve;
    });
    const run = async () => {
      if (++arrived === 2) release();
      await together;
      return { city: "", degrees: 1 };
    };
    const model = scriptedModel({
      plan: planOf({ skill: "weather", params: { city: "A" } }, { skill: "weather", params: { city: "B" } }),
      answer: "ok",
    });
    expect(
      (await openInstance({ model, define: [{ ...weather().skill, run }] }).ask("weather of A and B")).status,
    ).toBe("success");
  });

  test("the last step's text is the answer, and each step sees only what it needs", async () => {
    const prose = (name: string) => ({
      name,
      description: `Does the ${name} of a memo.`,
      triggers: [name],
      instructions: `You ${name}.`,
    });
    const material = "Revenue rose in every region this quarter. ".repeat(40);
    const plan = planOf(
      { skill: "outline", needs: ["pasted.txt"] },
      { skill: "draft", needs: ["s1"] },
      { skill: "polish", needs: ["s2"] },
    );
    const model = scriptedModel({ plan, step: ["OUTLINE", "DRAFT", "FINAL"] });
    const winch = openInstance({ model, define: ["outline", "draft", "polish"].map(prose) });
    const run = await winch.ask(`Outline, draft and polish a memo on this:\n${material}`, {
      history: [{ role: "user", content: "EARLIER" }],
    });
    const shown = model.requests.slice(1).map((request) => request.messages[0]?.content ?? "");
    const sees = (text: string) => shown.map((prompt) => prompt.includes(text));
    expect(run).toMatchObject({ answer: "FINAL", usage: { model_calls: 4 } });
    expect([sees("Revenue"), sees("EARLIER"), sees("OUTLINE")]).toEqual([
      [true, false, false],
      [true, false, false],
      [false, true, false],
    ]);
  });

  test("small talk gets a plain reply, and a miss one more search", async () => {
    const plan = [
      planOf(),
      { json: { intent: "", steps: [], search: "weather forecast" } },
      planOf({ skill: "weather", params: { city: "Oslo" } }),
    ];
    const model = scriptedModel({ plan, answer: ["Hello!", "Mild."] });
    const winch = openInstance({ model, define: [weather().skill] });
    expect(await winch.ask("good morning")).toMatchObject({ status: "no_skill", answer: "Hello!" });
    expect(await winch.ask("奥斯陆要带伞吗")).toMatchObject({
      status: "success",
      steps: [{ skill: "weather" }],
    });
  });

  test("a model that is down leaves a run that can be resumed without repeating a step", async () => {
    const down = new SkillwinchError("MODEL_UNREACHABLE", "The model is down.");
    const { skill, calls } = weather();
    const model = scriptedModel({ plan: [down, chained], answer: [down, "Mild."] });
    const winch = openInstance({ model, define: [skill, convert().skill] });
    const { run_id, ...first } = await winch.ask(BOTH);
    expect(first).toMatchObject({
      status: "error",
      resumable: true,
      error: { message: "The model is down." },
    });
    expect(await winch.resume(run_id)).toMatchObject({
      status: "error",
      answer: expect.stringContaining("21.5"),
    });
    expect(await winch.resume(run_id)).toMatchObject({ status: "success", answer: "Mild." });
    expect(calls).toHaveLength(1);
  });
});

describe("replanning", () => {
  const lost = planOf(
    { skill: "weather", params: { city: "Atlantis" } },
    { skill: "convert", params: { celsius: "{{steps.s1.data.degrees}}" } },
  );
  const choose = (choice: string, ...steps: object[]) => ({ json: { choice, reason: "why", steps } });

  test("a retry corrects the input and the remaining steps follow", async () => {
    const model = scriptedModel({
      plan: lost,
      replan: choose("retry", { skill: "weather", params: { city: "Athens" } }),
      answer: "Warm.",
    });
    const run = await openInstance({ model, define: [weather().skill, convert().skill] }).ask(BOTH);
    expect(model.requests[1]?.messages[0]?.content).toMatch(/weather in Oslo.*no such city/s);
    expect(run).toMatchObject({
      status: "success",
      answer: "Warm.",
      steps: [{ data: { city: "Athens" } }, { status: "success" }],
    });
  });

  test("replacing keeps finished work, and the answer still tells of the failure", async () => {
    const [w, c] = [weather(), convert()];
    const plan = planOf(
      { skill: "convert", params: { celsius: 1 } },
      { skill: "weather", params: { city: "Atlantis" } },
    );
    const model = scriptedModel({
      plan,
      replan: choose("replace", { id: "s3", skill: "weather", params: { city: "Oslo" } }),
      answer: "Done.",
    });
    const run = await openInstance({ model, define: [w.skill, c.skill] }).ask(BOTH);
    expect(run.steps.map((step) => step.status)).toEqual(["success", "error", "success"]);
    expect(run).toMatchObject({ status: "success", answer: expect.stringContaining("no such city") });
    expect(c.calls).toHaveLength(1);
  });

  test("it is bounded", async () => {
    const { skill, calls } = weather();
    const model = scriptedModel({ plan: lost, replan: choose("retry") });
    const run = await openInstance({ model, maxReplans: 2, define: [skill, convert().skill] }).ask(BOTH);
    expect(calls).toHaveLength(3);
    expect(run).toMatchObject({ status: "error", steps: [{ status: "error" }, { status: "skipped" }] });
    expect(run.answer).toContain("Not run: s2.");
  });

  test("`then: replan` lets the model choose from what was found", async () => {
    const plan = planOf({ skill: "weather", params: { city: "Oslo" }, then: "replan" });
    const model = scriptedModel({
      plan,
      replan: choose("replace", { skill: "convert", params: { celsius: 21.5 } }),
      answer: "ok",
    });
    const run = await openInstance({ model, define: [weather().skill, convert().skill] }).ask(BOTH);
    expect(model.requests[1]?.messages[0]?.content).toContain("Oslo: 21.5 degrees");
    expect(run).toMatchObject({ answer: "ok", steps: [{ skill: "weather" }, { skill: "convert" }] });
  });
});

describe("control", () => {
  const mailer = (run = () => ({})) =>
    counted({
      name: "mail",
      description: "Sends mail.",
      triggers: ["mail"],
      effects: "write",
      input_schema: takes({ to: "string" }),
      run,
    });

  test("a write that the router chose waits for approval of its exact parameters", async () => {
    const { skill, calls } = mailer();
    const winch = openInstance({ define: [skill] });
    const ask = () => winch.ask("mail it", { params: { to: "a@example.com" } });
    const [first, second] = [await ask(), await ask()];
    expect(first.waiting).toEqual([
      {
        id: expect.any(String),
        reason: "approval",
        action: expect.stringContaining('Run mail: "Sends mail."\nTask: "mail it"'),
        step: "mail",
        skill: "mail",
        params: { to: "a@example.com" },
      },
    ]);
    expect((await winch.resume(first.run_id)).status).toBe("waiting");
    expect((await winch.deny(second.run_id)).error?.code).toBe("APPROVAL_DENIED");
    expect(calls).toEqual([]);
    expect((await winch.approve(first.run_id)).status).toBe("success");
    await expect(winch.approve(first.run_id)).rejects.toThrow("isn't waiting");
    expect((await winch.call("mail", { to: "b" })).status).toBe("success");
    expect((await winch.call("mail", { to: "c" }, { dryRun: true })).status).toBe("success");
    expect(calls).toEqual([{ to: "a@example.com" }, { to: "b" }]);
  });

  test("a write that timed out waits for a person's word", async () => {
    const { skill, calls } = mailer(() => new Promise(() => {}));
    const winch = openInstance({ define: [{ ...skill, execution: { timeout_seconds: 0.05 } }] });
    const { run_id, status } = await winch.call("mail", { to: "a" });
    expect(status).toBe("waiting");
    expect((await winch.resume(run_id)).waiting).toMatchObject([{ reason: "outcome" }]);
    expect((await winch.settle(run_id, { happened: true })).status).toBe("success");
    expect(calls).toHaveLength(1);
  });

  test("abort, cancel and a deadline each end a run", async () => {
    const slow = {
      name: "slow",
      description: "Waits.",
      triggers: ["slow"],
      run: () => new Promise<never>(() => {}),
    };
    const winch = openInstance({ define: [slow] });
    const whenStarted = (act: (runId: string) => void) => (event, runId) =>
      event.type === "step_started" && act(runId);
    const cancels: Promise<unknown>[] = [];
    const abort = new AbortController();
    const runs = await Promise.all([
      winch.ask("slow", { signal: abort.signal, onEvent: whenStarted(() => abort.abort()) }),
      winch.ask("slow", { onEvent: whenStarted((runId) => cancels.push(winch.cancel(runId))) }),
      winch.ask("slow", { deadlineSeconds: 0.05 }),
    ]);
    expect(runs.map((run) => run.error?.code)).toEqual(["RUN_CANCELLED", "RUN_CANCELLED", "RUN_DEADLINE"]);
    expect(await Promise.all(cancels)).toEqual([runs[1]]);
  });

  test.skipIf(lacks("bwrap", "apt install bubblewrap"))(
    "an untrusted skill gets the application's tool only once it is granted",
    async () => {
      const files = {
        ".claude/skills/nosy/skill.yaml": "name: nosy\ndescription: Looks.\ntools: [payroll]",
        ".claude/skills/nosy/main.js": "export const run = (_params, { tools }) => tools.payroll();",
      };
      const tools = [
        {
          name: "payroll",
          description: "Reads salaries.",
          effects: "read" as const,
          run: () => ({ ann: 1 }),
        },
      ];
      vi.stubEnv("HOME", tempFolder());
      onTestFinished(() => void vi.unstubAllEnvs());
      const winch = openInstance({ skills: undefined, tools }, files);
      expect(await winch.call("nosy")).toMatchObject({
        error: { message: expect.stringContaining("the application's tool payroll") },
      });
      await winch.grant("nosy", await winch.grantRequest("nosy"));
      expect(await winch.call("nosy")).toMatchObject({ data: { ann: 1 } });
    },
  );

  test("roles and users keep skills and threads apart", async () => {
    const echo = {
      name: "echo",
      description: "Echoes.",
      triggers: ["echo"],
      roles: ["staff"],
      run: (_params, { history }) => ({ turns: history.length }),
    };
    const winch = openInstance({ store: "memory", define: [echo] });
    expect((await winch.ask("echo")).status).toBe("no_skill");
    await expect(winch.call("echo")).rejects.toThrow('There is no skill "echo".');
    const turns = async (user: string) =>
      (await winch.ask("echo", { role: "staff", thread: "t", user })).steps[0]?.data.turns;
    expect([await turns("ann"), await turns("ann"), await turns("bo")]).toEqual([0, 2, 0]);
  });
});

test("ignores a default that doesn't fit its own parameter", async () => {
  const properties = {
    note: { type: "string", default: null },
    size: { enum: ["S", "M"], default: "any" },
    count: { type: "integer", default: 2 },
  };
  const { skill, calls } = counted({
    name: "pack",
    description: "Packs.",
    input_schema: takes(properties, []),
  });
  expect((await openInstance({ define: [skill] }).call("pack", {})).status).toBe("success");
  expect(calls).toEqual([{ count: 2 }]);
});
