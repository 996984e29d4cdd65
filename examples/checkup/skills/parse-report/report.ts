import { analyteOf } from "./analytes.ts";
import { withCardsJoined } from "./cards.ts";
import { entriesOf } from "./entries.ts";
import { ReportError } from "./errors.ts";
import { flaggedCritical, interpret, type Reading } from "./indicators.ts";
import { isCritical } from "./limits.ts";
import { numberReader } from "./numbers.ts";
import { passedOver } from "./passed-over.ts";
import { namesTier } from "./ranges.ts";
import { REASONS } from "./render.ts";
import { withStacksJoined } from "./stacks.ts";
import { lineOf } from "./text.ts";
import { POSITIVE, tokenize, WITHHELD } from "./tokens.ts";
import type { Entry, Indicator, Report, Row, Unread } from "./types.ts";
import { withoutEarlier } from "./visits.ts";
import { Vitals } from "./vitals.ts";

const PAPERWORK =
  /\b(page|date|DOB|phone|tel|fax|ID|MRN|NPI|no|number|accession|specimen|account|room|suite|address|patient|name|doctor|physician|collected|received|reported|printed|status|note|comments?|fasting(?=$|:))\b|^(of|第|共)$|[页号]|第\d|日期|时间|电话|地址|姓名|医[生师]|[检审][验核]者|科室|状态|诊断/i;
const FED =
  /\bfasting(?: status)?\s?[:?]\s?(?:no?\b|non)|\b(?:patient|status:?|specimen:?|was) (?:not |non-?)fasting|^(?:not |non-?)fasting$|空腹(?:状态)?\s?:\s?否|非空腹(?!血糖|葡萄糖|者|时)|(?:状态|标本|采血)\s?:\s?餐后|采[血样]时间[\d\s:/.-]+餐后/i;
/** Labs leave this ratio out when both of its tests are in range. */
const IS_DERIVED = /^(?:BUN|urea)\s?\/\s?creat/i;
const CALLED =
  /(?<!no |non-?)\b(?:critical|panic)\b(?:(?!\b(?:are|is|be|not)\b).){0,40}\b(?:called|phoned|reported) to\b|(?<!无)危急值.{0,10}已(?:电话)?(?:通知|报告|告知)/i;

const IS_NOTABLE = new RegExp(`^(?:${POSITIVE}|${WITHHELD})`, "iu");

/** Titles, notes and page furniture aren't results, so they aren't reported as unread either. */
function couldBeTest(entry: Entry): boolean {
  const { name, result, unit, range, flag, specimen, problem, inProse, inTable } = entry;
  if (inProse && !(result && (name || range)) && !(problem && analyteOf(name))) return false;
  if (analyteOf(name)) return Boolean(result || unit || range || problem);
  // A legend, such as "Prediabetes: 5.7-6.4".
  if (!(name && result) && namesTier(`${name} ${result} ${range}`)) return false;
  // An id such as 336-944-1022 looks like a result and a range.
  if (PAPERWORK.test(name) && !unit && !inTable) return false;
  if (/\d/.test(range) && result) return true;
  if (PAPERWORK.test(name) || (inProse && !unit)) return false;
  return (
    /[\d+]/.test(result + range) ||
    IS_NOTABLE.test(result) ||
    Boolean(result && (range || unit || specimen || flag))
  );
}

function isPaperwork({ name, text, result, unit, flag, range }: Entry): boolean {
  const isResult = tokenize(result).some(({ kind }) => kind === "quality" || (range && kind === "number"));
  return !unit && !flag && !analyteOf(name) && PAPERWORK.test(isResult ? name : text);
}

function agree(a: Indicator, b: Indicator): boolean {
  if (a.unit === b.unit || a.si_value === null || b.si_value === null) return a.value === b.value;
  return Math.abs(a.si_value - b.si_value) <= a.si_value * 0.03;
}

/** A test printed twice counts once, and not at all when the two values differ. */
function collect(readings: (Reading & { entry: Entry })[], unread: Unread[]): Report["indicators"] {
  const groups = new Map<string, typeof readings>();
  for (const reading of readings) {
    const { name, value, unit } = reading.indicator;
    const key = reading.analyte?.id ?? JSON.stringify([name, value, unit]);
    const group = groups.get(key) ?? [];
    group.push(reading);
    groups.set(key, group);
  }
  const indicators: Report["indicators"] = {};
  let others = 0;
  for (const group of groups.values()) {
    const best = group.find(({ indicator }) => indicator.range && !indicator.default_range) ?? group[0];
    if (best && group.every(({ indicator }) => agree(best.indicator, indicator)))
      indicators[best.analyte?.id ?? `other_${++others}`] = best.indicator;
    else
      for (const { entry } of group)
        unread.push({ place: entry.place, text: entry.text, reason: "conflict" });
  }
  return indicators;
}

