import {
  CORE_SCHEMA,
  constructFromEvents,
  dump,
  EVENT_ID,
  type Event,
  floatCoreTag,
  intCoreTag,
  mergeTag,
  NOT_RESOLVED,
  parseEvents,
  SCALAR_STYLE,
  type ScalarTagDefinition,
  YAMLException,
} from "js-yaml";
import { isNotFinite } from "../base/arithmetic.ts";
import { messageOf } from "../base/errors.ts";
import { isContainer, isObject, type Json, type JsonObject } from "../base/json.ts";
import { isLong } from "../base/numbers.ts";
import { longNumberIn } from "../base/yaml-numbers.ts";
import type { FieldPath } from "./field-reader.ts";
import type { Problem } from "./manifest.ts";
import { Unreadable } from "./source-files.ts";
import { marked, unmarked } from "./spellings.ts";

const MAX_DEPTH = 100;
const MAX_ALIASES = 1000;
const MAX_EXPANDED_SIZE = 8_000_000;
const MAX_FIELDS = 1000;
const MAX_REPAIRS = 8;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const TOO_EXPANDED = "Its aliases expand past the limit of 8 MB.";

/** A prose field typed with no quotes, with the indented lines that continue it. */
const PROSE_FIELD =
  /^(name|title|description|compatibility|argument-hint|when_to_use):[ \t]+([^\s|>].*(?:\n[ \t]+\S.*)*)/gm;

export interface YamlDocument {
  path: string;
  /** Line 1 of the text is line 1 of the file. */
  text: string;
  values: JsonObject;
  warnings: Problem[];
}

function exact(tag: ScalarTagDefinition): ScalarTagDefinition {
  return {
    ...tag,
    resolve(scalar, ...rest) {
      const double = tag.resolve(scalar, ...rest);
      if (double === NOT_RESOLVED) return double;
      const number = longNumberIn(scalar) ?? (double as number);
      return isNotFinite(number) ? number : marked(number, scalar);
    },
    identify: (value) =>
      isLong(value)
        ? tag === (/^-?\d+$/.test(String(value)) ? intCoreTag : floatCoreTag)
        : tag.identify(value),
    represent: (value) => (isLong(value) ? String(value) : tag.represent(value)),
  };
}

const SCHEMA = CORE_SCHEMA.withTags(mergeTag, exact(intCoreTag), exact(floatCoreTag));

export const eventsOf = (text: string): Event[] => parseEvents(text, { maxDepth: MAX_DEPTH });

function parse(source: string, events = eventsOf(source)): Json {
  for (const event of events) {
    if (event.type !== EVENT_ID.SCALAR || event.style !== SCALAR_STYLE.PLAIN) continue;
    const scalar = source.slice(event.valueStart, event.valueEnd);
    if (!NOT_FINITE.test(scalar) || source.slice(event.tagStart, event.tagEnd) === "!!str") continue;
    const reason = `JSON has no number ${scalar}. Write a finite one, or put it in quotes if it is text`;
    YAMLException.throwAt(source, event.valueStart, reason);
  }
  const documents = constructFromEvents(events, { source, schema: SCHEMA, maxAliases: MAX_ALIASES });
  if (documents.length > 1)
    throw new YAMLException("expected a single document in the stream, but found more");
  return (documents[0] ?? {}) as Json;
}

