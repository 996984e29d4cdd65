import { readFileSync, rmSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { skillwinch } from "../support/command.ts";
import { driverSkills, step, workflowFile } from "../support/driver-skills.ts";
import { tempFolder } from "../support/folders.ts";
import { ADMIN } from "../support/http.ts";
import { codeSkill } from "../support/sample-skills.ts";
import { serve } from "../support/serve.ts";
import { clusterEnv, eventually, newDatabase, openNode, temporalClient } from "./support.ts";

it("runs the version that a run began with, on its attachment, with no disk in common", async () => {
  const url = await newDatabase();
  await openNode(url).startWorker();
  const shout = `const fs = await import("node:fs");
fs.writeFileSync(context.output_dir + "/loud.txt", fs.readFileSync(context.attachments[0].path, "utf8") + "!");
return "first version";`;
  const project = tempFolder({
    ...codeSkill("shout", {}, shout),
    ...workflowFile("flow", [step("a", "shout", {}, { approval: true })]),
    "note.txt": "你好",
  });
  const env = clusterEnv(url);
  const begun = await skillwinch(project, ["run", "flow", "--file", "note.txt", "--run-id", "r"], { env });
  expect(begun.status, begun.stderr).toBe(3);
  rmSync(project, { recursive: true });
  const run = await openNode(url, {}, codeSkill("shout", {}, 'return "second version";')).approve("r");
  expect(run.output).toBe("first version");
  const elsewhere = tempFolder();
  await skillwinch(elsewhere, ["outputs", "r", "saved"], { env });
  expect(readFileSync(`${elsewhere}/saved/a/loud.txt`, "utf8")).toBe("你好!");
  const asked = await openNode(url, {}, codeSkill("greet", {}, 'return "Hello";')).ask("greet");
  expect(asked).toMatchObject({ status: "success", answer: "Hello" });
  expect(await openNode(url).deleteRuns({ runId: "r" })).toEqual({ runs: ["r"], files: 2 });
});

it("holds a skill to its concurrency limit across workers", async () => {
  const url = await newDatabase();
  const load = { now: 0, peak: 0, workers: new Set<number>() };
  const define = (worker: number) => [
    {
      name: "scarce",
      description: "Takes a while.",
      execution: { concurrency: 2 },
      async run() {
        load.workers.add(worker);
        load.peak = Math.max(load.peak, ++load.now);
        await new Promise((resolve) => setTimeout(resolve, 300));
        return --load.now;
      },
    },
  ];
  await Promise.all([1, 2].map((n) => openNode(url, { define: define(n) }).startWorker({ slots: 4 })));
  const loop = { id: "each", for_each: [...Array(16).keys()], concurrency: 16, step: { skill: "scarce" } };
  const run = await openNode(url, { define: define(0) }, workflowFile("flow", [loop])).run("flow");
  expect([run.status, load.peak, [...load.workers].sort()]).toEqual(["success", 2, [1, 2]]);
});

it("lets users take turns at a worker's slots", async () => {
  const url = await newDatabase();
  const order: string[] = [];
  const define = [
    { name: "note", description: "Notes its user.", run: (_: unknown, { user = "" }) => order.push(user) },
  ];
  const loop = { id: "each", for_each: [...Array(20).keys()], concurrency: 20, step: { skill: "slow" } };
  let release = () => {};
  const gate = new Promise<void>((resolve) => {
    release = resolve;
  });
  const slow = { name: "slow", description: "Waits.", run: () => gate.then(() => order.push("ann")) };
  const winch = openNode(url, { define: [...define, slow] }, workflowFile("flow", [loop]));
  const { taskQueue } = await winch.startWorker({ slots: 1 });
  const { workflowService } = await temporalClient();
  const activities = { namespace: "default", taskQueue: { name: taskQueue }, taskQueueType: 2 };
  // An activity is in its workflow's history some time before it reaches the queue, where turns are taken.
  const queued = (count: number) =>
    eventually(async () => {
      const { stats } = await workflowService.describeTaskQueue({ ...activities, reportStats: true });
      expect(Number(stats?.approximateBacklogCount)).toBe(count);
    });
  const ann = winch.run("flow", {}, { user: "ann" });
  // The worker's one slot holds the twentieth.
  await queued(19);
  const bob = winch.call("note", {}, { user: "bob" });
  await queued(20);
  release();
  await Promise.all([ann, bob]);
  expect(order).toHaveLength(21);
  expect(order.indexOf("bob")).toBeLessThan(10);
});

it("sends a slow step no heartbeat until one is needed, and still cancels it", async () => {
  const url = await newDatabase();
  const signals: AbortSignal[] = [];
  const run = (_: unknown, { signal }: { signal: AbortSignal }) => new Promise(() => signals.push(signal));
  const winch = openNode(url, { define: [{ name: "hang", description: "Hangs.", effects: "read", run }] });
  // Heartbeats are 20 minutes apart, so only those that a cancellation calls for come within this test.
  const { taskQueue } = await winch.startWorker({ timeoutSeconds: 3600 });
  const stop = new AbortController();
  const runs = [
    winch.call("hang", {}, { runId: "cancelled" }),
    winch.call("hang", {}, { signal: stop.signal }),
    winch.call("hang", {}, { deadlineSeconds: 3 }),
  ];
  expect(await runs[2]).toMatchObject({ error: { code: "RUN_DEADLINE" } });
  const { raw } = await (await temporalClient()).workflow.getHandle(`${taskQueue}/cancelled`).describe();
  expect(raw.pendingActivities?.map(({ lastHeartbeatTime }) => lastHeartbeatTime ?? null)).toEqual([null]);
  stop.abort();
  await winch.cancel("cancelled");
  expect((await Promise.all(runs)).map(({ status }) => status)).toEqual(["error", "error", "error"]);
  expect(signals.filter(({ aborted }) => !aborted)).toEqual([]);
});

it("keeps a long run within Temporal's limits, and users' data out of its history", async () => {
  const url = await newDatabase();
  const { define, calls } = driverSkills();
  const { taskQueue } = await openNode(url, { define }).startWorker();
  const each = { skill: "echo", params: { tag: "{{item}}", note: "SECRET param" } };
  // The outline of these alone is over the test server's limit on a payload.
  const unreached = Array.from({ length: 2000 }, (_, n) => step(`${"long_name_".repeat(5)}${n}`, "echo"));
  const files = workflowFile("flow", [
    step("gate", "echo", {}, { approval: true }),
    step("soft", "fail", { note: "SECRET" }, { on_error: "continue" }),
    { id: "each", for_each: "{{items}}", concurrency: 8, step: each },
    { id: "leave", switch: [{ condition: "1 < 2", next: "end" }] },
    ...unreached,
  ]);
  const winch = openNode(url, { define }, files);
  const items = Array.from({ length: 150 }, (_, n) => `SECRET ${n}`);
  await winch.run("flow", { items }, { runId: "r", user: "SECRET user" });
  const client = (await temporalClient()).workflow;
  const startOf = (events) => events[0].workflowExecutionStartedEventAttributes;
  // A run waits in a new execution. An approval that came before that began would be taken up by the first.
  await eventually(async () => {
    const { events } = await client.getHandle(`${taskQueue}/r`).fetchHistory();
    expect(startOf(events).continuedExecutionRunId).not.toBe("");
  });
  const run = await winch.approve("r", { note: "SECRET note" });
  const gathered = run.steps.find(({ id }) => id === "each").data;
  expect([gathered.map(({ tag }) => tag), calls.length]).toEqual([items, 152]);

  await eventually(async () =>
    expect((await client.getHandle(`${taskQueue}/r`).describe()).status.name).toBe("COMPLETED"),
  );
  const texts: string[] = [];
  const collect = (value: unknown): void => {
    if (value instanceof Uint8Array)
      texts.push(String(value[0] === 0x1f ? gunzipSync(value) : Buffer.from(value)));
    else if (typeof value === "object" && value !== null) Object.values(value).forEach(collect);
    else texts.push(String(value));
  };
  let executions = 0;
  for (let id: string | undefined; id !== ""; executions++) {
    const { events } = await client.getHandle(`${taskQueue}/r`, id).fetchHistory();
    collect(events);
    // The server asks for a new execution at 300 events, and the steps under way then still end.
    // The loop's 150 steps take three events each, so they can't fit in one.
    expect(events.length).toBeLessThan(450);
    id = startOf(events).continuedExecutionRunId;
  }
  expect(executions).toBeGreaterThan(2);
  expect(texts.filter((text) => /each\.149|long_name_1999|^go_on$/.test(text)).length).toBeGreaterThan(3);
  expect(texts.filter((text) => /SECRET|it broke|echo/.test(text))).toEqual([]);
});

it("sets a timer for the whole of a deadline that is too long for one of Node's", async () => {
  const url = await newDatabase();
  const winch = openNode(url, { define: driverSkills().define });
  const { taskQueue } = await winch.startWorker();
  await winch.call("echo", { tag: "a" }, { runId: "r", deadlineSeconds: 40 * 86_400 });
  const { events } = await (await temporalClient()).workflow.getHandle(`${taskQueue}/r`).fetchHistory();
  const timers = events.flatMap((event) => event.timerStartedEventAttributes?.startToFireTimeout ?? []);
  expect(timers.map(({ seconds }) => Math.round(Number(seconds) / 86_400))).toContain(40);
});

it("lets one server start a run, and another stream its events and approve it", async () => {
  const url = await newDatabase();
  await openNode(url).startWorker();
  const files = {
    ...codeSkill("greet", {}, 'return "Hello";'),
    ...workflowFile("flow", [step("a", "greet", {}, { approval: true })]),
  };
  const env = { ...clusterEnv(url), SKILLWINCH_TOKEN: ADMIN };
  const [one, other] = await Promise.all([
    serve(tempFolder(files), [], { env }),
    serve(tempFolder(), [], { env }),
  ]);
  const { run_id } = (await one.admin("POST /v1/runs", { workflow: "flow", wait: false })).body;
  const events = await fetch(`${other.told.url}/v1/runs/${run_id}/events`, {
    headers: { authorization: `Bearer ${ADMIN}` },
  });
  expect(await events.text()).toMatch(/run_started.*step_waiting.*run_waiting/s);
  expect((await other.admin(`POST /v1/runs/${run_id}/approve`, {})).body).toMatchObject({
    status: "success",
    output: "Hello",
  });
});
