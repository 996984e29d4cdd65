// Reads what starts a workflow by itself: a schedule, or an outside event.
import { isObject, type Json, type JsonObject } from "../base/json.ts";
import { TENANT_NAME, TENANT_RULE } from "../base/owner.ts";
import { didYouMean } from "../base/suggest.ts";
import { isZone } from "../base/zones.ts";
import { asWanted } from "../skill/spellings.ts";
import { cronFault } from "./times.ts";
import { AN_EVENT_NAME, isEventName } from "./wait-steps.ts";

/** Whose runs a trigger starts. Each falls back to the instance's setting. */
export interface RunsAs {
  user?: string;
  role?: string;
  tenant?: string;
}

export interface Triggers {
  schedule?: RunsAs & { cron: string; zone: string; input: JsonObject };
  on_event?: RunsAs & { event: string };
}

type Report = (at: string[], message: string) => void;

const RUNS_AS = ["user", "role", "tenant"] as const;

function runsAs(section: string, written: JsonObject, own: string[], report: Report): RunsAs {
  const allowed = [...own, ...RUNS_AS];
  for (const key of Object.keys(written).filter((each) => !allowed.includes(each)))
    report([section, key], `"${key}" doesn't belong in ${section}.${didYouMean(key, allowed)}`);
  const named: RunsAs = {};
  for (const key of RUNS_AS) {
    const value = written[key];
    if (typeof value === "string" && value.trim()) named[key] = value;
    else if (value !== undefined) report([section, key], `${key} must be a name, written as text.`);
  }
  if (named.tenant !== undefined && !TENANT_NAME.test(named.tenant))
    report([section, "tenant"], `A tenant's name is ${TENANT_RULE}.`);
  return named;
}

function readSchedule(raw: Json, schema: Json | undefined, report: Report): Triggers["schedule"] {
  const written = isObject(raw) ? raw : {};
  const { cron, zone, input = {} } = written;
  const fault = typeof cron === "string" ? cronFault(cron) : "there is none";
  if (fault)
    report(["schedule", "cron"], `schedule needs a cron expression such as "0 9 * * MON", and ${fault}.`);
  if (typeof zone !== "string" || !isZone(zone))
    report(["schedule", "zone"], "schedule needs a zone, an IANA time zone such as Asia/Shanghai.");
  if (!isObject(input)) report(["schedule", "input"], "input must be a mapping.");
  const owner = runsAs("schedule", written, ["cron", "zone", "input"], report);
  return {
    cron: String(cron),
    zone: String(zone),
    input: isObject(input) ? asWanted(input, schema) : {},
    ...owner,
  };
}

function readOnEvent(raw: Json, report: Report): Triggers["on_event"] {
  const written = isObject(raw) ? raw : { event: raw };
  if (!isEventName(written.event)) report(["on_event"], `on_event needs an event, ${AN_EVENT_NAME}.`);
  return { event: String(written.event), ...runsAs("on_event", written, ["event"], report) };
}

/** Why these triggers can't be those of a workflow in `owner`'s own folder, if they can't. */
export function otherTenantFault({ schedule, on_event }: Triggers, owner: string): string | undefined {
  const other = [schedule?.tenant, on_event?.tenant].find((tenant) => (tenant ?? owner) !== owner);
  return other && `A workflow in the folder of ${owner} can't start runs for ${other}.`;
}

export function readTriggers({ schedule, on_event, input_schema }: JsonObject, report: Report): Triggers {
  return {
    ...(schedule !== undefined && { schedule: readSchedule(schedule, input_schema, report) }),
    ...(on_event !== undefined && { on_event: readOnEvent(on_event, report) }),
  };
}
