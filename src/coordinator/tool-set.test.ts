// Mastra and LangGraph need Node.js 24, so bench/peers/tool-set.ts tries those.
import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { expect, test } from "vitest";
import { skillFile } from "../../test/support/agent.ts";
import { COPY_SKILL } from "../../test/support/http.ts";
import { counted, openInstance, takes } from "../../test/support/instance.ts";
import { scriptedModel } from "../testing.ts";

function open(options = {}) {
  const pay = counted({
    name: "pay",
    description: "Pays an invoice.",
    effects: "write",
    input_schema: takes({ to: "string" }),
    run: () => ({ sent: true }),
  });
  const salaries = {
    name: "salaries",
    description: "Lists the salaries.",
    roles: ["hr"],
    run: () => ({ total: 9 }),
  };
  const files = { ...COPY_SKILL, "skills/poem/SKILL.md": skillFile("poem", "Write a poem.") };
  return { winch: openInstance({ define: [pay.skill, salaries], ...options }, files), paid: pay.calls };
}
const PAY = { name: "pay", params: { to: "Acme" } };

test("an AI SDK agent finds a skill and uses it, once a person approves", async () => {
  const { winch, paid } = open();
  const calls = [
    ["find_skills", { query: "pay the invoice" }],
    ["use_skill", PAY],
  ];
  const model = new MockLanguageModelV3({
    doGenerate: async () => {
      const [toolName, input] = calls.shift() ?? [];
      const call = {
        type: "tool-call",
        toolCallId: `c${calls.length}`,
        toolName,
        input: JSON.stringify(input),
      };
      return {
        content: [toolName ? call : { type: "text", text: "Paid." }],
        finishReason: { unified: toolName ? "tool-calls" : "stop" },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      } as never;
    },
  });
  const asked: unknown[] = [];
  const tools = winch.tools({ user: "ann", approve: ({ params }) => asked.push([params, paid.length]) > 0 });
  const { steps } = await generateText({ model, tools, prompt: "Pay Acme", stopWhen: stepCountIs(5) });
  const [found, used] = steps.flatMap(({ toolResults }) => toolResults.map(({ output }) => output));
  expect(found).toHaveProperty(
    "skills.0",
    expect.objectContaining({ name: "pay", input_schema: takes({ to: "string" }) }),
  );
  expect(used).toMatchObject({ status: "success", data: { sent: true } });
  expect([asked, paid]).toEqual([[[{ to: "Acme" }, 0]], [{ to: "Acme" }]]);
});

test("a write waits for the application, and only its user's tools reach the run", async () => {
  const { winch, paid } = open();
  const use = (input: object, options = {}) =>
    winch.tools({ user: "ann", tenant: "a", ...options }).use_skill.execute(input);
  expect(await use(PAY, { approve: () => false })).toMatchObject({ status: "error" });
  const { run_id = "", waiting } = await use(PAY);
  expect(await use({ run_id, reply: "yes" })).toMatchObject({ status: "error" });
  for (const other of [{ user: "bob" }, { tenant: "b" }])
    expect(await use({ run_id }, { ...other, approve: () => true })).toEqual({
      status: "error",
      answer: `There is no run ${run_id}.`,
    });
  expect(paid).toEqual([]);
  await winch.approve(run_id, { waitId: waiting?.[0]?.id });
  expect(await use({ run_id })).toMatchObject({ status: "success", data: { sent: true } });
  expect(paid).toHaveLength(1);
});

test("the model is held to its role, its attachments and the schema", async () => {
  const { winch } = open();
  const { use_skill, find_skills } = winch.tools({ attachments: [{ name: "a.txt", data: "rain" }] });
  expect(JSON.stringify(await find_skills.execute({ query: "list the salaries" }))).not.toContain("salaries");
  expect(await use_skill.execute({ name: "salaries" })).toMatchObject({ status: "error" });
  expect(await use_skill.execute({ name: "pay", params: {} })).toMatchObject({
    input_schema: takes({ to: "string" }),
  });
  const copy = (file: string) => use_skill.execute({ name: "copy", params: { file } });
  expect(await copy("a.txt")).toMatchObject({ data: { text: "rain" }, files: ["页.html"] });
  expect(await copy(`${winch.settings.projectDir}/data/secret.txt`)).toMatchObject({ status: "error" });
});

test("an instruction skill runs as an agent of its own", async () => {
  const { winch } = open({ model: scriptedModel(["Rain falls."]) });
  expect(await winch.tools().use_skill.execute({ name: "poem", request: "About rain" })).toMatchObject({
    status: "success",
    answer: "Rain falls.",
  });
});

test("a long id gets through a framework that uses native JSON, and a rounded one is refused", async () => {
  const id = 1234567890123456789n;
  const order = counted({
    name: "order",
    description: "Shows an order.",
    input_schema: { type: "object", properties: { id: { type: "integer", examples: [id] } } },
    run: (params) => params,
  });
  const { find_skills, use_skill } = openInstance({ define: [order.skill] }).tools();
  const use = async (params: string) =>
    JSON.stringify(await use_skill.execute({ name: "order", params: JSON.parse(params) }));
  expect(JSON.stringify(await find_skills.execute({ query: "show an order" }))).toContain(String(id));
  expect(await use(`{"id": ${id}}`)).toContain("id may have been rounded");
  expect(await use(`{"id": "${id}"}`)).toContain(`"data":{"id":"${id}"}`);
  expect(order.calls).toEqual([{ id }]);
});
