import { isContainer, isObject, type Json, type JsonObject, stringifyJson } from "../base/json.ts";
import { isLong } from "../base/numbers.ts";
import { didYouMean } from "../base/suggest.ts";
import type { Problem } from "./manifest.ts";
import { withSpellings } from "./spellings.ts";

export type FieldPath = readonly string[];
export type Report = (at: FieldPath, severity: Problem["severity"], message: string, fix: string) => void;

/** Reads typed values from one mapping. A value of the wrong type is reported and read as absent. */
export class FieldReader {
  private readonly values: JsonObject;
  private readonly report: Report;
  private readonly at: FieldPath;

  constructor(values: JsonObject, report: Report, at: FieldPath = []) {
    this.values = withSpellings(values);
    this.report = report;
    this.at = at;
  }

  /** The same fields with errors turned into warnings, for those that a skill is safe to run without. */
  get lenient(): FieldReader {
    const warn: Report = (at, _severity, message, fix) => this.report(at, "warning", message, fix);
    return new FieldReader(this.values, warn, this.at);
  }

  raw(key: string): Json | undefined {
    return this.values[key] ?? undefined;
  }

  has(key: string): boolean {
    return this.values[key] !== undefined;
  }

  error(key: string, clause: string, fix: string): undefined {
    this.say(key, "error", clause, fix);
  }

  warn(key: string, clause: string, fix: string): undefined {
    this.say(key, "warning", clause, fix);
  }

  text(key: string): string | undefined {
    const value = this.raw(key);
    if (isContainer(value)) return this.error(key, "must be text", "Put the value in quotes.");
    return value === undefined ? undefined : String(value).trim() || undefined;
  }

  required(key: string): string | undefined {
    const text = this.text(key);
    if (text !== undefined || isContainer(this.raw(key))) return text;
    return this.error(key, "is missing", `Add a line "${key}: …".`);
  }

  /** A list of names, which may also be typed on one line with commas. */
  names(key: string): string[] | undefined {
    const value = this.raw(key);
    if (typeof value !== "string") return this.list(key);
    return value
      .split(/[,，、]/)
      .map((name) => name.trim())
      .filter(Boolean);
  }

  /** A list of texts; one text is a list of one. */
  list(key: string): string[] | undefined {
    const value = this.raw(key);
    if (value === undefined) return undefined;
    const items = (Array.isArray(value) ? withSpellings(value) : [value]).filter((item) => item !== null);
    const texts = items.filter((item) => !isContainer(item));
    if (texts.length < items.length) {
      this.error(key, "must be a list of texts", "Write it as [a, b], and quote items that hold a colon.");
    }
    return texts.map((item) => String(item).trim()).filter(Boolean);
  }

  flag(key: string): boolean | undefined {
    const value = this.raw(key);
    if (value === undefined) return undefined;
    if (/^(true|yes|on)$/i.test(String(value))) return true;
    if (/^(false|no|off)$/i.test(String(value))) return false;
    return this.error(key, `can't be ${stringifyJson(value)}`, "Write true or false.");
  }

  number(key: string, range: { min: number; max: number; whole?: boolean }): number | undefined {
    const value = this.raw(key);
    if (value === undefined) return undefined;
    const number = isLong(value) || (typeof value === "string" && value.trim()) ? Number(value) : value;
    const { min, max, whole } = range;
    if (typeof number === "number" && number >= min && number <= max) {
      if (!whole || Number.isInteger(number)) return number;
    }
    const fix = `Write a ${whole ? "whole " : ""}number from ${min} to ${max}.`;
    return this.error(key, `can't be ${stringifyJson(value)}`, fix);
  }

  choice<const T extends string>(key: string, choices: readonly T[]): T | undefined {
    const value = this.raw(key);
    if (value === undefined) return undefined;
    const chosen = choices.find((choice) => choice === String(value).trim().toLowerCase());
    return chosen ?? this.error(key, `can't be ${stringifyJson(value)}`, `Use ${choices.join(" or ")}.`);
  }

  mapping(key: string): JsonObject | undefined {
    const value = this.raw(key);
    if (value === undefined || isObject(value)) return value;
    return this.error(key, "must be a mapping", 'Write indented "key: value" lines under it.');
  }

  /** A mapping of texts, such as headers. */
  texts(key: string): Record<string, string> | undefined {
    const mapping = this.mapping(key);
    if (!mapping) return undefined;
    const inner = this.within(key, mapping);
    return Object.fromEntries(Object.keys(mapping).map((name) => [name, inner.text(name) ?? ""]));
  }

  /** The fields under `key`; none if it is absent. */
  section(key: string, known: readonly string[], unknown: Problem["severity"] = "warning"): FieldReader {
    return this.within(key, this.mapping(key) ?? {}).allow(known, unknown);
  }

  within(key: string, values: JsonObject): FieldReader {
    return new FieldReader(values, this.report, [...this.at, key]);
  }

  allow(known: readonly string[], unknown: Problem["severity"] = "warning"): this {
    for (const key of Object.keys(this.values)) {
      if (known.includes(key)) continue;
      const elsewhere = this.at.length ? `Use ${known.join(", ")}.` : "Remove it, or move it under metadata.";
      this.say(key, unknown, "is not a known field", didYouMean(key, known).trim() || elsewhere);
    }
    return this;
  }

  private say(key: string, severity: Problem["severity"], clause: string, fix: string): void {
    const at = [...this.at, key];
    this.report(at, severity, `"${at.join(".")}" ${clause}.`, fix);
  }
}
