import { expect, onTestFinished, test, vi } from "vitest";
import { write } from "../../test/support/agent.ts";
import { driverSkills, step, workflowFile } from "../../test/support/driver-skills.ts";
import { tempFolder } from "../../test/support/folders.ts";
import { openInstance } from "../../test/support/instance.ts";
import { PARTS } from "../coordinator/serving.ts";
import { nextTime } from "../plan/times.ts";
import { scriptedModel, testClock } from "../testing.ts";

test.each([
  ["steps: [{ sleep: soon }]", "sleep must be a duration"],
  ["steps: [{ sleep: -5 }]", "sleep must be a duration"],
  ["steps: [{ until: 2030-02-30 }]", "until must be a time"],
  ["steps: [{ until: '{{steps.a.data}}' }]", 'there is no step "a"'],
  ["steps: [{ wait_for: { event: a, timout: 1h } }]", 'Did you mean "timeout"'],
  ["steps: [{ wait_for: { key: 1 } }]", "wait_for needs an event"],
  ["steps: [{ wait_for: { event: a, schema: { type: nothing } } }]", "schema:"],
  [
    "steps: [{ id: e, wait_for: { event: a, schema: { properties: { b: {} } } } }, { sleep: '{{steps.e.data.c}}' }]",
    'no field "c"',
  ],
  ["steps: [{ sleep: 1s, approval: { timeout: never } }]", "approval takes only a timeout"],
  ["schedule: { cron: '61 * * * *', zone: UTC }\nsteps: [{ sleep: 1s }]", "minute: 61"],
  ["schedule: { cron: '0 9 * * *', zone: Mars }\nsteps: [{ sleep: 1s }]", "schedule needs a zone"],
  [
    "schedule: { cron: '0 9 * * *', zone: UTC }\nsteps: [{ sleep: '{{time}}' }]",
    "The schedule's input doesn't fit",
  ],
  ["on_event: two words\nsteps: [{ sleep: 1s }]", "on_event needs an event"],
])("the check refuses %s", async (text, message) => {
  const { problems } = await openInstance({ store: "memory" }).checkWorkflow(`workflow: w\n${text}`);
  expect(problems).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test.each([
  ["30 2 * * *", "2027-03-13T12:00Z", ["2027-03-14T07:00", "2027-03-15T06:30"]],
  ["30 1 * * *", "2027-11-06T12:00Z", ["2027-11-07T05:30", "2027-11-08T06:30"]],
])("%s runs once on the day that the clocks change", (cron, from, expected) => {
  const first = nextTime(cron, "America/New_York", Date.parse(from)) ?? 0;
  const times = [first, nextTime(cron, "America/New_York", first) ?? 0];
  expect(times.map((time) => new Date(time).toISOString().slice(0, 16))).toEqual(expected);
});

const ORDER = workflowFile("order", [
  { sleep: "9d" },
  { id: "paid", wait_for: { event: "paid", timeout: "1d" } },
  step("a", "echo", { text: "{{steps.paid.data.n}}" }),
]);

test("a dry run waits for nothing, a case brings its events, and a replay gets those of its run", async () => {
  const cases = [
    { id: "paid", params: {}, events: [{ event: "paid", data: { n: 3 } }], expected_data: { text: 3 } },
    { id: "unpaid", params: {}, expected_error: "WAIT_TIMEOUT" },
  ];
  const clock = testClock();
  const winch = openInstance(
    { define: driverSkills().define, clock },
    { ...ORDER, "workflows/evals/order.json": JSON.stringify({ evals: cases }) },
  );
  const rehearsed = await winch.run("order", {}, { dryRun: true });
  expect([rehearsed.status, rehearsed.answer]).toEqual([
    "success",
    expect.stringContaining("paid did not wait"),
  ]);
  expect((await winch.evaluate()).cases).toMatchObject([{ status: "passed" }, { status: "passed" }]);
  expect(await winch.diagram("order")).toContain('["sleep: sleep 9d"]');

  const { run_id } = await winch.run("order");
  clock.advance("9d");
  await winch.tick();
  await winch.send("paid", { data: { n: 5 } });
  expect(await winch.replayRun(run_id)).toMatchObject({ differences: [] });
});

test("tickers of several instances start a schedule's run once, and ignore a workflow that isn't trusted", async () => {
  const schedule = { cron: "0 9 * * *", zone: "UTC" };
  const projectDir = tempFolder({
    ".agents/skills/theirs.workflow.yaml": JSON.stringify({
      workflow: "theirs",
      schedule,
      steps: [step("b", "echo")],
    }),
    ...workflowFile("daily", [step("a", "echo")], { schedule }),
  });
  vi.stubEnv("HOME", tempFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  const { define, calls } = driverSkills();
  const clock = testClock("2030-01-01T08:00:00Z");
  const open = () => openInstance({ projectDir, skills: undefined, define, clock });
  const [first, ...others] = [open(), open(), open()];
  expect((await first.run("theirs")).status).toBe("success");
  expect(await first.schedules()).toMatchObject([{ workflow: "daily" }]);
  clock.advance("2h");
  const tickers = [first, ...others].map((winch) => winch.startTicker({ seconds: 0.01 }));
  await vi.waitFor(
    async () => expect((await first.schedules())[0]?.last_run?.status).toBe("success"),
    10_000,
  );
  await Promise.all(tickers.map((ticker) => ticker.stop()));
  expect(calls).toEqual(["echo b", "echo a"]);
});

test("a tenant's own workflows start by schedule and by event, for that tenant alone", async () => {
  const { define, calls } = driverSkills();
  const schedule = { cron: "0 9 * * *", zone: "UTC" };
  const own = (tenant: string, workflow: string, top: object) => ({
    [`tenants/${tenant}/workflows/${workflow}.yaml`]: JSON.stringify({
      workflow,
      ...top,
      steps: [step(`${tenant}_${workflow}`, "echo")],
    }),
  });
  const clock = testClock("2030-01-01T08:00:00Z");
  const winch = openInstance(
    { define, clock, tenantSkills: "tenants" },
    {
      ...workflowFile("greet", [step("shared_greet", "echo")], { on_event: "signup" }),
      ...own("acme", "daily", { schedule }),
      ...own("acme", "greet", { on_event: "joined" }),
      ...own("acme", "intruder", { schedule: { ...schedule, tenant: "bolt" } }),
      ...own("bolt", "daily", { schedule }),
    },
  );
  const started = async (runs: Promise<unknown>) => runs.then(() => calls.splice(0).sort());
  expect(await winch.schedules()).toMatchObject(
    ["acme", "bolt"].map((tenant) => ({ workflow: "daily", tenant })),
  );
  clock.advance("2h");
  expect(await started(winch.tick())).toEqual(["echo acme_daily", "echo bolt_daily"]);
  expect(await winch.runs({ tenant: "bolt" })).toMatchObject([{ request: "daily" }]);
  await expect(winch.pauseSchedule("daily")).rejects.toThrow("only for acme, bolt");
  await winch.pauseSchedule("daily", { tenant: "acme" });
  clock.advance("1d");
  expect(await started(winch.tick())).toEqual(["echo bolt_daily"]);

  expect(await started(winch.send("joined", { tenant: "acme" }))).toEqual(["echo acme_greet"]);
  expect(await started(winch.send("joined", { tenant: "bolt" }))).toEqual([]);
  expect(await started(winch.send("joined"))).toEqual([]);
  expect(await started(winch.send("signup", { tenant: "acme" }))).toEqual([]);
  expect(await started(winch.send("signup", { tenant: "bolt" }))).toEqual(["echo shared_greet"]);
  const source = JSON.stringify({
    workflow: "w",
    on_event: { event: "e", tenant: "bolt" },
    steps: [{ sleep: 1 }],
  });
  await expect(winch.saveWorkflow(source, { tenant: "acme" })).rejects.toThrow("can't start runs for bolt");
});

test("servers that disagree about a schedule's times, as in a deployment, lose no run and make one", async () => {
  const { define, calls } = driverSkills();
  const [clock, home] = [testClock("2030-01-01T08:59:40Z"), tempFolder()];
  const servers = ["0 9 * * *", "0 9 * * MON-FRI"].map((cron) =>
    openInstance(
      { define, clock, home },
      workflowFile("daily", [step("a", "echo")], { schedule: { cron, zone: "UTC" } }),
    ),
  );
  for (let round = 0; round < 3; round++) {
    for (const server of servers) await server.tick();
    clock.advance("25s");
  }
  expect(calls).toEqual(["echo a"]);
});

test("a tick reads nothing of the runs that aren't due", async () => {
  const clock = testClock();
  const winch = openInstance({ store: "memory", clock }, workflowFile("nap", [{ sleep: "{{time}}" }]));
  for (const time of ["2d", "1h", "3d"]) await winch.run("nap", { time });
  clock.advance("1d");
  const listed = vi.spyOn(winch[PARTS].store.values, "list");
  expect((await winch.tick()).runs).toHaveLength(1);
  expect((await Promise.all(listed.mock.results.map(({ value }) => value))).flat()).toHaveLength(1);
});

test("a repeated delivery doesn't start a run again that has been deleted", async () => {
  const { define, calls } = driverSkills();
  const winch = openInstance({ define }, workflowFile("greet", [step("a", "echo")], { on_event: "signup" }));
  const { runs } = await winch.send("signup", { idempotencyKey: "1" });
  await winch.deleteRuns({ runId: runs[0]?.run_id ?? "" });
  await winch.send("signup", { idempotencyKey: "1" });
  expect(calls).toEqual(["echo a"]);
});

test("an agent whose approval times out is told so, and goes on without the write", async () => {
  const clock = testClock();
  const model = scriptedModel([write("a.txt", "x"), "Nobody said yes."]);
  const skill = "---\nname: scribe\ndescription: Writes.\nallowed-tools: Read\n---\nWrite a.txt.";
  const winch = openInstance(
    { clock, model, approvalTimeoutSeconds: 60 },
    { "skills/scribe/SKILL.md": skill },
  );
  expect(await winch.call("scribe")).toMatchObject({
    waiting: [{ reason: "approval", due_at: expect.any(Number) }],
  });
  clock.advance("2m");
  const [run] = (await winch.tick()).runs;
  expect([run?.answer, run?.files]).toEqual([expect.stringContaining("Nobody said yes."), undefined]);
  expect(JSON.stringify(model.requests.at(-1))).toContain("Nobody approved this in time");
});

test("each item of a loop begins its own timer at once, unless the loop has a concurrency", async () => {
  const loop = { id: "each", for_each: [9, 8, 7, 6, 5, 4], skill: "nap", params: { time: "{{item}}h" } };
  const winch = openInstance(
    { clock: testClock(), store: "memory" },
    {
      ...workflowFile("nap", [{ sleep: "{{time}}" }]),
      ...workflowFile("all", [loop]),
      ...workflowFile("paced", [{ ...loop, concurrency: 2 }]),
    },
  );
  const waitsOf = async (workflow: string) => (await winch.run(workflow)).waiting?.length;
  expect([await waitsOf("all"), await waitsOf("paced")]).toEqual([6, 2]);
});

test("a stop of a loop of timers stores only the soonest, while the run has them all", async () => {
  const hours = Array.from({ length: 30 }, (_, n) => 30 - n);
  const clock = testClock();
  const winch = openInstance(
    { clock, store: "memory" },
    workflowFile("all", [{ id: "each", for_each: hours, step: { sleep: "{{item}}h" } }]),
  );
  const stops = [];
  await winch.run(
    "all",
    {},
    { runId: "r", onEvent: (event) => event.type === "run_waiting" && stops.push(event) },
  );
  expect(stops.map(({ waiting }) => waiting.map(({ step }) => step))).toEqual([
    ["each.27", "each.28", "each.29"],
  ]);
  expect(stops[0].answer).toContain("Further waits for a time or an event: 27.");
  for (const left of hours) {
    expect((await winch.getRun("r")).waiting).toHaveLength(left);
    clock.advance("1h");
    await winch.tick();
  }
  expect((await winch.getRun("r")).status).toBe("success");
});
