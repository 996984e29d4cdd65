// What all hiding of secrets shares: the forms that a secret takes, and the walk over a value's texts.
import { isObject, type Json } from "./json.ts";

/** Fewer characters of Base64 than this would turn up by chance. */
const SHORTEST_BASE64_PART = 8;

/** A shorter value, such as `prod` or `80`, turns up by chance inside other words and numbers. */
const SHORTEST_MATCHED_ANYWHERE = 6;

/** Fewer bytes than this turn up by chance in any large binary file, which stars would damage. */
export const SHORTEST_IN_BINARY = 4;

/** Base64 works on three bytes at a time, so a secret inside a longer text reads in one of three ways. */
function base64Parts(bytes: Buffer): string[] {
  return [0, 1, 2]
    .map((lead) => {
      const encoded = Buffer.concat([Buffer.alloc(lead), bytes]).toString("base64");
      return encoded.slice(Math.ceil((lead * 4) / 3), Math.floor(((lead + bytes.length) * 4) / 3));
    })
    .filter(({ length }) => length >= SHORTEST_BASE64_PART);
}

const hex = (unit: string, digits: number): string => unit.charCodeAt(0).toString(16).padStart(digits, "0");

/** An error often quotes the URL, the form, the JSON body or the Basic header that held the secret. */
export function formsOfSecret(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inUrl = encodeURIComponent(secret.toWellFormed());
  const inForm = new URLSearchParams({ "": secret }).toString().slice(1);
  const base64 = [bytes.toString("base64").replace(/=+$/, ""), ...base64Parts(bytes)];
  const inJson = JSON.stringify(secret).slice(1, -1);
  // Python's `quote` escapes a few more signs but no slash, and its `json.dumps` escapes all but ASCII.
  const strictly = inUrl.replace(/[!'()*]/g, (sign) => `%${hex(sign, 2).toUpperCase()}`);
  const inPython = [
    strictly,
    strictly.replaceAll("%2F", "/"),
    strictly.replaceAll("%20", "+"),
    inJson.replace(/[^ -~]/g, (unit) => `\\u${hex(unit, 4)}`),
  ];
  return [...new Set([secret, inUrl, inForm, inJson, ...inPython, ...base64])];
}

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Finds any of the secrets, the longest first. A short one counts unless it is part of a word or number. */
export function secretPattern(secrets: string[]): RegExp {
  const kindOf = (character: string) => ["[A-Za-z]", "[0-9]"].find((kind) => character.match(kind));
  const sources = secrets
    .toSorted((a, b) => b.length - a.length)
    .map((secret) => {
      if (secret.length >= SHORTEST_MATCHED_ANYWHERE) return escapeRegExp(secret);
      const [first, last] = [kindOf(secret.charAt(0)), kindOf(secret.slice(-1))];
      // The letter of an escape such as \n is not part of the word after it.
      const before = first ? String.raw`(?<!(?<!\\)${first})` : "";
      return `${before}${escapeRegExp(secret)}${last ? `(?!${last})` : ""}`;
    });
  return new RegExp(sources.join("|"), "g");
}

/** Where each of the secrets starts and ends in a file's bytes. */
export function secretsInBytes(data: Buffer, secrets: string[]): [start: number, end: number][] {
  const shortest = data.includes(0) ? SHORTEST_IN_BINARY : 1;
  const places: [number, number][] = [];
  for (const secret of secrets.filter((each) => Buffer.byteLength(each) >= shortest)) {
    const pattern = secretPattern([secret]);
    for (let at = data.indexOf(secret); at >= 0; at = data.indexOf(secret, at + 1)) {
      const end = at + Buffer.byteLength(secret);
      // Its neighbours tell whether it is part of a word.
      if (data.toString("utf8", Math.max(0, at - 2), end + 1).search(pattern) >= 0) places.push([at, end]);
    }
  }
  return places;
}

/** A copy with `change` applied to every string and every object's keys, and `other` to the other leaves. */
export function mapTexts<Value>(
  value: Value,
  change: (text: string) => string,
  other = (leaf: Json): Json => leaf,
): Value {
  const visit = (item: Json): Json => {
    if (typeof item === "string") return change(item);
    if (Array.isArray(item)) return item.map(visit);
    if (!isObject(item)) return other(item);
    return Object.fromEntries(Object.entries(item).map(([key, each]) => [change(key), visit(each)]));
  };
  return visit(value as Json) as Value;
}
