import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../../test/support/folders.ts";
import { counted, openInstance, planOf, takes } from "../../test/support/instance.ts";
import { ASSISTANT } from "../skill/assistant.ts";
import { scriptedModel } from "../testing.ts";

const brand = { name: "brand", description: "The brand guide: colours and tone.", instructions: "Use teal." };
const slides = { name: "slides", description: "Makes slides for a talk.", instructions: "One idea a slide." };
const mover = () =>
  counted({
    name: "move_invoice",
    description: "Moves a paid invoice to a folder.",
    input_schema: takes({ invoice: "string" }),
    run: () => ({ moved: true }),
  });
const letter = { name: "letter.txt", data: "Bonjour" };
const noSteps = { json: { intent: "", steps: [] } };
const BRANDED = "Make slides for my talk, and follow the brand guide";

describe("a model's plan", () => {
  test("gives one agent two guides, which a promoted workflow keeps", async () => {
    const model = scriptedModel({ plan: planOf({ skill: "slides", with: ["brand"] }), step: "Teal slides." });
    const winch = openInstance({ model, define: [brand, slides] });
    const run = await winch.ask(BRANDED);
    expect(run).toMatchObject({ status: "success", answer: "Teal slides." });
    expect(JSON.stringify(model.requests.at(-1))).toMatch(/One idea a slide.*Use teal/);
    const { workflow } = await winch.promote(run.run_id, { name: "deck" });
    expect(readFileSync(workflow.path, "utf8")).toMatch(/skill: slides\s+with:\s+- brand/);
  });

  test("goes back to the model if `with` names a skill that wasn't offered", async () => {
    const plan = [
      planOf({ skill: "slides", with: ["secret"] }),
      planOf({ skill: "slides", with: ["brand"] }),
    ];
    const model = scriptedModel({ plan });
    const run = await openInstance({ model, define: [brand, slides] }).ask(BRANDED, { planOnly: true });
    expect(run.plan?.steps).toMatchObject([{ with: ["brand"] }]);
    expect(model.requests[1]?.messages.at(-1)?.content).toContain('"secret" is not one of the skills');
  });

  test("leaves a list's items to the agent that has the typed skill, and reports none as not done", async () => {
    const step = { sub_task: "Move the paid invoices, starting with A100", with: ["move_invoice"] };
    const { json } = planOf(step);
    const plan = { json: { ...json, not_done: ["move the paid invoices"] } };
    const winch = openInstance({ model: scriptedModel({ plan, step: "Moved." }), define: [mover().skill] });
    const run = await winch.ask("Look through A100, A200 and A300 and move the paid invoices");
    expect(run).toMatchObject({ status: "success", answer: "Moved.", steps: [{ skill: ASSISTANT }] });
  });

  test("runs agents one after another only in a named workspace, which the planner is told of", async () => {
    const model = scriptedModel({
      plan: planOf({ skill: "slides", needs: [] }, { skill: "brand", needs: [] }),
    });
    const winch = openInstance({ model, define: [brand, slides] });
    const awaited = async (workspace?: string) =>
      (await winch.ask(BRANDED, { planOnly: true, workspace })).plan?.steps[1]?.after;
    expect([await awaited(), await awaited(tempFolder({}))]).toEqual([[], ["s1"]]);
    const told = model.requests.map(({ messages }) => JSON.stringify(messages).includes("Workspace:"));
    expect(told).toEqual([false, true]);
  });
});

describe("a request that no skill fits", () => {
  test("is done if it comes with a file, even where the model plans nothing", async () => {
    const model = scriptedModel({ plan: noSteps, step: "Hello", answer: "Good morning!" });
    const winch = openInstance({ model });
    const run = await winch.ask("Translate this", { attachments: [letter] });
    expect(run).toMatchObject({ status: "success", answer: "Hello", steps: [{ skill: ASSISTANT }] });
    expect((await winch.ask("good morning", { workspace: tempFolder({}) })).status).toBe("no_skill");
  });

  test.each([
    [undefined, false, "success"],
    [undefined, true, "no_skill"],
    [true, true, "success"],
    [false, false, "no_skill"],
  ])("with general_assistant %s and remote %s ends as %s", async (generalAssistant, remote, status) => {
    const model = scriptedModel({ plan: noSteps, step: "Hello", answer: "I can't." });
    const winch = openInstance({ model, generalAssistant });
    expect((await winch.ask("Translate this", { attachments: [letter], remote })).status).toBe(status);
  });

  test("gets a small model's agent in a workspace, unless it is small talk", async () => {
    const plan = [{ json: { kind: "task" } }, { json: { kind: "chat" } }];
    const winch = openInstance({ model: scriptedModel({ plan }), planning: "guided" });
    const options = { workspace: tempFolder({}), planOnly: true };
    expect((await winch.ask("Fix the failing test", options)).plan?.steps).toMatchObject([
      { skill: ASSISTANT },
    ]);
    expect((await winch.ask("good morning", options)).status).toBe("no_skill");
  });
});

