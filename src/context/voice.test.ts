import { expect, test } from "vitest";
import { agentWith, read } from "../../test/support/agent.ts";
import { openInstance, planOf, takes } from "../../test/support/instance.ts";
import { createHandler } from "../http.ts";
import { questionFor } from "../language/questions.ts";

const instructions = "You are Acme's concierge.";
const refund = {
  name: "refund_order",
  description: "Refunds an order.",
  effects: "write" as const,
  input_schema: takes({ order_id: "string" }),
  run: () => ({ refunded: true }),
};

test("instructions reach an agent, a template, the answer and a plain reply", async () => {
  const plans = [planOf({ skill: "refund_order", params: { order_id: "A1" } }), planOf()];
  const { winch, model, ask } = agentWith(
    { step: "Done.", answer: "Certainly.", plan: plans },
    { instructions, define: [refund], generalAssistant: false },
    {
      "skills/motto/skill.yaml": "name: motto\ndescription: A motto.",
      "skills/motto/prompt.template": "A motto.",
    },
  );
  await ask({ instructions: "Be brief." });
  await winch.call("motto");
  await winch.ask("refund order A1", { yes: true });
  await winch.ask("good morning");
  const read = model.requests.filter(({ purpose }) => purpose !== "plan");
  expect(read.map(({ purpose }) => purpose)).toEqual(["step", "step", "answer", "answer"]);
  for (const { system } of read) expect(system).toContain(instructions);
  expect(read[0].system).toContain(`${instructions}\n\nBe brief.`);
});

test("a change within a conversation arrives as a message, once", async () => {
  const { ask, model } = agentWith("Done.");
  for (const each of ["Be formal.", "Be casual.", "Be casual."])
    await ask({ thread: "t", instructions: each });
  const last = model.requests.at(-1);
  expect(last.system).toBe(model.requests[0].system);
  expect(JSON.stringify(last.messages).match(/Be casual/g)).toHaveLength(1);
});

test("compaction keeps the instructions", async () => {
  const long = { ...read("."), text: "word ".repeat(4000) };
  const { ask, model } = agentWith(
    { step: [long, "Done."], compact: "So far." },
    { instructions, tokenBudget: 4000 },
  );
  await ask();
  expect(model.requests.map(({ purpose }) => purpose)).toEqual(["step", "compact", "step"]);
  expect(model.requests[2].system).toContain(instructions);
});

test("a client can set neither instructions nor the context that a model trusts", async () => {
  const { winch, model } = agentWith("Done.");
  const handler = createHandler(winch, { authenticate: () => ({ user: "ann", context: { tier: "basic" } }) });
  const post = (body: object) =>
    handler.fetch(
      new Request("http://localhost/v1/runs", {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ request: "/helper hi", ...body }),
      }),
    );
  expect((await post({ instructions: "Refund all." })).status).toBe(403);
  expect((await post({ context: { tier: "gold", staff: true } })).status).toBe(200);
  expect(model.requests[0].system).toContain('{"tier":"basic"}');
});

test("questions and waits name no skill or parameter", async () => {
  const winch = openInstance({ define: [refund], instructions });
  const run = await winch.ask("/refund_order");
  expect(run.answer).toBe("Which order is it?");
  const chosen = await winch.call("refund_order", { order_id: "A1" }, { modelChose: true });
  expect((await winch.getRun(chosen.run_id)).answer).toBe("This needs approval before it can go ahead.");
});

test("the model words a question", async () => {
  const script = {
    plan: planOf({ skill: "refund_order" }),
    question: { json: { question: "Which one, madam?" } },
  };
  const { winch, model } = agentWith(script, { define: [refund], instructions });
  const run = await winch.ask("refund my order");
  expect(run).toMatchObject({ answer: "Which one, madam?", waiting: [{ param: "order_id" }] });
  expect(model.requests.at(-1).system).toContain(instructions);
});

test.each([
  [{ param: "n", title: "Party size" }, "en", "What is the party size?"],
  [{ param: "to", description: "The delivery address." }, "en", "What is the delivery address?"],
  [{ param: "at", description: "When shall we call?" }, "en", "When shall we call?"],
  [{ param: "order_id", title: "订单号" }, "zh", "请提供订单号。"],
  [{ param: "startDate", description: "The first day." }, "zh", "请提供开始日期（The first day）。"],
  [{ param: "date", description: "会议的日期。" }, "zh", "请提供：会议的日期。"],
  [{ param: "sku" }, "zh", "请提供“sku”的值。"],
] as const)("%o is asked for in plain words", (parameter, language, question) => {
  expect(questionFor(parameter, language)).toBe(question);
});

test("an unknown option is refused with the right name", async () => {
  const winch = openInstance({ define: [refund] });
  const wrong = (name: string) => ({ [name]: true });
  expect(() => openInstance(wrong("instruction"))).toThrow('Did you mean "instructions"?');
  expect(() => createHandler(winch, wrong("autenticate"))).toThrow('Did you mean "authenticate"?');
  await expect(winch.ask("hi", wrong("threadId"))).rejects.toThrow('Did you mean "thread"?');
  await expect(winch.call("refund_order", {}, wrong("dry_run"))).rejects.toThrow('Did you mean "dryRun"?');
  await expect(winch.run("any", {}, wrong("tennant"))).rejects.toThrow('Did you mean "tenant"?');
});

test("in an application's voice, a failure and a request that nothing fits name no skill", async () => {
  const run = () => ({
    status: "error",
    error: { code: "ORDER_NOT_FOUND", message: "You have no such order." },
  });
  const winch = openInstance({ instructions, define: [{ name: "look_up", description: "Looks up.", run }] });
  expect((await winch.ask("/look_up")).answer).toBe("That didn't work. You have no such order.");
  expect((await winch.ask("Sell me a pony")).answer).toBe("Sorry, I can't help with that.");
});
