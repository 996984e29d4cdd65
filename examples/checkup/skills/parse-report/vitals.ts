import { round } from "./numbers.ts";
import { ABOVE, BELOW } from "./tokens.ts";
import type { Reason, Report, Sex, Unread } from "./types.ts";

type Vital = "sex" | "age" | "height" | "weight" | "systolic" | "diastolic" | "bmi";
type Values = Partial<Record<Vital, number | Sex>>;

const r = String.raw;
const N = r`\d+(?:[.,]\d+)?`;
const NOT_A_RANGE = r`(?![.,]?\d|\s?[-~]\s?\d)`;
const GAP = r`[\s:=()]*`;
const MASS = "kgs?|kilograms?|公斤|千克|斤|lbs?|pounds?";
const LENGTH = "cm|厘米|m|米|inches|inch|in";
const NOT_MEASURED = r`(?<!(?:ideal|target|birth|goal|bone|gestational|at) |标准|理想|目标|出生)`;

const NOT_A_READING = `${BELOW}|${ABOVE}|goal|target|控制|保持|目标`;

const toNumber = (text = "") => Number(text.replace(",", "."));
const toSex = (text = ""): Sex => (/^[fw女]/i.test(text) ? "female" : "male");

function labelled(label: string, units: string): string {
  return r`${NOT_MEASURED}(?:${label})${GAP}(?:(${units})${GAP})?(${N})${NOT_A_RANGE}\s?(${units})?(?![a-z者])`;
}

function height(value: number, unit = value < 3 ? "m" : "cm"): Values {
  return { height: value * (/^in/i.test(unit) ? 2.54 : /^(m|米)$/i.test(unit) ? 100 : 1) };
}

function weight(value: number, unit?: string): Values | Reason {
  if (!unit) return "unit_missing";
  return { weight: value * (/^(lb|pound)/i.test(unit) ? 0.45359237 : unit === "斤" ? 0.5 : 1) };
}

const READERS = (
  [
    [
      r`(?:\bsex|\bgender|性\s?[别別])${GAP}(female|male|woman|man|[MF](?![a-z])|[男女])性?`,
      (m) => ({ sex: toSex(m[1]) }),
    ],
    [
      r`(?<![\p{L}])(female|male|[男女])性?(?=[\s,/]*(?:\d+\s?(?:岁|y)|age|年龄))`,
      (m) => ({ sex: toSex(m[1]) }),
    ],
    [r`(?<=^(?:姓名:? ?|尊敬的 ?)?[\p{sc=Han}*]{1,4} ?)(女士|先生)`, (m) => ({ sex: toSex(m[1]) })],
    [r`(?<=\bage:? \d+,? )(female|male)\b`, (m) => ({ sex: toSex(m[1]) })],
    [
      r`(?<![\d.~<>≥≤-])(\d{1,3})[ -]?(?:周?岁|years?[ -]old|y\/?o\b|y\.o\.|yrs?\b|y(?:ears)?(?=\s?\/|,? (?:fe)?male))[\s,/]*(female|male|woman|man|[男女]|[MF]\b)?(?!以)`,
      (m) => ({ age: toNumber(m[1]), ...(m[2] && { sex: toSex(m[2]) }) }),
    ],
    [
      r`${NOT_MEASURED}(?:\bage|年\s?[龄齡])${GAP}(?:(?:years|岁)${GAP})?(${N})${NOT_A_RANGE}\s?(months?|个?月)?(?:years?)?`,
      (m) => ({ age: m[2] ? round(toNumber(m[1]) / 12, 1) : toNumber(m[1]) }),
    ],
    [
      r`(?:\bheight|\bht|身\s?高)${GAP}(\d)\s?(?:ft\.?|feet|foot|')\s?(?:(${N})\s?(?:inches|in|"|'')?)?`,
      (m) => height(toNumber(m[1]) * 12 + toNumber(m[2]), "in"),
    ],
    [labelled(r`\bheight|\bht|身\s?高`, LENGTH), (m) => height(toNumber(m[2]), m[3] ?? m[1])],
    [
      labelled(r`\bBMI|body mass index|体[重质]量?指数(?:\s?\(?BMI)?`, r`kg\/m\^?2`),
      (m) => ({ bmi: toNumber(m[2]) }),
    ],
    [labelled(r`(?:body )?\bweight|\bwt|体\s?重`, MASS), (m) => weight(toNumber(m[2]), m[3] ?? m[1])],
    [
      labelled(r`systolic(?: blood pressure| pressure| BP)?|\bSBP|收缩压|高压`, "mm ?Hg"),
      (m) => ({ systolic: toNumber(m[2]) }),
    ],
    [
      labelled(r`diastolic(?: blood pressure| pressure| BP)?|\bDBP|舒张压|低压`, "mm ?Hg"),
      (m) => ({ diastolic: toNumber(m[2]) }),
    ],
    [
      r`(?:blood pressure|\bBP|血\s?压)(?:(?!${NOT_A_READING})[^\d<>≤≥;]){0,20}(\d{2,3})\s?\/\s?(\d{2,3})(?:\s?mm ?Hg)?`,
      (m) => ({ systolic: toNumber(m[1]), diastolic: toNumber(m[2]) }),
    ],
  ] satisfies [string, (match: RegExpMatchArray) => Values | Reason][]
).map(([source, read]) => [new RegExp(source, "giu"), read] as const);

