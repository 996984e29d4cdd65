export interface Words {
  zh: string;
  en: string;
}

export const GUIDELINES = {
  lipids: {
    zh: "血脂：《中国成人血脂异常防治指南（2016年修订版）》",
    en: "lipids: Chinese adult dyslipidaemia guideline (2016)",
  },
  glucose: {
    zh: "血糖：美国糖尿病学会（ADA）诊疗标准",
    en: "glucose and HbA1c: American Diabetes Association Standards of Care",
  },
  urate: {
    zh: "尿酸：《痛风及高尿酸血症基层诊疗指南（2019年）》",
    en: "uric acid: Chinese primary care guideline on gout and hyperuricaemia (2019)",
  },
  kidney: { zh: "eGFR：KDIGO 2012", en: "eGFR: KDIGO 2012" },
} satisfies Record<string, Words>;

/** Where a value becomes a mild finding, and where a marked one. */
type Cuts = [mild: number, marked?: number];

export interface Threshold {
  label: Words;
  direction: "high" | "low";
  guideline?: keyof typeof GUIDELINES;
  si?: Cuts;
  /** Guidelines round their mg/dL limits separately, so converting would move borderline values. */
  mgdl?: Cuts;
  /** The limit itself is still normal. */
  exclusive?: boolean;
  /** A result out of range on the other side is no reassurance, so it counts as no data. */
  bothWays?: boolean;
  /** With no guideline: the distance from the report's own limit, in percent, that counts as marked. */
  markedPercent?: number;
}

const high = (zh: string, en: string, rest: Partial<Threshold>): Threshold => ({
  label: { zh, en },
  direction: "high",
  ...rest,
});
const low = (zh: string, en: string, rest: Partial<Threshold>): Threshold =>
  high(zh, en, { direction: "low", exclusive: true, ...rest });

export const THRESHOLDS = {
  ldl: high("低密度脂蛋白胆固醇", "LDL cholesterol", {
    guideline: "lipids",
    si: [3.4, 4.1],
    mgdl: [130, 160],
  }),
  total_cholesterol: high("总胆固醇", "total cholesterol", {
    guideline: "lipids",
    si: [5.2, 6.2],
    mgdl: [200, 240],
  }),
  triglycerides: high("甘油三酯", "triglycerides", { guideline: "lipids", si: [1.7, 2.3], mgdl: [150, 200] }),
  hdl: low("高密度脂蛋白胆固醇", "HDL cholesterol", { guideline: "lipids", si: [1], mgdl: [40] }),
  fasting_glucose: high("空腹血糖", "fasting glucose", {
    guideline: "glucose",
    si: [5.6, 7],
    bothWays: true,
    mgdl: [100, 126],
  }),
  random_glucose: high("随机血糖", "non-fasting glucose", {
    guideline: "glucose",
    si: [7.8, 11.1],
    bothWays: true,
    mgdl: [140, 200],
  }),
  hba1c: high("糖化血红蛋白", "HbA1c", { guideline: "glucose", si: [5.7, 6.5] }),
  uric_acid: high("尿酸", "uric acid", {
    guideline: "urate",
    si: [420],
    mgdl: [7],
    exclusive: true,
    markedPercent: 30,
  }),
  alt: high("谷丙转氨酶", "ALT", { markedPercent: 200 }),
  ast: high("谷草转氨酶", "AST", { markedPercent: 200 }),
  ggt: high("γ-谷氨酰转移酶", "GGT", { markedPercent: 200 }),
  total_bilirubin: high("总胆红素", "total bilirubin", { markedPercent: 100 }),
  creatinine: high("肌酐", "creatinine", { markedPercent: 50 }),
  urea: high("尿素", "urea", { markedPercent: 100 }),
  egfr: low("肾小球滤过率", "eGFR", { guideline: "kidney", si: [60, 45] }),
  urine_protein: high("尿蛋白", "urine protein", {}),
} satisfies Record<string, Threshold>;

export type Input = keyof typeof THRESHOLDS | "bmi" | "blood_pressure";

/** Our own heuristic, not a validated score. A finding earns its weight, twice over when marked. */
export const WEIGHTS = {
  cardiovascular: { blood_pressure: 3, ldl: 3, hdl: 2, total_cholesterol: 1, triglycerides: 1 },
  metabolic: { fasting_glucose: 3, random_glucose: 2, hba1c: 3, uric_acid: 2, bmi: 1, triglycerides: 1 },
  liver: { alt: 3, ast: 3, ggt: 2, total_bilirubin: 2 },
  kidney: { egfr: 3, creatinine: 3, urine_protein: 2, urea: 1 },
} satisfies Record<string, Partial<Record<Input, number>>>;

/** Words in a line that may belong to an area. They are loose on purpose: a match only withholds "low". */
export const MENTIONS: Record<keyof typeof WEIGHTS, RegExp> = {
  cardiovascular:
    /chol|[HL]DL|lipo|\b(apo|lp\b|TC\b|TG\b|[SD]?BP\b)|trig|pressure|stolic|troponin|BNP|CK-?MB|homocyst|hs-?CRP|[胆膽]固醇|脂(?!肪肝)|血压|[缩张]压|肌钙|钠肽|半胱|斑块|动脉|心肌|房颤|冠心|心梗|hypertension|carotid|coronary|aortic|atrial/i,
  metabolic:
    /glu|diabet|gout|痛风|sugar|a1c|glyc|insulin|peptide|uric|urate|trig|\b(UA|TG|BMI|F[BP]G)\b|weight|糖|胰岛|C肽|尿酸|甘油|体重/i,
  liver:
    /\b(ALT|AST|GGT|AL[PB]|S?G[OP]T|[TDI]BIL|AFP)\b|transaminase|transferase|bili|alk\w* phos|^albumin(?!.*(urin|creat))|hepat|\bhep [A-E]\b|\bH[BC](V|[sec]A[gb])|liver|steatosis|cirrhosis|[转轉][氨胺移肽]酶|[胆膽][红紅汁]|碱性磷酸|^(血清)?白蛋白|肝|甲胎/i,
  kidney:
    /GFR|kidney|renal|nephr|glomerul|creat(?!ine)|\b(CREA?|Cr|BUN|U?ACR)\b|urea(?! breath)|cystatin|microalb|(protein|albumin|blood|RBC).*(urin|\bU[AR]\b)|(urin|\bU[AR]\b).*(protein|albumin|blood|RBC)|肌酸?酐|尿素(?!呼气)|[肾腎]|胱抑素|微量白蛋白|微球蛋白|尿.*蛋白|^蛋白质|[潜隐]血.*尿|尿[潜隐]血/i,
};

export const MODERATE_FROM = 1;
export const HIGH_FROM = 6;
/** A risk is only called low when an input of this weight was measured. */
export const KEY_WEIGHT = 3;
