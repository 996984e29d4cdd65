import type { Indicator, Reason, Report, Words } from "./types.ts";

export const REASONS: Record<Reason, Words> = {
  no_value: { zh: "没有完整的本次结果", en: "it has no complete, current result" },
  several_values: {
    zh: "无法确定哪个数字是本次结果",
    en: "it isn't clear which number is the current result",
  },
  not_a_test: { zh: "看不出是哪一项检验", en: "it isn't clear which test this is" },
  number_format: { zh: "数字的写法有歧义", en: "a number could be read in more than one way" },
  range_unclear: { zh: "无法确定适用的参考范围", en: "it isn't clear which range applies" },
  range_needs_sex: {
    zh: "参考范围分男女，但报告未注明性别",
    en: "the range depends on sex, which the report doesn't give",
  },
  bound_unclear: {
    zh: "结果是一个区间，跨过了参考界限",
    en: "the result is a bound that spans a limit of the range",
  },
  unit_mismatch: { zh: "同一行出现了不同的单位", en: "the line has different units" },
  unit_missing: { zh: "缺少单位", en: "the unit is missing" },
  flag_mismatch: { zh: "报告的高低标记与参考范围不符", en: "the report's flag disagrees with its range" },
  implausible: { zh: "数值在该单位下不合常理", en: "the value is implausible in that unit" },
  conflict: { zh: "与报告中的另一处数值不一致", en: "the report gives a different value elsewhere" },
  written_finding: {
    zh: "文字结论需由医生解读",
    en: "it is a written finding, which needs a doctor's reading",
  },
  no_text: { zh: "这一页没有文字，可能是扫描页", en: "the page has no text, and may be a scan" },
};

const TERMS = {
  male: { zh: "男", en: "Male" },
  female: { zh: "女", en: "Female" },
  underweight: { zh: "体重过低", en: "underweight" },
  overweight: { zh: "超重", en: "overweight" },
  obese: { zh: "肥胖", en: "obese" },
  normal: { zh: "正常", en: "normal" },
  high: { zh: "偏高", en: "high" },
  low: { zh: "偏低", en: "low" },
  abnormal: { zh: "异常", en: "abnormal" },
  no_range: { zh: "无参考范围", en: "no range" },
  high_normal: { zh: "正常高值", en: "high normal" },
  grade_1: { zh: "1级高血压范围", en: "grade 1 hypertension range" },
  grade_2: { zh: "2级高血压范围", en: "grade 2 hypertension range" },
  grade_3: { zh: "3级高血压范围", en: "grade 3 hypertension range" },
  china: { zh: "按《体重管理指导原则（2024年版）》", en: "by China's 2024 weight management guidance" },
  who: { zh: "按世界卫生组织标准", en: "by WHO limits" },
  pressure: { zh: "按《中国高血压防治指南》", en: "by the Chinese hypertension guideline" },
} satisfies Record<string, Words>;

const MAX_UNREAD_SHOWN = 50;
const MAX_SUMMARIZED = 12;

