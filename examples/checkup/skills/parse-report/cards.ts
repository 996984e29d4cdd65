// Patient portals print each test as a card: its name, then its range, value and flag on lines of their own.
import { lineOf } from "./text.ts";
import { isValue, tokenize } from "./tokens.ts";
import type { Row } from "./types.ts";

const RANGE =
  /^(?:(?:normal|standard|reference|ref\.?) (?:range|value|interval)s?|参考(?:范围|区间|值)|正常(?:范围|值))\s?:?\s?/i;
const VALUE = /^(?:(?:your |this )?(?:value|result)(?: is)?(?![a-z])|(?:检[测验查])?结果)\s?:?\s?/i;
const BUTTON =
  /^(?:(?:view|show|see) (?:trends?|history|graph|details)|查看(?:趋势|详情)|normal|in range|flag|正常|提示)$/i;
/** The day of the test, or an earlier result. */
const ASIDE =
  /^(?:(?:previous|prior|last) (?:value|result)|上次结果|(?:\w+ on )?[a-z]{3,9}\.? \d\d?, \d{4})/i;
const STANDINGS: Record<string, string> = {
  "above range": "High",
  "below range": "Low",
  "out of range": "Abnormal",
};
const MAX_LINES = 12;

const numbersIn = (text: string) => text.match(/\d*\.?\d+/g)?.map(Number) ?? [];

function cardAt(lines: string[], at: number): [line: string, next: number] | undefined {
  const name = lines[at] ?? "";
  if ([RANGE, VALUE, BUTTON, ASIDE].some((label) => label.test(name)) || !/^\p{L}|^\d+-/u.test(name))
    return undefined;
  if (!tokenize(name).some(({ kind }) => kind === "word")) return undefined;
  let values: string[] = [];
  let [range, marks, isLabelled, next] = ["", "", false, at + 1];
  for (; next < Math.min(lines.length, at + MAX_LINES); next++) {
    const line = lines[next] ?? "";
    if (RANGE.test(line)) {
      if (range) break;
      range = line.replace(RANGE, "") || (lines[++next] ?? "");
    } else if (!BUTTON.test(line) && !ASIDE.test(line)) {
      const text = STANDINGS[line.toLowerCase()] ?? line.replace(VALUE, "");
      const tokens = tokenize(text);
      if (tokens.some(({ kind }) => kind === "word")) break;
      if (/^\d[\d.]*(?![\d.]| ?[-~])/.test(values[0] ?? "") && !range && tokens[0]?.kind === "range")
        range = text;
      else if (tokens.some(isValue)) values.push(text);
      else marks += ` ${text}`;
      isLabelled ||= text !== line;
    }
  }
  // A gauge repeats the limits of the range around the value.
  const limits = numbersIn(range).join();
  const isBare = (text: string) => /^[\d. ]+$/.test(text);
  if (values.length > 1) {
    const gauge = [values.slice(0, -1), values.slice(1)].findIndex(
      (part) => part.every(isBare) && `${limits},`.startsWith(`${part.flatMap(numbersIn).join()},`),
    );
    if (gauge >= 0) values = gauge ? values.slice(0, 1) : values.slice(-1);
  }
  return values.length && (range || isLabelled)
    ? [`${name} ${values.join(" ")}${marks} ${range}`, next]
    : undefined;
}

/** A portal's table may put each name, and its own heading, on a line above the rest of the row. */
function withNamesJoined(rows: Row[]): Row[] {
  const joined: Row[] = [];
  let isStacked = false;
  for (const row of rows) {
    const above = joined.at(-1);
    const [name = "", first = ""] = [above && lineOf(above), row.cells[0]?.text];
    const isHeading = /^component$/i.test(name) && /^ref range/i.test(first);
    isStacked ||= isHeading;
    const tokens = isStacked ? tokenize(name) : [];
    const isRest = tokens.length > 0 && !tokens.some(isValue) && tokenize(first)[0]?.kind === "range";
    if (above && (isHeading || isRest))
      joined[joined.length - 1] = { ...row, cells: [...above.cells, ...row.cells] };
    else joined.push(row);
  }
  return joined;
}

/** Makes one row of each card, and leaves other rows as they are. */
export function withCardsJoined(printed: Row[]): Row[] {
  const rows = withNamesJoined(printed);
  const filled = rows.filter(lineOf);
  const lines = filled.map(lineOf);
  const replaced = new Map<Row, Row[]>();
  for (const [at, row] of filled.entries()) {
    const [text, next] = (!replaced.has(row) && cardAt(lines, at)) || [];
    if (!text) continue;
    for (const part of filled.slice(at + 1, next)) replaced.set(part, []);
    replaced.set(row, [{ place: row.place, delimited: false, cells: [{ text, from: 0, to: text.length }] }]);
  }
  return rows.flatMap((row) => replaced.get(row) ?? row);
}
