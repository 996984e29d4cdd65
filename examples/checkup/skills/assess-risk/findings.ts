import { type Input, THRESHOLDS, type Threshold, type Words } from "./rules.ts";

interface Indicator {
  name: string;
  label: Words;
  value: number | string;
  unit: string;
  status: string;
  deviation_percent: number | null;
  si_value: number | null;
}

/** The part of parse-report's data that this skill reads. */
export interface Report {
  person: { age: number | null };
  bmi: { value: number; category: string | null } | null;
  blood_pressure: { systolic: number; diastolic: number; grade: string | null } | null;
  indicators: Record<string, Indicator>;
  unread: { text: string }[];
}

export interface Finding {
  value: number | string;
  unit: string;
  /** 0 is fine, 1 mild, 2 marked. */
  severity: number;
  /** Set when only the guideline, not the report's range, makes this a finding. */
  guideline_limit?: number;
  sources: string[];
}

export function labelOf(input: Input): Words {
  if (input === "bmi") return { zh: "BMI", en: "BMI" };
  if (input === "blood_pressure") return { zh: "血压", en: "blood pressure" };
  return THRESHOLDS[input].label;
}

function labFinding(id: string, indicator: Indicator, rule: Threshold): Finding | undefined {
  const { value, unit, status } = indicator;
  const inMgdl = rule.mgdl && /^mg\/dl$/i.test(unit) && typeof value === "number";
  const measured = inMgdl ? value : indicator.si_value;
  const cuts = measured === null ? undefined : inMgdl ? rule.mgdl : rule.si;
  if ((!cuts && status === "no_range") || (rule.bothWays && status === "low")) return undefined;

  const passed = (cuts ?? []).filter((cut) => {
    const beyond = (Number(measured) - Number(cut)) * (rule.direction === "high" ? 1 : -1);
    return rule.exclusive ? beyond > 0 : beyond >= 0;
  });
  const outside = status === rule.direction || status === "abnormal";
  const farOutside = Math.abs(indicator.deviation_percent ?? 0) >= (rule.markedPercent ?? Infinity);
  return {
    value,
    unit,
    severity: Math.max(passed.length, outside ? 1 + Number(farOutside) : 0),
    ...(!outside && passed[0] !== undefined && { guideline_limit: passed[0] }),
    sources: [`parse-report.indicators.${id}.value`],
  };
}

/** Nothing when the report doesn't settle this input either way. */
export function findingOf(input: Input, report: Report): Finding | undefined {
  if (input === "bmi") {
    if (!report.bmi?.category) return undefined;
    const severity = ["overweight", "obese"].indexOf(report.bmi.category) + 1;
    return { value: report.bmi.value, unit: "", severity, sources: ["parse-report.bmi.value"] };
  }
  if (input === "blood_pressure") {
    if (!report.blood_pressure?.grade) return undefined;
    const { systolic, diastolic, grade } = report.blood_pressure;
    const severity = grade === "grade_1" ? 1 : grade.startsWith("grade") ? 2 : 0;
    return {
      value: `${systolic}/${diastolic}`,
      unit: "mmHg",
      severity,
      sources: ["parse-report.blood_pressure"],
    };
  }
  const indicator = report.indicators[input];
  return indicator && labFinding(input, indicator, THRESHOLDS[input]);
}

/** The lines that may belong to an area, and are unread, out of range or without a range. */
export function doubtsAbout(mentions: RegExp, report: Report, isCleared: (id: string) => boolean): Words[] {
  // A line with no name, like a page with no text, could be any test.
  const unread = report.unread.some(
    ({ text }) => !/^[\d\s.*、]{0,3}\p{L}/u.test(text) || mentions.test(text),
  );
  const unsettled = Object.entries(report.indicators)
    .filter(([id, { status }]) => status !== "normal" && !(status === "no_range" && isCleared(id)))
    .filter(([, { name, label }]) => mentions.test(name) || mentions.test(label.en))
    .map(([, { label }]) => label);
  return unread ? [...unsettled, { zh: "未能读取的行", en: "unread lines" }] : unsettled;
}
