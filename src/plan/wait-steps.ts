// What plans know about the steps that wait for a timer or an outside event.
import { messageOf } from "../base/errors.ts";
import { isObject, type Json, type JsonObject } from "../base/json.ts";
import { isNumeric } from "../base/numbers.ts";
import { checkSchema } from "../base/schema.ts";
import { didYouMean } from "../base/suggest.ts";
import { schemaAsMeant, withSpellings } from "../skill/spellings.ts";
import { referencesIn } from "./references.ts";
import { A_DURATION, A_TIME, durationOf, timeOf } from "./times.ts";
import type { EventStep, WaitStep } from "./types.ts";

export const WAIT_FOR_KEYS = ["event", "key", "timeout", "schema"];
export const AN_EVENT_NAME = "a name of up to 128 letters, digits and _ . : -";
export const A_KEY = "text of 1 to 1,000 characters, or a number";

export function isEventName(name: Json | undefined): name is string {
  return typeof name === "string" && /^[\p{L}\p{N}_][\p{L}\p{N}_.:-]{0,127}$/u.test(name);
}

/** Keys are compared as text, so the order 17 and the order "17" are one. */
export function keyOf(value: Json | undefined): string | undefined {
  const key = typeof value === "string" || isNumeric(value) ? String(value) : "";
  return key.length > 0 && key.length <= 1000 ? key : undefined;
}

/** The values of a step in which placeholders may stand. */
export function waitValues(step: WaitStep): JsonObject {
  if ("sleep" in step) return { sleep: step.sleep };
  if ("until" in step)
    return { until: step.until, ...(step.before !== undefined && { before: step.before }) };
  const { key, timeout } = step.wait_for;
  return { ...(key !== undefined && { key }), ...(timeout !== undefined && { timeout }) };
}

/** What one of `waitValues` should have been, if it is something else. */
export function expectedOf(name: string, value: Json): string | undefined {
  if (name === "key") return keyOf(value) === undefined ? A_KEY : undefined;
  if (name === "until") return timeOf(value, "UTC") === undefined ? A_TIME : undefined;
  return durationOf(value) === undefined ? A_DURATION : undefined;
}

export function checkWaitValues(step: WaitStep, report: (message: string) => void): void {
  for (const [name, value] of Object.entries(waitValues(step))) {
    const isFilledLater = typeof value === "string" && referencesIn(value).length > 0;
    const expected = isFilledLater ? undefined : expectedOf(name, value);
    if (expected) report(`${name} must be ${expected}.`);
  }
}

/** Reads `wait_for`, which may be just the event's name. */
export function readWaitFor(raw: Json, report: (message: string) => void): EventStep["wait_for"] {
  const written = isObject(raw) ? raw : { event: raw };
  for (const key of Object.keys(written).filter((each) => !WAIT_FOR_KEYS.includes(each)))
    report(`"${key}" doesn't belong in wait_for.${didYouMean(key, WAIT_FOR_KEYS)}`);
  const { event, timeout } = written;
  const { key } = withSpellings(written);
  const schema = isObject(written.schema) ? schemaAsMeant(written.schema) : written.schema;
  if (!isEventName(event)) report(`wait_for needs an event, ${AN_EVENT_NAME}.`);
  try {
    if (isObject(schema)) checkSchema(schema);
    else if (schema !== undefined) report("schema must be a JSON Schema.");
  } catch (error) {
    report(`schema: ${messageOf(error)}`);
  }
  return { event: String(event), key, timeout, schema: isObject(schema) ? schema : undefined };
}
