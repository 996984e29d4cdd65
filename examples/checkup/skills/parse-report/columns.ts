import { AGO, DAY, latestOf } from "./dates.ts";
import { isValue, tokenize } from "./tokens.ts";
import type { Cell, Row } from "./types.ts";

/** The first that matches a header cell wins. */
const ROLES = {
  previous: /previous|prior|\bprev\b|\blast\b|histor|baseline|上次|前次|上年|去年|既往|历史|往年/i,
  date: /^(?!.*(birth|出生)).*(date|time|collected|日期|时间)/i,
  other: /date|method|comment|note|\blab\b|patient|loinc|日期|方法|仪器|备注|意义|姓名/i,
  low: /^(ref\w* |normal |range )?(low(er)?|min(imum)?)( limit)?$|下限/i,
  high: /^(ref\w* |normal |range )?(high|upper|max(imum)?)( limit)?$|上限/i,
  outside: /^out of range$/i,
  inside: /^in range$/i,
  range: /range|\bref\b|\brng\b|reference|interval|normal values?|^normal$|limits|参考|正常值|范围/i,
  flag: /^(result )?flags?$|status|abnormal|interpretation|^h\/l$|提示|标志|标记|状态|异常|判断/i,
  unit: /\bunits?\b|uom|单位/i,
  section: /panel|section|category|specimen|sample|类别|分类|标本|组合/i,
  code: /abbr|code|缩写|简称|代号|代码|英文/i,
  index: /^(no\.?|#|id|s\.? ?no\.?|序号?|编号)$/i,
  result: /result|value|current|observed|reading|结果|测定值|检测值|测量值|数值|本次/i,
  name: /test|analyte|item|component|parameter|investigation|marker|indicator|name|description|项目|名称|指标/i,
};

export type Role = keyof typeof ROLES;
export type Fields = Partial<Record<Role, string>>;

interface Column extends Cell {
  role: Role;
  panel: number;
}

export interface Header {
  columns: Column[];
  panels: number;
  /** Whether the columns have places that cells can be matched to. */
  placed: boolean;
}

const DATE = new RegExp(
  String.raw`^(?:${AGO}|(?:${DAY})(?: \d\d?:?\d\d(?: ?[AP]M)?)?|(?:19|20)\d\d(?:[-/.年]\d\d?)?[年月]?)$`,
);
const IS_DAY = new RegExp(`^(?:${DAY})$`);

export function roleOf(text: string): Role | undefined {
  const words = text.replace(/([a-z])([A-Z])/g, "$1 $2").replaceAll("_", " ");
  if (DATE.test(words)) return "previous";
  if (words.length > 40) return undefined;
  return (Object.keys(ROLES) as Role[]).find((role) => ROLES[role].test(words));
}

function columnsOf(cells: Cell[]): Column[] | undefined {
  const columns = cells.map((cell) => ({ ...cell, role: roleOf(cell.text) ?? "other", panel: 0 }));
  const withRole = (role: Role) => columns.filter((column) => column.role === role);
  if (columns.some(({ text, role }) => role === "other" && /^[<>]?[\d.]+$/.test(text))) return undefined;
  if (!withRole("name").length && columns[0]?.text === "" && withRole("range").length)
    columns[0].role = "name";

  const dated = columns.filter(({ text }) => DATE.test(text));
  const day = withRole("result").length ? undefined : latestOf(dated.map(({ text }) => text));
  const latest = dated.find(({ text }) => text === day);
  if (latest) latest.role = "result";
  const [names, results] = [withRole("name"), withRole("result")];
  if (!names.length || !(results.length || dated.length || withRole("inside").length)) return undefined;

  if (names.length > 1 && names.length === results.length) {
    const lead = columns.findIndex((column) => column.role === "name");
    for (const name of names.slice(1))
      for (const column of columns.slice(columns.indexOf(name) - lead)) column.panel++;
    return columns;
  }
  for (const extra of names.slice(1)) extra.role = "code";
  // Each result may be printed again in other units, with a range of its own.
  if (results.length === withRole("range").length)
    for (const role of ["result", "range", "unit"] as const)
      for (const repeat of results.length > 1 ? withRole(role).slice(1) : []) repeat.role = "other";
  return columns;
}

/** Parts a row's number from the name that follows it after a single space, in a header or under it. */
function withNumbersApart({ cells, delimited }: Row, number: RegExp): Cell[] {
  return cells.flatMap((cell) => {
    const found = delimited ? undefined : number.exec(cell.text)?.[0];
    if (!found) return cell;
    const edge = cell.from + found.length;
    return [
      { ...cell, text: found.trim(), to: edge - 1 },
      { ...cell, text: cell.text.slice(found.length), from: edge },
    ];
  });
}

export function headerOf(row: Row): Header | undefined {
  const cells = withNumbersApart(row, /^(?:no\.?|#|序号?) (?=\S+$)/i);
  let columns = row.cells.length > 1 ? columnsOf(cells) : undefined;
  const placed = Boolean(columns);
  if (!columns) {
    // Text copied out of a PDF has one space between columns.
    const text = row.cells
      .map((cell) => cell.text)
      .join(" ")
      .replace(/ & units/i, "");
    const phrases =
      text.match(
        /\d+ \w+ ago|[\d/]{6,} \d\d?:?\d\d\b(?!\/)(?: ?[AP]M)?|(?:(?:previous|prior|last|current|reference|ref\.?|normal|test(?= name)|in|out of) )?\S+(?: and \S+)?/gi,
      ) ?? [];
    if (phrases.length < 3 || phrases.filter(roleOf).length < phrases.length * 0.75) return undefined;
    columns = columnsOf(phrases.map((phrase) => ({ text: phrase, from: 0, to: 0 })));
  }
  return columns && { columns, placed, panels: (columns.at(-1)?.panel ?? 0) + 1 };
}

function nearest(cell: Cell, columns: Column[]): Column | undefined {
  const overlap = (column: Column) => Math.min(cell.to, column.to) - Math.max(cell.from, column.from);
  return columns.reduce((best, column) => (overlap(column) > overlap(best) ? column : best));
}

/** Whether each field looks like what its column should hold. Misaligned text doesn't. */
function fits(fields: Fields): boolean {
  const kinds = (role: Role) =>
    tokenize(fields[role] ?? "")
      .filter(isValue)
      .map(({ kind }) => kind);
  if (/^[\d.,]+$/.test(fields.name ?? "") || kinds("unit").some((kind) => kind !== "quality")) return false;
  if (kinds("flag").some((kind) => kind !== "quality")) return false;
  if (kinds("result").length) return !kinds("name").includes("range");
  return (
    !kinds("name").length &&
    !kinds("code").length &&
    !kinds("index").includes("range") &&
    !kinds("other").length
  );
}

/** One set of fields for each panel, or nothing when the row doesn't line up with the header. */
export function byColumns(row: Row, { columns, panels, placed }: Header): Fields[] | undefined {
  if (!placed) return undefined;
  // With no column of its own, a flag stands a little after its result.
  const isLooseFlag = ({ text }: Cell) =>
    !row.delimited &&
    !columns.some(({ role }) => role === "flag") &&
    tokenize(text).length > 0 &&
    tokenize(text).every(({ kind }) => kind === "flag");
  // So does the date of an earlier result.
  const isLooseDate = ({ text }: Cell) =>
    !row.delimited && IS_DAY.test(text) && columns.some((column) => /\b(and|&) date/i.test(column.text));
  const cells: Cell[] = [];
  const isNumbered = columns.some(({ role }) => role === "index");
  for (const cell of isNumbered ? withNumbersApart(row, /^\d{1,3} (?=[*★]?\p{sc=Han}{3})/u) : row.cells) {
    const last = cells.at(-1);
    if (last && (isLooseFlag(cell) || isLooseDate(cell)) && /\d/.test(last.text))
      last.text += ` ${cell.text}`;
    else cells.push({ ...cell });
  }
  const inOrder = row.delimited || cells.length === columns.length;
  const all: Fields[] = Array.from({ length: panels }, () => ({}));
  const lacksRanges = !columns.some(({ role }) => ["range", "low", "high"].includes(role));
  const taken = new Set<Column>();
  for (const [index, cell] of cells.entries()) {
    if (!cell.text) continue;
    const column = inOrder ? columns[index] : nearest(cell, columns);
    const fields = column && all[column.panel];
    if (!fields) return undefined;
    if (taken.has(column) && column.role !== "range" && tokenize(cell.text).some(isValue)) return undefined;
    taken.add(column);
    let role = column.role === "inside" || column.role === "outside" ? "result" : column.role;
    // The ranges may stand under a heading that isn't known.
    if (lacksRanges && !roleOf(column.text) && tokenize(cell.text)[0]?.kind === "range") role = "range";
    fields[role] = fields[role] ? `${fields[role]} ${cell.text}` : cell.text;
    // "Result (mg/dL)"
    if (role === "result" && !columns.some((other) => other.role === "unit"))
      fields.unit = tokenize(column.text).find(({ kind }) => kind === "unit")?.text;
  }
  const whole = row.delimited && row.cells.length === columns.length;
  return all.every(
    (fields) =>
      fits(whole ? { ...fields, other: "" } : fields) ||
      (whole && fields.name && /^[\d.]+$/.test(fields.result ?? "")),
  )
    ? all
    : undefined;
}
