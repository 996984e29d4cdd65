import { type Analyte, analyteOf, siWithoutUnit, toSi, unitKey } from "./analytes.ts";
import { defaultRanges } from "./limits.ts";
import { type NumberReader, round } from "./numbers.ts";
import { chooseRange, compare, type Range, rangesIn } from "./ranges.ts";
import { CRITICAL, isValue, isWithheld, NEGATIVE, POSITIVE, textOf, tokenize, UNIT } from "./tokens.ts";
import type { Entry, Indicator, Reason, Status, Subject } from "./types.ts";

export interface Reading {
  analyte: Analyte | undefined;
  indicator: Indicator;
}

type Verdict = Pick<Indicator, "value" | "range" | "status" | "deviation_percent">;

const IS_NEGATIVE = new RegExp(`^\\(?(?:${NEGATIVE})`, "iu");
const IS_POSITIVE = new RegExp(`^\\(?(?:${POSITIVE})`, "iu");
const IS_CRITICAL = new RegExp(
  `(?<!non-?|not |非)(?:${CRITICAL})|\\b(HH|LL|AA|C[HL]?|[HL][CP]|P[HL])\\b|\\b[HL]\\*|↑↑|↓↓|!`,
  "iu",
);

const CLOSING_UNIT = new RegExp(`(?<!,) (?=\\w+/)(${UNIT})(?: \\(calc\\))?$`, "iu");
const UNSETTLED = new Set<Verdict | Reason>(["range_unclear", "range_needs_sex", "bound_unclear"]);

function flagged(text: string): Status | undefined {
  if (/\b(HH?|high)\b|[↑▲高]/i.test(text)) return "high";
  if (/\b(LL?|low)\b|[↓▼低]/i.test(text)) return "low";
  return /abnormal|(?<!\S)A(?!\S)|(?<![见无])异常/i.test(text) || IS_CRITICAL.test(text)
    ? "abnormal"
    : undefined;
}

/** The lab's own flags, wherever on the line it put them. */
function flagsOf({ flag, result, range }: Entry): string {
  return [flag, ...[result, range].map((text) => textOf(tokenize(text), "flag"))].join(" ").trim();
}

export const flaggedCritical = (entry: Entry) => IS_CRITICAL.test(flagsOf(entry));

function identify(
  { name, code, specimen, result }: Entry,
  isNumber: boolean,
  fed: boolean,
): { analyte?: Analyte; name: string } {
  const shown = name || code;
  const inStrip = analyteOf(shown) ? undefined : analyteOf(shown.replace(/\bU[AR]?\b/i, "urine"));
  if (inStrip) return { analyte: inStrip, name: shown };
  const named = analyteOf(shown);
  const analyte = fed && isNumber && named?.id === "fasting_glucose" ? analyteOf("random glucose") : named;
  const elsewhere = !/serum|plasma|fasting|blood (?!cell)|血清|血浆|空腹|^血/i.test(shown) && specimen;
  // Glucose that is "negative" or "2+" comes from a urine strip, whatever the heading says.
  const isStrip = !isNumber && !/^(normal|正常)$/i.test(result);
  const fluid = elsewhere || (analyte?.id === "fasting_glucose" && isStrip ? "urine" : undefined);
  if (!fluid || /^尿(?!酸|素)|urin/i.test(shown))
    return { analyte: isNumber || analyte?.id.startsWith("urine") ? analyte : undefined, name: shown };
  const isChinese = /\p{sc=Han}/u.test(shown);
  if (fluid !== "urine") return { name: `${shown} (${fluid})` };
  const inUrine = analyteOf(`${isChinese ? "尿" : "urine "}${shown.replace(/\(.*/, "")}`);
  return { analyte: inUrine, name: `${shown} (${isChinese ? "尿" : "urine"})` };
}

function judgeNumber(value: number, range: Range | undefined): Verdict {
  if (!range) return { value, range: "", status: "no_range", deviation_percent: null };
  const status = compare(value, range);
  const limit = status === "high" ? range.high : range.low;
  const deviation =
    status === "normal" || limit === 0 ? null : round(((value - limit) / Math.abs(limit)) * 100, 1);
  return { value, range: range.text, status, deviation_percent: deviation };
}

/** A result such as "<0.5" or "0-2" is judged only if all that it covers falls on one side. */
function judgeBounds(result: Range, range: Range | undefined): Verdict | Reason {
  const verdict = { value: result.text, range: range?.text ?? "", deviation_percent: null };
  if (!range) return { ...verdict, status: "no_range" };
  const margin = result.strict ? 1e-9 : 0;
  const ends = [Math.max(result.low + margin, 0), Math.min(result.high - margin, Number.MAX_VALUE)];
  const [first, second] = ends.map((end) => compare(end, range));
  return first && first === second ? { ...verdict, status: first } : "bound_unclear";
}

function judgeWords(value: string, range: string): Verdict | Reason {
  const verdict = (status: Status) => ({ value, range, status, deviation_percent: null });
  if (!IS_NEGATIVE.test(value) && !IS_POSITIVE.test(value)) {
    const expected = range.toLowerCase().split(/\s?[,/、~-]\s?| or /);
    if (expected.includes(value.toLowerCase())) return verdict("normal");
    return /\d/.test(range) || !range ? "no_value" : "range_unclear";
  }
  if (value === "-" && !IS_NEGATIVE.test(range)) return "no_value";
  if (!range) return verdict("no_range");
  const allowed = tokenize(range).filter(({ kind }) => kind === "quality");
  if (!allowed.length)
    return IS_NEGATIVE.test(value) && /^(<|≤|0\b)/.test(range) ? verdict("normal") : "range_unclear";
  const agrees = allowed.some(({ text }) =>
    allowed.length > 1 && IS_POSITIVE.test(value)
      ? value.toLowerCase().includes(text.toLowerCase())
      : IS_NEGATIVE.test(text) === IS_NEGATIVE.test(value),
  );
  return verdict(agrees ? "normal" : "abnormal");
}

