import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { workflowFile } from "../../test/support/driver-skills.ts";
import { clientOf, openServer } from "../../test/support/http.ts";
import { openInstance, takes } from "../../test/support/instance.ts";
import { testClock } from "../testing.ts";

const secretOf = (letter: string) => `whsec_${btoa(letter.repeat(32))}`;
const FILES = {
  ...workflowFile("order", [
    { wait_for: { event: "paid", key: "{{id}}", schema: takes({ amount: "number" }) } },
  ]),
  ...workflowFile("nap", [{ sleep: "1h" }], {
    schedule: { cron: "0 9 * * *", zone: "UTC", user: "ann", tenant: "acme" },
  }),
};
const PAID = { key: 7, data: { amount: 40 } };

test("an event needs the right to send, reaches the sender's tenant, and shows nothing of its runs", async () => {
  const { winch, as } = await openServer({}, FILES);
  const start = async (tenant: string) => (await winch.run("order", { id: 7 }, { tenant })).run_id;
  const [own, other] = [await start("acme"), await start("globex")];
  const shop = await as("shop", { tenant: "acme", rights: ["send"] });
  expect((await (await as("ann", { tenant: "acme" }))("POST /v1/events/paid", PAID)).status).toBe(403);
  expect((await shop("POST /v1/events/paid?tenant=globex", PAID)).status).toBe(403);
  for (const wrong of [{ data: { amount: "40" } }, { key: [7] }, { type: "refunded" }])
    expect((await shop("POST /v1/events/paid", { ...PAID, ...wrong })).status).toBe(400);
  const send = async () => (await shop("POST /v1/events/paid", PAID, { "idempotency-key": "1" })).body;
  expect((await send()).runs).toEqual([{ run_id: own, status: "success" }]);
  expect(await send()).toMatchObject({ duplicate: true, runs: [] });
  for (const changed of [{ key: 8 }, { data: { amount: 41 } }]) {
    const reused = await shop("POST /v1/events/paid", { ...PAID, ...changed }, { "idempotency-key": "1" });
    expect(reused).toMatchObject({ status: 422, body: { error: { code: "IDEMPOTENCY_KEY_REUSED" } } });
  }
  expect((await winch.getRun(other)).status).toBe("waiting");
});

test("a signature stands in for a token, for its own tenant, name and body and for five minutes", async () => {
  const eventSecret = ({ tenant }: { tenant?: string }) => (tenant === "acme" ? secretOf("b") : undefined);
  const { winch, url } = await openServer({ eventSecret: secretOf("a"), handler: { eventSecret } }, FILES);
  for (const tenant of ["", "acme"]) await winch.run("order", { id: 7 }, { tenant });
  const named: object = { ...PAID, type: "paid" };
  async function post(path: string, letter: string, { age = 0, signed = named, sent = signed } = {}) {
    const time = new Date(Date.now() - age);
    const { status, body } = await clientOf(url)(`POST /v1/events/${path}`, sent, {
      "webhook-id": "msg_1",
      "webhook-timestamp": String(Math.floor(+time / 1000)),
      "webhook-signature": new Webhook(secretOf(letter)).sign("msg_1", time, JSON.stringify(signed)),
    });
    return status === 200 ? body.runs.length : status;
  }
  expect([
    await post("paid", "b"),
    await post("paid?tenant=acme", "a"),
    await post("paid?tenant=globex", "a"),
    await post("paid", "a", { age: 600_000 }),
    await post("paid", "a", { sent: { ...named, key: 8 } }),
  ]).toEqual(Array(5).fill(401));
  expect([await post("refunded", "a"), await post("refunded", "a", { signed: PAID })]).toEqual([400, 400]);
  expect([await post("paid", "a"), await post("paid", "a"), await post("paid?tenant=acme", "b")]).toEqual([
    1, 0, 1,
  ]);
});

test("schedules and waits are listed to those who may read their runs, and only the operator saves a trigger", async () => {
  const { winch, as, admin } = await openServer({}, FILES);
  const [ann, stranger] = [
    await as("ann", { tenant: "acme", rights: ["edit"] }),
    await as("ann", { rights: ["edit", "oversee"] }),
  ];
  expect((await stranger("GET /v1/schedules")).body.schedules).toEqual([]);
  expect((await stranger("POST /v1/schedules/nap/pause")).status).toBe(404);
  expect((await ann("POST /v1/schedules/nap/pause")).body).toMatchObject({ paused: true, next_run_at: null });
  await ann("POST /v1/schedules/nap/resume");
  expect((await ann("GET /v1/schedules")).body.schedules).toMatchObject([{ workflow: "nap", paused: false }]);

  const owner = { user: "ann", tenant: "acme" };
  await winch.run("nap", {}, owner);
  await winch.call("pay", { to: "x" }, owner);
  await winch.run("order", { id: 1 }, owner);
  const first = (await ann("GET /v1/waits?limit=1")).body;
  const second = (await ann(`GET /v1/waits?before=${first.next_before}`)).body;
  expect([first, second]).toMatchObject([
    { runs: [{ request: "order" }] },
    { runs: [{ request: "nap" }], next_before: null },
  ]);
  expect((await stranger("GET /v1/waits")).body.runs).toEqual([]);

  const source = "workflow: mine\non_event: { event: go, role: hr }\nsteps: [{ sleep: 1s }]";
  expect((await stranger("POST /v1/workflows", { source })).text).toContain(
    "Only the server's administrator",
  );
  expect((await admin("POST /v1/workflows", { source })).status).toBe(200);
});

test("the webhook is signed, and sent again under the same id until it is accepted", async () => {
  const heard: { id: unknown; notice: unknown }[] = [];
  const server = createServer(async (request, response) => {
    const notice = new Webhook(secretOf("c")).verify(
      await text(request),
      request.headers as Record<string, string>,
    );
    response.writeHead(heard.push({ id: request.headers["webhook-id"], notice }) === 1 ? 503 : 204).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const warned = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warned.mockRestore());
  const clock = testClock();
  const webhookUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const winch = openInstance(
    { clock, webhookUrl, webhookSecret: secretOf("c") },
    workflowFile("nap", [{ sleep: "1h" }]),
  );
  const { run_id } = await winch.run("nap");
  await vi.waitFor(
    () => expect(warned).toHaveBeenCalledWith(expect.stringContaining("It answered 503.")),
    10_000,
  );
  for (const duration of ["1m", "1h", "1d"]) {
    clock.advance(duration);
    await winch.tick();
  }
  const waiting = { id: heard[0]?.id, notice: { type: "run.waiting", data: { run_id, status: "waiting" } } };
  expect(heard).toMatchObject([
    waiting,
    waiting,
    { notice: { type: "run.finished", data: { status: "success" } } },
  ]);
  expect(heard[2]?.id).not.toBe(waiting.id);
});