const PLAUSIBLE = {
  age: [0, 120],
  height: [100, 250],
  weight: [15, 400],
  systolic: [50, 300],
  diastolic: [25, 200],
  bmi: [8, 100],
};
const PRESSURE_GRADES = [
  ["grade_3", 180, 110],
  ["grade_2", 160, 100],
  ["grade_1", 140, 90],
  ["high_normal", 120, 80],
] as const;

/** Collects who the person is and their body measurements, wherever the report puts them. */
export class Vitals {
  private readonly seen: { vital: Vital; value: number | Sex; place: string; text: string }[] = [];

  constructor(private readonly unread: Unread[]) {}

  /** Takes what it recognizes out of the line, and gives back the rest. */
  take(line: string, place: string): string {
    let rest = line;
    for (const [pattern, read] of READERS)
      for (const match of [...rest.matchAll(pattern)]) {
        const text = match[0].trim();
        const after = rest.slice(rest.indexOf(match[0]) + match[0].length);
        const values = read(match);
        const isMeasure = typeof values === "string" || !("sex" in values || "age" in values);
        if (isMeasure && /^\s*\.?\d[\d.]*(\/\d+)?(?![\d./]*\s?[-~\d./])/.test(after))
          this.unread.push({ place, text: line, reason: "several_values" });
        else if (typeof values === "string") this.unread.push({ place, text, reason: values });
        else this.add(values, place, text);
        rest = rest.replace(match[0], " ; ");
      }
    return rest;
  }

  private add(values: Values, place: string, text: string): void {
    const found = Object.entries(values) as [Vital, number | Sex][];
    const isOdd = found.some(([vital, value]) => {
      const [least = 0, most = 0] = vital === "sex" ? [] : PLAUSIBLE[vital];
      return typeof value === "number" && (value < least || value > most);
    });
    if (isOdd) this.unread.push({ place, text, reason: "implausible" });
    else this.seen.push(...found.map(([vital, value]) => ({ vital, value, place, text })));
  }

  private settle<T extends number | Sex = number>(vital: Vital): T | null {
    const all = this.seen.filter((item) => item.vital === vital);
    if (new Set(all.map(({ value }) => value)).size < 2) return (all[0]?.value as T) ?? null;
    this.reject([vital], "conflict");
    return null;
  }

  private reject(vitals: Vital[], reason: Reason): void {
    for (const { vital, place, text } of this.seen)
      if (vitals.includes(vital)) this.unread.push({ place, text, reason });
  }

  finish(standard: "china" | "who"): Pick<Report, "person" | "bmi" | "blood_pressure"> {
    const [age, cm, kg] = [this.settle("age"), this.settle("height"), this.settle("weight")];
    const person = {
      sex: this.settle<Sex>("sex"),
      age,
      height_cm: cm && round(cm, 1),
      weight_kg: kg && round(kg, 1),
    };
    // Children are graded against growth charts, which this skill doesn't have.
    const isAdult = (age ?? 18) >= 18;

    let bmi: Report["bmi"] = null;
    const printed = this.settle("bmi");
    const value = cm && kg ? round(kg / (cm / 100) ** 2, 1) : printed;
    if (value && printed && Math.abs(value - printed) > 1)
      this.reject(["bmi", "height", "weight"], "conflict");
    else if (value) {
      const passed = (standard === "china" ? [18.5, 24, 28] : [18.5, 25, 30]).filter(
        (limit) => value >= limit,
      );
      const category = (["underweight", "normal", "overweight", "obese"] as const)[passed.length];
      bmi = { value, category: (isAdult && category) || null, standard };
      if (cm && kg) bmi.sources = ["parse-report.person.height_cm", "parse-report.person.weight_kg"];
    }

    const [systolic, diastolic] = [this.settle("systolic"), this.settle("diastolic")];
    if (!systolic || !diastolic || systolic <= diastolic) {
      this.reject(["systolic", "diastolic"], systolic && diastolic ? "implausible" : "no_value");
      return { person, bmi, blood_pressure: null };
    }
    const raised = PRESSURE_GRADES.find(([, top, bottom]) => systolic >= top || diastolic >= bottom)?.[0];
    const isLow = (systolic < 90 || diastolic < 60) && !raised;
    return {
      person,
      bmi,
      blood_pressure: { systolic, diastolic, grade: isAdult ? (isLow ? "low" : (raised ?? "normal")) : null },
    };
  }
}