function notAReport([first]: Unread[]): ReportError {
  const example = (language: "zh" | "en") =>
    first ? ` “${first.text}”: ${REASONS[first.reason][language]}` : "";
  return new ReportError("NOT_A_REPORT", {
    zh: `没有读到体检指标。请附上或粘贴体检报告，每项包含名称、结果和参考范围。${example("zh")}`,
    en: `No check-up results were found. Attach or paste a report that gives each test's name, result and range.${example("en")}`,
  });
}

/** `units` are those that the user gave, by line. `unclear` collects the lines that need one. */
export function reportOf(rows: Row[], units = new Map<string, string>(), unclear: string[] = []): Report {
  const problems: Unread[] = [];
  const vitals = new Vitals(problems);
  const joined = withCardsJoined(withStacksJoined(rows));
  const entries = withoutEarlier(entriesOf(joined, vitals).filter(couldBeTest), joined);
  const chineseRows = rows.filter(({ cells }) => cells.some(({ text }) => /\p{sc=Han}/u.test(text)));
  const language = chineseRows.length * 3 >= rows.length ? "zh" : "en";
  const body = vitals.finish(language === "zh" ? "china" : "who");

  const read = numberReader(entries.flatMap(({ result, range }) => [result, range]));
  const fed = rows.some((row) => FED.test(lineOf(row)));
  const critical: Report["critical"] = [];
  const readings = entries.flatMap((entry) => {
    const reading = interpret(
      { ...entry, unit: units.get(entry.text) ?? entry.unit },
      { ...body.person, fed },
      read,
    );
    if (reading === "unit_missing") unclear.push(entry.text);
    const isPastLimit =
      typeof reading !== "string" && isCritical(reading.analyte?.id, reading.indicator.si_value);
    if (isPastLimit || (entry.result && flaggedCritical(entry)))
      critical.push({ place: entry.place, text: entry.text.slice(0, 160) });
    if (typeof reading !== "string") return [{ ...reading, entry }];
    if (!isPaperwork(entry) && !(reading === "no_value" && IS_DERIVED.test(entry.name)))
      problems.push({ place: entry.place, text: entry.text, reason: reading });
    return [];
  });
  // Some labs mark a critical result only in a note.
  if (!critical.length)
    for (const row of rows.filter((each) => CALLED.test(lineOf(each))))
      critical.push({ place: row.place, text: lineOf(row).slice(0, 160) });
  const indicators = collect(readings, problems);
  const named = new Set([
    ...entries.map(({ name }) => analyteOf(name)),
    ...readings.map(({ analyte }) => analyte),
  ]);
  const places = new Set([
    ...problems.map(({ place }) => place),
    ...entries.flatMap(({ place, wrapped = [] }) => [place, ...wrapped]),
  ]);
  // A request that only speaks of a test holds no report.
  if (places.size) problems.push(...passedOver(joined, places, named));
  const byPlace = new Intl.Collator("en", { numeric: true }).compare;
  const unread = [...new Map(problems.map((item) => [`${item.place} ${item.text}`, item])).values()]
    .map((item) => ({ ...item, text: item.text.slice(0, 160) }))
    .sort((a, b) => byPlace(a.place, b.place));

  const all = Object.entries(indicators);
  // An article on health has a few known names too, but no ranges and mostly other numbers.
  const known = [body.bmi, body.blood_pressure, ...all.filter(([id]) => !id.startsWith("other_"))].filter(
    Boolean,
  ).length;
  if (
    !all.some(([, { range, default_range }]) => range && !default_range) &&
    (!(known || unclear.length) || unread.length > (known + unclear.length) * 2)
  )
    throw notAReport(unread.filter(({ reason }) => reason !== "not_a_test"));
  const outside = all.filter(([, { status }]) => status !== "normal" && status !== "no_range");
  return {
    language,
    ...body,
    counts: { indicators: all.length, out_of_range: outside.length },
    indicators,
    unread,
    critical,
  };
}