export function stringifyYaml(value: unknown): string {
  return dump(value, {
    schema: SCHEMA,
    lineWidth: -1,
    noRefs: true,
    skipInvalid: true,
    quoteStyle: "double",
  });
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** The line of the deepest part of `at` that can be found. It only points a person to the place. */
export function lineOf(text: string, at: FieldPath): number | undefined {
  let offset: number | undefined;
  for (const [depth, key] of at.entries()) {
    const from = offset ?? 0;
    const rest = text.slice(from);
    const literal = key.replace(/[^\w]/g, "\\$&");
    const keyAt = rest.search(new RegExp(`${depth ? "(?<![\\w-])" : "^"}["']?${literal}["']? *:`, "m"));
    const found = depth > 0 && /^\d+$/.test(key) ? itemOffset(rest, Number(key)) : keyAt;
    if (found < 0) break;
    offset = from + found;
  }
  return offset === undefined ? undefined : lineAt(text, offset);
}

function itemOffset(text: string, position: number): number {
  const items = [...text.matchAll(/^ *- /gm)];
  return items.filter((item) => item[0] === items[0]?.[0])[position]?.index ?? -1;
}

/** A few aliases can stand for a value that is endless, or too large to print. */
function fitsExpanded(root: unknown): boolean {
  let size = 0;
  const fits = (value: unknown, depth: number): boolean => {
    size += typeof value === "string" ? value.length + 8 : 8;
    if (size > MAX_EXPANDED_SIZE || depth > MAX_DEPTH) return false;
    if (!isContainer(value)) return true;
    return Object.entries(value).every(([key, item]) => fits(key, depth) && fits(item, depth + 1));
  };
  return fits(root, 0);
}

/** Reads any YAML within the limits on nesting and aliases. A syntax error has a `mark`. */
export function loadBounded(text: string, events?: Event[], restore?: (text: string) => string): Json {
  const value = parse(text, events);
  if (text.includes("&") && !fitsExpanded(value)) throw new Error(TOO_EXPANDED);
  return unmarked(value, restore);
}

function parses(text: string): boolean {
  try {
    parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Quotes prose that YAML rejects, such as `description: Set up: hooks`, keeping every line's number. */
function quoteProse(text: string, path: string, warnings: Problem[]): string {
  return text.replace(PROSE_FIELD, (field: string, key: string, value: string, offset: number) => {
    const leftOpen = /^(\[[^\]]*|\{[^}]*|"[^"]*|'[^']*)$/.test(value);
    const swallowsField = /\n[ \t]+(description|roles|status|permissions|approval):/.test(value);
    if (leftOpen || swallowsField || warnings.length >= MAX_REPAIRS || parses(field)) return field;
    warnings.push({
      path,
      line: lineAt(text, offset),
      severity: "warning",
      message: `"${key}" is not valid YAML, and was read as plain text.`,
      fix: "Put the value in quotes, so that other tools read it too.",
    });
    return `${key}: '${value.trimEnd().replaceAll("'", "''")}'`;
  });
}

function parseOrRepair(text: string, path: string, warnings: Problem[]): Json {
  try {
    return parse(text);
  } catch {
    try {
      return parse(quoteProse(text, path, warnings));
    } catch (error) {
      const { reason = messageOf(error), mark } = error as YAMLException;
      const line = mark && Math.min(mark.line + 1, text.trimEnd().split("\n").length);
      const fix = "Close brackets and quotes, indent with spaces, and quote values that hold a colon.";
      throw new Unreadable({ path, line }, `The syntax is invalid: ${reason}.`, fix);
    }
  }
}

/** Reads a mapping from YAML or JSON. */
export function parseYaml(text: string, path: string): YamlDocument {
  const warnings: Problem[] = [];
  const parsed = parseOrRepair(text, path, warnings);
  if (text.includes("&") && !fitsExpanded(parsed))
    throw new Unreadable({ path }, TOO_EXPANDED, "Use fewer nested aliases.");
  const values = unmarked(parsed);
  if (!isObject(values)) {
    throw new Unreadable({ path, line: 1 }, "It holds no fields.", 'Write "key: value" lines.');
  }
  if (Object.keys(values).length > MAX_FIELDS) {
    throw new Unreadable({ path }, `It has over ${MAX_FIELDS} fields.`, "Move data to a file of its own.");
  }
  const cut = /^description: +([^\s"'|>#][^\n]*?) #\S/m.exec(text);
  if (cut && values.description === cut[1]) {
    const message = 'The description ends at " #", which starts a comment.';
    const line = lineAt(text, cut.index);
    warnings.push({ path, line, severity: "warning", message, fix: "Put the value in quotes." });
  }
  return { path, text, values, warnings };
}
