import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { agentWith } from "../../test/support/agent.ts";
import { openInstance, planOf } from "../../test/support/instance.ts";
import { SkillwinchError } from "../base/errors.ts";
import { scriptedModel, testClock } from "../testing.ts";

const usage = { prompt_tokens: 1500, completion_tokens: 500 };
const slow = async () => sleep(20, { text: "Done.", usage });
const prices = { "scripted:model": { input: 2, output: 10 } };

test.each([{ user_tokens_per_day: 6400 }, { tenant_tokens_per_day: 6400 }, { user_cost_per_day: 0.0245 }])(
  "%o holds across runs in two instances at once",
  async (budget) => {
    const one = agentWith(slow, { budget, prices });
    const two = agentWith(slow, { budget, prices, projectDir: one.projectDir });
    const ann = { user: "ann", tenant: "acme" };
    const runs = await Promise.all([one, two, one, two, one, two].map(({ ask }) => ask(ann)));
    const stopped = runs.filter(({ status }) => status === "error");
    expect(stopped.map(({ error, resumable }) => [error.code, resumable])).toEqual(
      Array(3).fill(["BUDGET_SPENT", true]),
    );
    expect(await two.winch.spending(ann)).toMatchObject({
      user: { tokens: 6000, cost: 0.024 },
      tenant: { tokens: 6000 },
      users: [{ user: "ann", tokens: 6000 }],
    });
    expect((await one.ask({ user: "ann", tenant: "globex" })).status).toBe("success");
    const raised = agentWith(slow, { projectDir: one.projectDir });
    expect((await raised.winch.resume(stopped[0].run_id)).status).toBe("success");
  },
);

test("a day's budget begins again at midnight of the instance's clock", async () => {
  const clock = testClock("2030-01-07T23:00:00Z");
  const { winch, ask } = agentWith(slow, { budget: { user_tokens_per_day: 2500 }, clock });
  await ask();
  const { run_id, error } = await ask();
  expect(error?.code).toBe("BUDGET_SPENT");
  clock.advance("2h");
  expect((await winch.resume(run_id)).status).toBe("success");
  expect(await winch.spending()).toMatchObject({ day: "2030-01-08", user: { tokens: 2000 } });
});

test("a planner's call and a code skill's are checked too", async () => {
  const define = [{ name: "muse", description: "Muses.", run: (_, { llm }) => llm.invoke("Think.") }];
  const { winch, model, projectDir } = agentWith("Hm.", { define, budget: { run_tokens: 20 } });
  const run = await winch.ask("ponder life and then write to Bob");
  expect(run).toMatchObject({ resumable: true, error: { code: "BUDGET_SPENT" } });
  expect(await winch.call("muse")).toMatchObject({ error: { code: "BUDGET_SPENT" } });
  expect(model.requests).toEqual([]);
  const raised = agentWith({ plan: planOf(), answer: "Done.", step: "Done." }, { projectDir, define });
  expect((await raised.winch.resume(run.run_id)).answer).toBe("Done.");
});

test("a budget in money refuses a model with no price", async () => {
  expect(() => openInstance({ budget: { run_cost: 1 } })).toThrow("needs the prices");
  const { ask } = agentWith("Hi.", { budget: { run_cost: 1 }, prices: { "a:b": { input: 1, output: 1 } } });
  expect((await ask()).error.code).toBe("MODEL_UNPRICED");
});

test("a skill's model comes before a request's, and that before the instance's", async () => {
  const models = { small: scriptedModel("Small."), large: scriptedModel("Large.") };
  const define = [{ name: "sage", description: "Thinks.", instructions: "Think." }];
  const { ask } = agentWith("Usual.", { models, define, skillModels: { sage: "large" } });
  expect((await ask()).answer).toBe("Usual.");
  expect((await ask({ model: "small" })).answer).toBe("Small.");
  expect((await ask({ model: "small" }, "/sage why")).answer).toBe("Large.");
  await expect(ask({ model: "tiny" })).rejects.toMatchObject({ code: "MODEL_UNKNOWN" });
});

test("the fallback answers for a model that is down, and the hook sees both calls", async () => {
  const seen: unknown[] = [];
  const spare = { ...scriptedModel("Spare."), id: "scripted:spare" };
  const { ask } = agentWith([new SkillwinchError("MODEL_UNAVAILABLE", "Down.")], {
    models: { spare },
    fallbackModel: "spare",
    modelMiddleware: [
      (call, next) => {
        seen.push([call.model, call.user]);
        return next({ ...call, request: { ...call.request, system: "Changed." } });
      },
    ],
  });
  expect((await ask({ user: "ann" })).answer).toBe("Spare.");
  expect(seen).toEqual([
    ["scripted:model", "ann"],
    ["scripted:spare", "ann"],
  ]);
  expect(spare.requests[0].system).toBe("Changed.");
});
