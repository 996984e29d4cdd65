// A table that is copied from a page or a PDF may come with each of its cells on a line of its own.
import { analyteOf } from "./analytes.ts";
import { type Header, headerOf, roleOf } from "./columns.ts";
import { lineOf } from "./text.ts";
import { isValue, tokenize } from "./tokens.ts";
import type { Row } from "./types.ts";

const MIN_COLUMNS = 3;
const MAX_COLUMNS = 12;

const isHeading = (row: Row) => Boolean(roleOf(lineOf(row))) && !tokenize(lineOf(row)).some(isValue);
const isName = (row: Row | undefined) => Boolean(row) && tokenize(lineOf(row as Row))[0]?.kind === "word";

function oneLine(rows: Row[]): Row {
  const text = rows.map(lineOf).join(" ");
  return { place: rows[0]?.place ?? "", delimited: false, cells: [{ text, from: 0, to: text.length }] };
}

/** Empty cells leave no line, so a row is told by its start and not by its length. */
function startsRow(cells: Row[], row: Row, next: Row | undefined, header: Header): boolean {
  if (cells.length >= MAX_COLUMNS) return true;
  const isNumbered = header.columns[0]?.role === "index";
  const texts = cells.map(lineOf).slice(Number(isNumbered));
  const hasValue = texts.some((text) => tokenize(text).some(isValue));
  if (isNumbered && hasValue && /^\d+$/.test(lineOf(row)) && isName(next)) return true;
  if (!isName(row) || texts.length === 0) return false;
  const analyte = analyteOf(lineOf(row));
  const names = header.columns.filter(({ role }) => role === "name" || role === "code").length;
  return hasValue || (texts.length >= names && Boolean(analyte) && analyte !== analyteOf(texts.join(" ")));
}

/** Makes one row of a stacked header, and of each test's cells under it. */
export function withStacksJoined(printed: Row[]): Row[] {
  const rows = printed.filter(lineOf);
  const groups: Row[][] = [];
  let header: Header | undefined;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as Row;
    let end = at;
    while (end - at < MAX_COLUMNS && rows[end]?.cells.length === 1 && isHeading(rows[end] as Row)) end++;
    const headings = rows.slice(at, end);
    const found = end - at >= MIN_COLUMNS ? headerOf(oneLine(headings)) : undefined;
    const cells = groups.at(-1);
    if (found) {
      [header, at] = [found, end - 1];
      groups.push(headings, []);
    } else if (header && cells && !startsRow(cells, row, rows[at + 1], header)) cells.push(row);
    else groups.push([row]);
  }
  return header ? groups.flatMap((group) => (group.length > 1 ? oneLine(group) : group)) : printed;
}