test("a small model gets tools only for a skill with files, or in a workspace", async () => {
  const skill = (name: string) => `---\nname: ${name}\ndescription: Writes a ${name}.\n---\nWrite it.`;
  const files = {
    "skills/poem/SKILL.md": skill("poem"),
    "skills/memo/SKILL.md": skill("memo"),
    "skills/memo/form.md": "To:",
  };
  const winch = openInstance({ model: scriptedModel([]), planning: "guided" }, files);
  const isTextOnly = async (request: string, workspace?: string) =>
    "text_only" in ((await winch.ask(request, { planOnly: true, workspace })).plan?.steps[0] ?? {});
  expect(await isTextOnly("/poem on rain")).toBe(true);
  expect(await isTextOnly("/memo on rain")).toBe(false);
  expect(await isTextOnly("/poem on rain", tempFolder({}))).toBe(false);
});

test.each([
  ["/poem on snow, into snow.txt", "it saved no file and ran no command."],
  ["/poem 写一首关于雪的诗，保存到 snow.txt", "它没有保存任何文件，也没有运行任何命令。"],
])(
  "the answer to %s says that a small model had no tools, whatever the model claims",
  async (request, note) => {
    const files = { "skills/poem/SKILL.md": "---\nname: poem\ndescription: Writes a poem.\n---\nWrite it." };
    const answerWith = async (workspace?: string) => {
      const winch = openInstance({ model: scriptedModel({ step: "Saved." }), planning: "guided" }, files);
      return (await winch.ask(request, { workspace })).answer;
    };
    expect(await answerWith()).toContain(note);
    expect(await answerWith(tempFolder({}))).toBe("Saved.");
  },
);

describe("a workflow's agent steps", () => {
  const open = (steps: string, step: Parameters<typeof scriptedModel>[0] = "Done.") =>
    openInstance(
      { model: scriptedModel(step), define: [brand, mover().skill] },
      { "skills/job.workflow.yaml": `workflow: job\nsteps:\n${steps}` },
    );

  test("need no skill, except for a remote caller", async () => {
    const winch = open("  - {id: greet, sub_task: Say hello, with: [brand]}");
    expect((await winch.run("job")).output).toEqual({ text: "Done." });
    await expect(winch.run("job", {}, { remote: true })).rejects.toThrow("general_assistant");
  });

  test("with no skill are a problem in the check of a caller who can't run them", async () => {
    const steps = "  - {id: greet, sub_task: Say hello}";
    const source = `workflow: w\nsteps:\n${steps}`;
    const winch = open(steps);
    const problems = async (text: string, remote = true) =>
      (await winch.checkWorkflow(text, { remote, mayTrigger: true })).problems;
    const message = expect.stringContaining("general_assistant");
    expect(await problems(source)).toEqual([{ line: 3, step: "greet", message }]);
    expect(await problems(`${source}\non_event: paid`)).toEqual([{ line: 3, step: "greet", message }]);
    expect(await problems("workflow: w\nsteps: [{skill: job}]")).toEqual([{ step: "", message }]);
    expect(await problems(source, false)).toEqual([]);
    expect(await problems(`${source}\nschedule: {cron: 0 9 * * *, zone: UTC}`)).toEqual([]);
    const allowing = openInstance({ generalAssistant: true });
    expect((await allowing.checkWorkflow(source, { remote: true })).problems).toEqual([]);
  });

  test.each([
    ["{id: a, with: [brand]}", "A step with no skill needs a sub_task."],
    ["{skill: brand, with: [brnad]}", 'with: There is no skill "brnad".'],
    ["{skill: move_invoice, params: {invoice: A}, with: [brand]}", "not for move_invoice"],
    ["{skill: brand, text_only: true, with: [move_invoice]}", "can't call move_invoice"],
  ])("refuse %s", async (step, message) => {
    await expect(open(`  - ${step}`).run("job")).rejects.toThrow(message);
  });

  test("take turns in a named workspace, in branches and in loops", async () => {
    const winch = open(`  - id: both
    parallel: [{id: a, sub_task: One}, {id: b, sub_task: Two}]
  - {id: each, for_each: [1, 2], sub_task: Next}`);
    const order: string[] = [];
    await winch.run(
      "job",
      {},
      {
        workspace: tempFolder({}),
        onEvent(event) {
          if ((event.type === "step_started" || event.type === "step_finished") && event.step.includes("."))
            order.push(event.step);
        },
      },
    );
    expect(order).toEqual(["both.a", "both.b", "each.0", "each.1"].flatMap((step) => [step, step]));
  });
});
