import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Access } from "../../adapters/remote-caller.ts";
import { InputError } from "../../base/errors.ts";
import { isSameOwner } from "../../base/owner.ts";
import { keyOf } from "../../plan/wait-steps.ts";
import type { Receipt, Schedule } from "../../schedules/api.ts";
import { findSchedule } from "../../schedules/schedules.ts";
import { jsonResponse, route } from "../route.ts";
import * as shape from "../shapes.ts";
import { signedSender } from "../signed-events.ts";

/** Senders of webhooks give up after about 15 seconds. */
const REPLY_WITHIN_MS = 10_000;
const PAGE = 200;
const MOST_PAGES = 10;

const time = z.number().int();
const ScheduleShape = shape.reply({
  workflow: z.string(),
  cron: z.string(),
  zone: z.string(),
  input: shape.object,
  user: z.string().optional(),
  role: z.string().optional(),
  tenant: z.string().optional(),
  paused: z.boolean(),
  next_run_at: time.nullable(),
  last_run: shape
    .reply({ run_id: z.string(), at: time, status: shape.status.nullable(), error: z.string().optional() })
    .nullable(),
});
const Sent = shape.reply({ event_id: z.string(), duplicate: z.boolean(), runs: z.array(shape.Accepted) });

/** A schedule is seen by whoever may read its runs. */
async function schedulesFor({ winch, scope }: Access): Promise<Schedule[]> {
  return (await winch.schedules()).filter((each) => isSameOwner(each, { ...each, ...scope }));
}

function pausingRoute(verb: "pause" | "resume", summary: string) {
  return route({
    at: `POST /v1/schedules/:workflow/${verb}`,
    name: `${verb}Schedule`,
    summary,
    right: "edit",
    query: z.strictObject({
      tenant: shape.label.optional().describe("Whose, where several tenants have a workflow of that name"),
    }),
    replies: { 200: ScheduleShape },
    async handle({ access, param, query }) {
      const { workflow, tenant = "" } = findSchedule(
        await schedulesFor(access),
        param("workflow"),
        query.tenant,
      );
      return access.winch[`${verb}Schedule`](workflow, { tenant });
    },
  });
}

export const scheduleRoutes = [
  route({
    at: "GET /v1/schedules",
    name: "listSchedules",
    summary: "The schedules whose runs you may read, with their last and next runs",
    replies: { 200: shape.reply({ schedules: z.array(ScheduleShape) }) },
    handle: async ({ access }) => ({ schedules: await schedulesFor(access) }),
  }),
  pausingRoute("pause", "Start no more runs of a schedule"),
  pausingRoute("resume", "Go on with a paused schedule, from its next time"),
  route({
    at: "GET /v1/waits",
    name: "listWaits",
    summary: "List the runs that wait for a timer or an event, newest first",
    query: z.strictObject({
      reason: shape.Wait.shape.reason.optional().describe("By default timer and event"),
      before: z.string().optional().describe("The next_before of the previous page, which may be short"),
      limit: shape.limit,
    }),
    replies: { 200: shape.reply({ runs: z.array(shape.RunSummary), next_before: z.string().nullable() }) },
    async handle({ access, query }) {
      const wanted: string[] = query.reason ? [query.reason] : ["timer", "event"];
      const runs = [];
      let { before } = query;
      for (let pages = 0; pages < MOST_PAGES; pages++) {
        const page = await access.runs({ status: "waiting", before, limit: PAGE });
        for (const run of page) {
          if (runs.length === query.limit) return { runs, next_before: before };
          if (run.waiting?.some(({ reason }) => wanted.includes(reason))) runs.push(run);
          before = run.run_id;
        }
        if (page.length < PAGE) return { runs, next_before: null };
      }
      return { runs, next_before: before };
    },
  }),
  route({
    at: "POST /v1/events/:name",
    name: "sendEvent",
    summary: "Deliver an event to your tenant's runs, with a token or a Standard Webhooks signature",
    right: "send",
    authenticate: (request, shared, param) => signedSender(request, shared, param("name")),
    headers: {
      "Idempotency-Key":
        "A second delivery with the same key is ignored for 7 days, or refused if it differs",
      "webhook-id": "A signed event's idempotency key",
      "webhook-timestamp": "When it was signed, in seconds since the epoch",
      "webhook-signature": "In place of a token",
    },
    query: z.strictObject({ tenant: shape.label.optional().describe("Whose secret signed the event") }),
    body: z.strictObject({
      key: shape.json.optional().describe("Which waiting runs it is for: text or a number"),
      data: shape.json.optional(),
      type: z.string().optional().describe("The event's name. A signed event must have it"),
      timestamp: shape.json.optional(),
    }),
    replies: { 200: Sent, 202: Sent },
    async handle({ access, param, query, body, request: { headers }, shared }) {
      const { tenant } = access.caller;
      if ((query.tenant ?? tenant) !== tenant) access.requireOperator();
      // A signature doesn't cover the URL, so only the body can bind a signed event to its name.
      const type = body.type ?? (headers.has("webhook-signature") ? undefined : param("name"));
      if (type !== param("name")) {
        const wanted = `"type": ${JSON.stringify(param("name"))}`;
        throw new InputError("INPUT_INVALID", `The body must have the event's name, as ${wanted}.`);
      }
      let receipt: Receipt | undefined;
      const sending = access.winch.send(param("name"), {
        // A key that is neither text nor a number is refused there.
        key: body.key === undefined ? undefined : (keyOf(body.key) ?? ""),
        data: body.data,
        tenant: query.tenant ?? tenant,
        idempotencyKey: headers.get("webhook-id") || headers.get("idempotency-key") || undefined,
        onStored(stored) {
          receipt = stored;
        },
      });
      // Once the event is stored, its runs go on whatever becomes of this request.
      const delivered = sending.catch((error) => (receipt ? shared.onError(error) : Promise.reject(error)));
      const early = await Promise.race([delivered, sleep(REPLY_WITHIN_MS, undefined, { ref: false })]);
      const sent = early ?? (receipt ? undefined : await delivered);
      if (!sent) return jsonResponse(JSON.stringify({ ...receipt, runs: [] }), 202);
      // The right to send is no right to read runs.
      return { ...sent, runs: sent.runs.map(({ run_id, status }) => ({ run_id, status })) };
    },
  }),
];
