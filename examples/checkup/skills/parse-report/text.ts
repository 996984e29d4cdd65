import { analyteOf } from "./analytes.ts";
import { headerOf } from "./columns.ts";
import { installed, unreadable } from "./errors.ts";
import { plain } from "./tokens.ts";
import type { Row } from "./types.ts";

const MAX_LINE = 10_000;

export function delimitedRow(place: string, texts: string[]): Row {
  return {
    place,
    delimited: true,
    cells: texts.map((text, index) => ({ text: plain(text), from: index, to: index + 1 })),
  };
}

export function lineOf({ cells }: Row): string {
  return cells
    .map(({ text }) => text)
    .filter(Boolean)
    .join(" ");
}

/** Chinese characters take two columns. */
function widthOf(text: string): number {
  return text.length + (text.match(/[\u2e80-\u9fff\uff01-\uff60]/g)?.length ?? 0);
}

function textRow(line: string, index: number): Row {
  const place = String(index + 1);
  if (/[|│].*[|│]/.test(line))
    return delimitedRow(
      place,
      line
        .replaceAll("**", "")
        .replace(/^\s*[|│]|[|│]\s*$/g, "")
        .split(/[|│]/),
    );
  if (line.includes("\t")) return delimitedRow(place, line.split("\t"));
  let [seen, from] = [0, 0];
  const cells = [...line.matchAll(/\S+(?:[ \u00a0]\S+)*/g)].map((match) => {
    from += widthOf(line.slice(seen, match.index));
    seen = match.index;
    return { text: plain(match[0]), from, to: from + widthOf(match[0]) };
  });
  return { place, cells, delimited: false };
}

function namesTests(cells: string[]): boolean {
  const known = cells
    .map((text) => analyteOf(text.replaceAll("_", " ").replace(/\(.*\/.*\)/, "")))
    .filter(Boolean);
  return new Set(known).size > 2 && !cells.some((text) => /^[\d.]+$/.test(text));
}

/** An export with one column for each test and one row for each visit. */
function turnedUpright(rows: Row[]): Row[] {
  const at = rows.findIndex(({ cells }) => namesTests(cells.map(({ text }) => text)));
  if (at < 0) return rows;
  const [names, ...visits] = rows.slice(at).filter(({ cells }) => cells.some(({ text }) => text));
  if (visits.length !== 1)
    throw unreadable(
      "表格每列一个指标，但数据不是恰好一行。请只保留要分析的那一行。",
      "The table has a column for each test, but not exactly one row of results. Keep only the row to analyze.",
    );
  const pairs = (names?.cells ?? []).map(({ text }, index) => [
    text.replaceAll("_", " "),
    visits[0]?.cells[index]?.text ?? "",
  ]);
  return [["Test", "Result"], ...pairs].map((pair) => delimitedRow(visits[0]?.place ?? "", pair));
}

async function csvRows(text: string, delimiter: string): Promise<Row[]> {
  const { parse } = await installed(import("csv-parse/sync"));
  const rows: Row[] = [];
  try {
    parse(text, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      relax_quotes: true,
      ltrim: true,
      on_record: (record: string[], { lines }) => {
        rows.push(delimitedRow(String(lines), record));
        return null;
      },
    });
  } catch (error) {
    const { message } = error as Error;
    throw unreadable(`CSV 格式有误：${message}`, `The CSV is malformed: ${message}`);
  }
  return turnedUpright(rows);
}

export async function textRows(text: string, isCsv: boolean): Promise<Row[]> {
  const lines = text.split(/\r\n|[\n\r\f]/);
  if (lines.some((line) => line.length > MAX_LINE))
    throw unreadable(`有一行超过 ${MAX_LINE} 个字符。`, `A line is longer than ${MAX_LINE} characters.`);
  const splitsHeader = (delimiter: string) =>
    lines.slice(0, 100).some((line) => {
      const cells = line.replaceAll('"', "").split(delimiter);
      return cells.length > 2 && (headerOf(delimitedRow("", cells))?.placed || namesTests(cells));
    });
  const count = (delimiter: string) => text.split(delimiter).length;
  const delimiters = isCsv ? [",", ";", "\t", "|"].sort((a, b) => count(b) - count(a)) : [",", ";"];
  const delimiter = delimiters.find(splitsHeader) ?? (isCsv ? delimiters[0] : undefined);
  return delimiter ? csvRows(text, delimiter) : lines.map(textRow);
}