const isOutside = ({ status }: Indicator) => status !== "normal" && status !== "no_range";
const amount = ({ value, unit }: Indicator) => `${value} ${unit}`.trim();
/** The report's own words must stay text in Markdown. */
const literal = (text: string) => text.replace(/[\\`*_[\]|]|<(?=[a-z/!])/gi, "\\$&");

function deviation({ deviation_percent: percent, status }: Indicator, language: keyof Words): string {
  if (percent === null) return TERMS[status][language];
  return `${status === "low" ? "-" : "+"}${Math.abs(percent).toFixed(1)}%`;
}

export function summarize_result({
  person,
  bmi,
  blood_pressure: pressure,
  counts,
  indicators,
  unread,
  critical,
  language,
}: Report): string {
  const body = [
    person.sex,
    person.age !== null && `age ${person.age}`,
    bmi && `BMI ${bmi.value} ${bmi.category ?? ""}`,
    pressure && `BP ${pressure.systolic}/${pressure.diastolic} ${pressure.grade?.replace("_", " ") ?? ""}`,
  ];
  const outside = Object.values(indicators).filter(isOutside);
  const size = (item: Indicator) => Math.abs(item.deviation_percent ?? Number.MAX_VALUE);
  const shown = outside.sort((a, b) => size(b) - size(a)).slice(0, MAX_SUMMARIZED);
  const items = shown.map(
    (item) => `${item.label[language].slice(0, 40)} ${amount(item)} ${deviation(item, "en")}`,
  );
  if (outside.length > shown.length) items.push(`${outside.length - shown.length} more`);
  return [
    critical.length > 0 &&
      `CRITICAL, contact a doctor today: ${critical
        .slice(0, 5)
        .map(({ text }) => text)
        .join("; ")}`,
    body.filter(Boolean).join(", "),
    `${counts.indicators} indicators, ${counts.out_of_range} out of range, ${unread.length} lines unread.`,
    items.join("; "),
  ]
    .filter(Boolean)
    .join("\n");
}

export function render(report: Report, language: keyof Words): string {
  const say = (zh: string, en: string) => (language === "zh" ? zh : en);
  const term = (name: keyof typeof TERMS) => TERMS[name][language];
  const graded = (grade: keyof typeof TERMS | null, source: keyof typeof TERMS) =>
    grade ? say(`：${term(grade)}（${term(source)}）`, `: ${term(grade)}, ${term(source)}`) : "";
  const { person, bmi, blood_pressure: pressure, counts, unread } = report;
  const all = Object.values(report.indicators);

  const who = [
    person.sex && term(person.sex),
    person.age !== null && say(`${person.age} 岁`, `age ${person.age}`),
  ];
  const facts = [
    who.filter(Boolean).join(say("，", ", ")),
    bmi && `BMI ${bmi.value.toFixed(1)}${graded(bmi.category, bmi.standard)}`,
    pressure &&
      `${say("血压", "Blood pressure")} ${pressure.systolic}/${pressure.diastolic} mmHg${graded(pressure.grade, "pressure")}`,
    say(
      `共 ${counts.indicators} 项指标，${counts.out_of_range} 项超出参考范围`,
      `${counts.indicators} indicator${counts.indicators === 1 ? "" : "s"}, ${counts.out_of_range} out of range`,
    ),
  ];
  const urgent = report.critical.map(({ text }) => `- ${literal(text)}`).join("\n");
  const parts = [
    ...(urgent
      ? [say("**危急值，请今天就联系医生：**", "**Critical results. Contact a doctor today:**"), urgent]
      : []),
    say("## 体检结果", "## Results"),
    facts
      .filter(Boolean)
      .map((fact) => `- ${fact}`)
      .join("\n"),
  ];

  const rows = all.filter(isOutside).map((item) => {
    const cells = [item.label[language], amount(item), item.range || "–", deviation(item, language)];
    return `| ${cells.map(literal).join(" | ")} |`;
  });
  const heading = say(
    "| 指标 | 结果 | 参考范围 | 偏离界限 |",
    "| Indicator | Result | Range | Past the limit |",
  );
  if (rows.length) parts.push([heading, "|---|---|---|---|", ...rows].join("\n"));

  if (report.transcribed)
    parts.push(
      say(
        "以下数值由模型从图片中读出，请对照原报告核对：",
        "A model read these values from the picture. Check them against the report:",
      ),
      all
        .map((item) => `- ${literal(`${item.name} ${amount(item)}${item.range && ` (${item.range})`}`)}`)
        .join("\n"),
    );

  const defaults = all.flatMap(({ label, range, unit, default_range: source }) =>
    source
      ? `- ${literal(`${label[language]} ${range} ${unit}`)}${say(`（${source.zh}）`, ` (${source.en})`)}`
      : [],
  );
  if (defaults.length)
    parts.push(
      say(
        "以下项目报告未给出参考范围，按默认范围判断：",
        "The report gives no range for these, so a default was used:",
      ),
      defaults.join("\n"),
    );

  const unjudged = all
    .filter(({ status }) => status === "no_range")
    .map((item) => literal(`${item.label[language]} ${amount(item)}`));
  if (unjudged.length)
    parts.push(
      say(
        `报告未给出参考范围：${unjudged.join("、")}。`,
        `The report gives no range for: ${unjudged.join(", ")}.`,
      ),
    );

  const lines = unread.slice(0, MAX_UNREAD_SHOWN).map(({ place, text, reason }) => {
    const [, page, line] = /^(?:(\d+):)?(\d+)$/.exec(place) ?? [];
    const where = page
      ? say(`第 ${page} 页`, `Page ${page}`)
      : line
        ? say(`第 ${line} 行`, `Line ${line}`)
        : literal(place);
    return `- ${where}${text && ` “${literal(text)}”`}${say("：", ": ")}${REASONS[reason][language]}`;
  });
  const more = unread.length - lines.length;
  if (more) lines.push(say(`- 另有 ${more} 行`, `- and ${more} more`));
  parts.push(
    lines.length
      ? `${say("未能读取的行：", "Lines that couldn't be read:")}\n\n${lines.join("\n")}`
      : say("未能读取的行：无。", "Lines that couldn't be read: none."),
  );
  return parts.join("\n\n");
}
