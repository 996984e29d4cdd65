import type { Words } from "./types.ts";

export interface Analyte {
  id: string;
  label: Words;
  /** Converters into the SI unit, which comes first, by lower-case unit. */
  units: Record<string, number | ((value: number) => number)>;
  /** In the SI unit. A value outside is a misprint or has the wrong unit. */
  plausible: [number, number];
}

const CHOLESTEROL = { "mmol/l": 1, "mg/dl": 1 / 38.67 };
const ENZYME = { "u/l": 1, "iu/l": 1 };
const ELECTROLYTE = { "mmol/l": 1, "meq/l": 1 };
const PROTEIN = { "g/l": 1, "g/dl": 10 };

/** id, names (the first Chinese and the first English one are its labels), units, plausible values. */
const TABLE: [string, string, Analyte["units"]?, Analyte["plausible"]?][] = [
  [
    "fasting_glucose",
    "空腹血糖|Fasting glucose|血糖|葡萄糖|血葡萄糖|飯前血糖|AC sugar|glucose AC|glucose|sugar|GLU|FPG|FBG|FBS",
    { "mmol/l": 1, "mg/dl": 1 / 18.016 },
    [0.5, 60],
  ],
  [
    "random_glucose",
    "随机血糖|Non-fasting glucose|非空腹血糖|随机葡萄糖|random glucose|nonfasting glucose|RBS",
    { "mmol/l": 1, "mg/dl": 1 / 18.016 },
    [0.5, 60],
  ],
  [
    "hba1c",
    "糖化血红蛋白|HbA1c|糖化血红蛋白A1c|糖化血色素|A1c|Hb A1c|HgbA1c|Hgb A1c|GHb|hemoglobin A1c|glycated hemoglobin|glycosylated hemoglobin|glycohemoglobin",
    { "%": 1, "mmol/mol": (value) => value * 0.09148 + 2.152 },
    [3, 25],
  ],
  [
    "total_cholesterol",
    "总胆固醇|Total cholesterol|胆固醇|總膽固醇|T-cholesterol|cholesterol|TC|CHOL|CHO|TCHO|T-CHO",
    CHOLESTEROL,
    [0.5, 40],
  ],
  [
    "triglycerides",
    "甘油三酯|Triglycerides|甘油三脂|三酰甘油|三酸甘油酯|triglyceride|TG|TRIG",
    { "mmol/l": 1, "mg/dl": 1 / 88.57 },
    [0.05, 100],
  ],
  [
    "hdl",
    "高密度脂蛋白胆固醇|HDL cholesterol|高密度脂蛋白|高密度胆固醇|高密度脂蛋白膽固醇|HDL|HDL-C|HDLC|HDL chol|high density lipoprotein|high density lipoprotein cholesterol",
    CHOLESTEROL,
    [0.05, 8],
  ],
  [
    "ldl",
    "低密度脂蛋白胆固醇|LDL cholesterol|低密度脂蛋白|低密度胆固醇|低密度脂蛋白膽固醇|LDLCALC|LDL|LDL-C|LDLC|LDL chol|direct LDL|direct LDL chol|direct LDL cholesterol|low density lipoprotein|low density lipoprotein cholesterol",
    CHOLESTEROL,
    [0.05, 30],
  ],
  ["non_hdl", "非高密度脂蛋白胆固醇|Non-HDL cholesterol|非高密度脂蛋白|non-HDL|non-HDL-C", CHOLESTEROL],
  ["vldl", "极低密度脂蛋白胆固醇|VLDL cholesterol|极低密度脂蛋白|VLDL|VLDL-C", CHOLESTEROL],
  [
    "uric_acid",
    "尿酸|Uric acid|血尿酸|urate|UA|URIC",
    { "umol/l": 1, "mmol/l": 1000, "mg/dl": 59.48 },
    [20, 2500],
  ],
  [
    "creatinine",
    "肌酐|Creatinine|血肌酐|肌酸酐|Cr|CREA|CRE|creat|Scr",
    { "umol/l": 1, "mg/dl": 88.4 },
    [8, 3000],
  ],
  ["urea", "尿素|Urea|尿素氮|血尿素氮|urea nitrogen|BUN", { "mmol/l": 1, "mg/dl": 0.357 }],
  [
    "egfr",
    "肾小球滤过率|eGFR|估算肾小球滤过率|腎絲球過濾率|GFR|estimated GFR|estimated glomerular filtration rate",
    { "ml/min": 1 },
    [1, 250],
  ],
  [
    "alt",
    "谷丙转氨酶|ALT|alanine transferase|丙氨酸氨基转移酶|丙氨酸转氨酶|丙胺酸轉胺酶|麩丙酮酸轉胺酶|alanine aminotransferase|alanine transaminase|SGPT|GPT",
    ENZYME,
  ],
  [
    "ast",
    "谷草转氨酶|AST|天门冬氨酸氨基转移酶|天冬氨酸氨基转移酶|天冬氨酸转氨酶|天門冬胺酸轉胺酶|麩草醋酸轉胺酶|门冬氨酸氨基转移酶|天门冬氨酸转氨酶|aspartate aminotransferase|aspartate transaminase|SGOT|GOT",
    ENZYME,
  ],
  [
    "ggt",
    "γ-谷氨酰转移酶|GGT|谷氨酰转移酶|谷氨酰转肽酶|γ-谷氨酰转肽酶|γ-谷氨酰基转移酶|谷氨酰基转移酶|γ-GT|gamma GT|gamma-glutamyl transferase|gamma-glutamyltransferase",
    ENZYME,
  ],
  ["alp", "碱性磷酸酶|Alkaline phosphatase|ALP|AKP|alk phos", ENZYME],
  [
    "total_bilirubin",
    "总胆红素|Total bilirubin|bilirubin|TBIL|T-BIL|total bili|T bili",
    { "umol/l": 1, "mg/dl": 17.1 },
  ],
  ["albumin", "白蛋白|Albumin|ALB", PROTEIN],
  [
    "hemoglobin",
    "血红蛋白|Hemoglobin|血红蛋白浓度|血红蛋白量|血红蛋白含量|血色素|Hb|HGB",
    PROTEIN,
    [15, 280],
  ],
  [
    "wbc",
    "白细胞计数|White blood cells|白细胞|白细胞数|白细胞数目|白细胞总数|WBC|WBC count|white cell count|white blood cell count|leukocytes",
  ],
  [
    "rbc",
    "红细胞计数|Red blood cells|红细胞|红细胞数|红细胞数目|RBC|RBC count|red cell count|red blood cell count",
  ],
  ["platelets", "血小板计数|Platelets|血小板|血小板数|血小板数目|血小板总数|PLT|platelet|platelet count"],
  ["potassium", "钾|Potassium|血钾|钾离子|K", ELECTROLYTE],
  ["sodium", "钠|Sodium|血钠|钠离子|Na", ELECTROLYTE],
  ["tsh", "促甲状腺激素|TSH|thyroid stimulating hormone"],
  [
    "vitamin_d",
    "维生素D|Vitamin D|25-羟基维生素D|25-羟维生素D|vitamin D 25-OH|vitamin D 25-hydroxy|25-hydroxyvitamin D|vitamin D 25-OH total",
    { "nmol/l": 1, "ng/ml": 2.496 },
  ],
  ["urine_protein", "尿蛋白|Urine protein|尿蛋白质|urine PRO|尿蛋白定性|尿PRO"],
  ["urine_glucose", "尿糖|Urine glucose|尿葡萄糖|urine GLU|尿GLU"],
];