export function interpret(entry: Entry, { sex, age, fed }: Subject, read: NumberReader): Reading | Reason {
  if (entry.problem) return entry.problem;
  if (!entry.result) return "no_value";
  const tokens = tokenize(entry.result);
  if (isWithheld(tokens)) return "no_value";
  const values = tokens.filter(isValue);
  const measures = values.filter(({ kind }) => kind !== "quality");
  const [measure] = measures;
  const saysMore = values.filter(({ text }) => /\p{L}/u.test(text)).length > 1;
  if (measures.length > 1 || (!measure && saysMore)) return "several_values";
  if (measure && tokens.some(({ kind }) => kind === "word")) return "number_format";

  const printedName = entry.name.replace(CLOSING_UNIT, " ($1)");
  const unitInName = /[(,] ?([^()]+)\)?$/.exec(printedName);
  const nameUnit = tokenize(unitInName?.[1] ?? "").every(({ kind }) => kind === "unit")
    ? unitInName?.[1]
    : undefined;
  const units = [entry.unit, entry.result, entry.range, nameUnit ?? ""].flatMap((text) =>
    tokenize(text).filter(({ kind }) => kind === "unit"),
  );
  if (new Set(units.map(({ text }) => unitKey(text))).size > 1) return "unit_mismatch";
  let unit = units[0]?.text.trim() ?? entry.unit.replace(/^[-/]+$/, "");
  const bareName = nameUnit && nameUnit !== "%" ? printedName.slice(0, unitInName?.index).trim() : entry.name;
  const { analyte, name } = identify({ ...entry, name: bareName }, Boolean(measure), fed);
  const flag = flagged(flagsOf(entry));

  const needsDefault =
    analyte && measure?.kind === "number" && !flag && !/\d/.test(entry.range) && (age ?? 18) >= 18;
  const [fallback, rival] = needsDefault ? defaultRanges(analyte, read(measure.text), unit) : [];
  if (rival) return "unit_missing";
  unit ||= fallback?.unit ?? "";

  let verdict: Verdict | Reason;
  // A urine strip may give an amount of what should be absent.
  if (measure?.kind === "number" && analyte?.id.startsWith("urine") && IS_NEGATIVE.test(entry.range)) {
    const value = read(measure.text);
    verdict = { value, range: entry.range, status: value ? "abnormal" : "normal", deviation_percent: null };
  } else if (measure) {
    const printed = /\d/.test(entry.range)
      ? chooseRange(entry.range, { sex, age }, read, read(measure.text))
      : undefined;
    const range = fallback ? chooseRange(fallback.range, { sex, age }, Number) : printed;
    const [bounds] = rangesIn(measure.text, read);
    if (typeof range === "string") verdict = range;
    else verdict = bounds ? judgeBounds(bounds, range) : judgeNumber(read(measure.text), range);
  } else verdict = judgeWords(entry.result.replace(/\s?[↑↓*]$/, ""), entry.range);
  // The lab knew which range applies, so its flag settles what the printed range doesn't.
  if (flag && UNSETTLED.has(verdict)) {
    const value = measure?.kind === "number" ? read(measure.text) : (measure?.text ?? entry.result);
    verdict = { value, range: entry.range, status: flag, deviation_percent: null };
  }
  if (typeof verdict === "string") return verdict;
  if (Number.isNaN(verdict.value)) return "number_format";

  if (flag && verdict.status === "no_range") verdict.status = flag;
  else if (
    flag &&
    (verdict.status === "normal" || (![flag, verdict.status].includes("abnormal") && flag !== verdict.status))
  )
    return "flag_mismatch";

  if (!name || (!analyte && !unit && !verdict.range && !(entry.inTable || !measure))) return "not_a_test";
  if (entry.inProse && !analyte && !verdict.range) return "not_a_test";
  // ">600" is at least as far out of range as 600.
  const [bound] = rangesIn(measure?.text ?? "", read);
  const nearest = verdict.status === "high" ? bound?.low : verdict.status === "low" ? bound?.high : undefined;
  const amount = typeof verdict.value === "number" ? verdict.value : (nearest ?? Number.NaN);
  let si: number | undefined;
  if (analyte && Number.isFinite(amount))
    si = unit ? toSi(analyte, amount, unit) : siWithoutUnit(analyte, amount);
  if (analyte && si !== undefined && (si < analyte.plausible[0] || si > analyte.plausible[1]))
    return "implausible";

  const label = { ...(analyte?.label ?? { zh: name, en: name }) };
  if (analyte && /\p{sc=Han}/u.test(name)) label.zh = name;
  return {
    analyte,
    indicator: {
      name,
      label,
      ...verdict,
      ...(measure?.text.includes(":") && { value: measure.text, deviation_percent: null }),
      unit,
      ...(fallback && { default_range: fallback.source }),
      si_value: si === undefined ? null : round(si, 3),
      place: entry.place,
    },
  };
}