/** Words that don't change which test is meant. Any other word makes it a different test. */
const NEUTRAL =
  /\b(serum or plasma|serum|plasma|whole blood|blood|bld|fasting|level|lvl|cal|calc|calculated|NIH|IFCC|NGSP|HPLC|IA|IDMS|enzymatic|Jaffe|Friedewald|Martin[-/ ]Hopkins|ser\/plas|ser|venous)\b|, ?(S|P|S\/P)$|\(0 ?(h|min|小时)\)|血清|血浆|静脉血?|(?<!非)空腹|测定|计算值/giu;

const METHOD = /\(\p{sc=Han}+法\)/gu;

function keyOf(name: string): string {
  const words = name
    .replace(/(?<=\p{sc=Han}) (?=\p{sc=Han})/gu, "")
    .replace(METHOD, " ")
    .replace(NEUTRAL, " ")
    .toLowerCase()
    .replace("haem", "hem")
    // Systems with no Greek letters print the one that looks most like γ.
    .replace(/^[ry](?=-?(?:谷氨酰|gt\b))/, "γ")
    .replace(/(?<=\p{sc=Han})[ -](?=\p{sc=Han})/gu, "")
    .match(/\p{sc=Han}+|[a-zα-ω\d]+|[/%#]/gu);
  return (words ?? []).sort().join(" ");
}

const BY_KEY = new Map(
  TABLE.flatMap(([id, list, units = {}, plausible = [0, Infinity]]) => {
    const names = list.split("|");
    const analyte: Analyte = { id, label: { zh: names[0] ?? id, en: names[1] ?? id }, units, plausible };
    return names.map((name) => [keyOf(name), analyte] as const);
  }),
);

/** A name matches whole, or as parts that all mean the same test: "尿酸(UA)", "ALT/SGPT". */
export function analyteOf(name: string): Analyte | undefined {
  // Labs name the formula in many ways. The figure adjusted for race is printed beside the plain one.
  if (/^(estimated |估算的?)?(e?GFR|glomerular filt|肾小球滤过率)/i.test(name))
    return /(?<!non[- ]?)(\bAf(r|\b)|\bblack|\bAA\b)/i.test(name) ? undefined : BY_KEY.get("egfr");
  // Only HbA1c is itself a percentage. After another name, the sign makes it a share of something.
  const whole = BY_KEY.get(keyOf(name.replace(/(?<=a1c),? ?\(?%\)?$/i, "")));
  if (whole) return whole;
  for (const boundary of [
    /[()[\]/]/,
    /[()[\]]|(?<=\p{sc=Han}) ?(?=[a-z])|(?<=[a-z]) ?(?=\p{sc=Han})/iu,
    / (?=\S+$)/,
    /(?<=^\S+) /,
  ]) {
    const [first, ...rest] = name
      .replace(METHOD, "")
      .split(boundary)
      .map(keyOf)
      .filter(Boolean)
      .map((key) => BY_KEY.get(key));
    if (first && rest.every((other) => other === first)) return first;
  }
  // Labs invent their own codes. After a full Chinese name one adds nothing, unless it names a fluid or a time.
  const [, full = "", code = ""] = /^(\p{sc=Han}+) ?\(([A-Z][A-Z-]{1,6})\)$/u.exec(name) ?? [];
  return BY_KEY.has(keyOf(code)) || /^U-|^UGL|CSF|OGTT|P[PB]|^R/.test(code)
    ? undefined
    : BY_KEY.get(keyOf(full));
}

export function unitKey(unit: string): string {
  return unit
    .toLowerCase()
    .replace(/\s/g, "")
    .replace(/^(μ|mc)/, "u")
    .replace(/^ml\/\(?min.*/, "ml/min");
}

export function toSi({ units }: Analyte, value: number, unit: string): number | undefined {
  const convert = units[unitKey(unit)];
  if (typeof convert === "number") return value * convert;
  return Object.hasOwn(units, unitKey(unit)) ? convert?.(value) : undefined;
}

/** The SI value of a result that is printed with no unit, when only one unit makes it plausible. */
export function siWithoutUnit(analyte: Analyte, value: number): number | undefined {
  const [least, most] = analyte.plausible;
  const all = Object.keys(analyte.units).map((unit) => toSi(analyte, value, unit) ?? Number.NaN);
  const [only, rival] = new Set(all.filter((si) => si >= least && si <= most));
  return rival === undefined ? only : undefined;
}
