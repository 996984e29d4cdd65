// Excerpts in the layouts of particular labs, hospitals and portals. All are invented.
import { expect, test } from "vitest";
import { digest, parseFile } from "./checkup-support.ts";

test.each<[string, string, string[]]>([
  [
    "a result that touches its name, a bound, and earlier results",
    `Test                Current Result and Flag     Previous Result and Date    Units       Reference Interval
Bilirubin, Total 01 <0.2                        0.4    04/02/2026           mg/dL       0.0-1.2
LDL Chol Calc (NIH) 88                          141    04/02/2026           mg/dL       0-99
VLDL Cholesterol Cal 45   High                  20     04/02/2026           mg/dL       5-40
ALT 01                                          70     04/02/2026           IU/L        0-44`,
    ["total_bilirubin <0.2 normal", "ldl 88 normal", "vldl 45 high 12.5", "? several_values"],
  ],
  [
    "ranges for children and for adults",
    "Age: 45\nALP 200 U/L Child: 100-400 Adult: 40-130\n肌酐 90 μmol/L 儿童:27-62 成人:57-97",
    ["alp 200 high 53.8", "creatinine 90 normal"],
  ],
  [
    "ranges for groups, where the report doesn't say which applies",
    "ALT 20 U/L 0-40\nALP 200 U/L Child: 100-400 Adult: 40-130\nGlucose 120 mg/dL Random: 70-140 Fasting: 70-99",
    ["alt 20 normal", "? range_unclear", "? range_unclear"],
  ],
  [
    "a site code that closes each line",
    "Glucose, Serum 88 mg/dL 65 - 99 01\nLDL/HDL Ratio 2.1 ratio 0.0 - 3.6 01",
    ["fasting_glucose 88 normal", "LDL/HDL Ratio 2.1 normal"],
  ],
  [
    "a citation, and a legend under the lab's own range",
    `Martin SS et al. JAMA. 2013;310(19): 2061-2068
VITAMIN D,25-OH,TOTAL,IA   160   30-100 ng/mL\n  Deficiency: <20 ng/mL\n  Optimal: > or = 30 ng/mL`,
    ["vitamin_d 160 high 60"],
  ],
  [
    "a note of several lines with numbers in it",
    "CREATININE 0.95 0.70-1.30 mg/dL\nFor patients >49 years of age, the reference limit\nfor this test is approximately 13% higher for some",
    ["creatinine 0.95 normal", "? not_a_test"],
  ],
  [
    "cards with gauges, buttons, dates and earlier results",
    `Sodium\nView trends\nNormal range: 136 - 145 mmol/L\n136\t145\n139
Glucose\nNormal range: 70 - 99 mg/dL\n70\n99\n118High
Creatinine\nNov 3, 2026\nNormal range: 0.60 - 1.10 mg/dL\nYour value is 1.42 mg/dL\nThis value is High
Hemoglobin A1C\nNormal range: 4.0 - 5.6 %\nPrevious value: 5.2\nValue 7.1
尿酸\n参考值：208-428μmol/L\n520↑`,
    [
      "sodium 139 normal",
      "fasting_glucose 118 high 19.2",
      "creatinine 1.42 high 29.1",
      "hba1c 7.1 high 26.8",
      "uric_acid 520 high 21.5",
    ],
  ],
  [
    "a name whose result is lost",
    "Glucose 90 mg/dL 70-99\nHemoglobin A1c\nRun on analyzer two\nFinal 7.1 6.0",
    ["fasting_glucose 90 normal", "? no_value", "? several_values"],
  ],
  [
    "a value between two tiers, and a middle tier",
    "HDL 52 mg/dL Low: <40 Optimal: >=60\nhs-CRP 4.2 mg/L Low risk <1.0; Average 1.0-3.0; High risk >3.0",
    ["hs-CRP 4.2 high 320", "? range_unclear"],
  ],
  [
    "ranges by age",
    `性别：男 年龄：72岁\n肌酐 105 μmol/L 男(20~59岁):57~97 男(60~79岁):57~111
PSA 5.0 ng/mL 40-49 yrs: 0-2.5; 70-79 yrs: 0-6.5\n尿素 5.0 mmol/L 20-59岁 3.1-8.0`,
    ["creatinine 105 normal", "PSA 5 normal", "? range_unclear"],
  ],
  [
    "bounds as results, after their ranges",
    "Test Reference Range Result Units\nCRP <5.0 <0.5 mg/L\nTroponin T <14 >10000 ng/L",
    ["CRP <0.5 normal", "Troponin T >10000 high"],
  ],
  [
    "a wrapped name next to another",
    `Low Density Lipoprotein     95    mg/dL    <100\nCholesterol\nCholesterol,                38    mg/dL    >40\nHDL`,
    ["ldl 95 normal", "hdl 38 low -5"],
  ],
  [
    "urine strips with flags, amounts and short names",
    "Protein, Ur 30 mg/dL Negative\n尿常规\n葡萄糖(GLU) 28 mmol/L 阴性\nKETONES 2+ A NEGATIVE\nWBC 10-20 A < OR = 5 /HPF",
    [
      "urine_protein 30 abnormal",
      "urine_glucose 28 abnormal",
      "KETONES (urine) 2+ abnormal",
      "WBC (urine) 10-20 high",
    ],
  ],
  [
    "results in two units",
    "Glucose: 6.4 mmol/L (115 mg/dL) ref 3.9-5.5 mmol/L (70-99 mg/dL)\nCholesterol: 4.91 mmol/L (190 mg/dL) [<200 mg/dL]",
    ["fasting_glucose 6.4 high 16.4", "total_cholesterol 190 normal"],
  ],
  [
    "two numbered panels with no heading for the numbers",
    "1 血小板 420↑ 125-350 10^9/L   16 血红蛋白 100↓ 115-150 g/L",
    ["platelets 420 high 20", "hemoglobin 100 low -13"],
  ],
  [
    "a numbered summary",
    "1、【尿酸增高】血尿酸 536 μmol/L\n2、空腹血糖偏高（6.5mmol/L），空腹血糖≥7.0mmol/L时请就诊。\n4、脂肪肝（中度）\n小结：1.肥胖 2.血压增高\nALT 28 U/L 9-50",
    [
      "uric_acid 536 high 27.6",
      "fasting_glucose 6.5 high",
      "alt 28 normal",
      "? no_value",
      "? written_finding",
    ],
  ],
  [
    "the timed samples of a tolerance test",
    "葡萄糖(空腹) 5.2 mmol/L 3.9-6.1\n葡萄糖(120分钟) 11.7 mmol/L 3.9-7.8\n2 HOUR SPECIMEN 210 mg/dL <140",
    ["fasting_glucose 5.2 normal", "葡萄糖(120分钟) 11.7 high 50", "2 HOUR SPECIMEN 210 high 50"],
  ],
  [
    "earlier results within a line",
    "Cholesterol 182 mg/dL (previous: 240) Range <200\n尿酸 上次380 本次520 μmol/L 208-428\nALT 22 -> 95 U/L",
    ["total_cholesterol 182 normal", "uric_acid 520 high 21.5", "? several_values"],
  ],
  [
    "sentences about change",
    "A1c was 5.5% last year and is now 6.7%.\nI want my triglycerides under 150 mg/dL.\n去年空腹血糖5.0，今年7.8。尿酸从520降到380。\nALT was 20 last year.",
    [
      "hba1c 6.7 high 17.5",
      "fasting_glucose 7.8 high 27.9",
      "uric_acid 380 normal",
      "? no_value",
      "? several_values",
    ],
  ],
  [
    "two visits",
    "Collected: 11/10/2026\nGlucose 90 70-99 mg/dL\nCollected: 01/10/2025\nGlucose 160 H 70-99 mg/dL\nALT 20 7-55 U/L",
    ["fasting_glucose 90 normal", "alt 20 normal"],
  ],
  [
    "two visits whose dates stand under them",
    "ALT 20 7-55 U/L\nGlucose 90 70-99 mg/dL\nCollected: 11/10/2026\nGlucose 160 H 70-99 mg/dL\nCollected: 01/10/2025",
    ["alt 20 normal", "? conflict", "? conflict"],
  ],
  [
    "columns with short years and times",
    "Test Name\t11/02/26 06:10\t10/30/25 05:40\tReference Range\nCreatinine\t2.4 H\t1.0\t0.6-1.2",
    ["creatinine 2.4 high 100"],
  ],
  [
    "leaders, a hyphen and a bracketed power",
    "AST.......80 U/L 10-40\nLDL-160 mg/dL <100\nPlatelet 1,000 x10(3)/mcL 150-400\nHgb 13.0 g/dL 12-16",
    ["ast 80 high 100", "ldl 160 high 60", "platelets 1000 high 150", "hemoglobin 13 normal"],
  ],
  [
    "ranges under an unknown heading",
    "Test\tResult\tUnit\tExpected\nLDL\t120\tmg/dL\t<100",
    ["ldl 120 high 20"],
  ],
  [
    "a portal's table with each name above its row",
    "Component\nRef Range & Units\t2 d ago\t6 mo ago\t1 yr ago\nHemoglobin A1C\n4.0 - 5.6 %\t7.0 High\t5.5\t5.4\nGlucose\n70 - 99 mg/dL\t95\t130 High\t88",
    ["hba1c 7 high 25", "fasting_glucose 95 normal"],
  ],
  [
    "the same table pasted with single spaces",
    "Component Ref Range & Units 11/2/26 0810 5/1/26 0900\nCreatinine 0.60 - 1.20 mg/dL 1.80 High 0.90\nALT 7 - 35 U/L 20 60 High",
    ["creatinine 1.8 high 50", "alt 20 normal"],
  ],
  [
    "cards that say where a value stands",
    "Cholesterol, Total\n220 mg/dL\nAbove Range\nReference Range: 100-176\nGlucose\nOut of Range\n132\n70-99 mg/dL",
    ["total_cholesterol 220 high 25", "fasting_glucose 132 high 33.3"],
  ],
  [
    "a sample taken after a meal",
    "采血时间：2026-11-02 14:30 餐后2小时\n葡萄糖 7.0 3.9-7.8 mmol/L",
    ["random_glucose 7 normal"],
  ],
  [
    "traditional characters beside English",
    "飯前血糖 AC Sugar 128 H mg/dL 70-99\n肌酸酐 Creatinine 1.0 mg/dL 0.7-1.3",
    ["fasting_glucose 128 high 29.3", "creatinine 1 normal"],
  ],
])("reads %s", async (_, text, expected) => {
  expect(digest(await parseFile(text))).toEqual(expected);
});

test.each([
  ["Magnesium 0.6 C* mg/dL 1.7-2.2", true],
  ["Troponin I 1.32 !! ng/mL <=0.04", true],
  ["肌钙蛋白I >50.00 ★危 ng/mL <0.03", true],
  ["钾 6.9 3.5-5.3", true],
  ["Glucose >600 mg/dL 70-99", true],
  ["CRITICAL VALUE called to and read back by RN Smith", true],
  ["Critical values are called to the ordering physician.", false],
  ["注：↑偏高 ↓偏低 ★危急值", false],
  ["Na 140 CL 101", false],
  ["Temperature 36.8 C", false],
  ["My glucose is 7.2!", false],
])("%s is urgent: %s", async (line, isUrgent) => {
  const { critical } = await parseFile(`ALT 20 U/L 0-40\n${line}`);
  expect(critical.map(({ place }) => place)).toEqual(isUrgent ? ["2"] : []);
});

test("takes a lab's panic codes as urgent", async () => {
  const { critical } = await parseFile(
    "Test\tResult\tFlag\tRange\nCalcium\t14.1\tHP\t8.5-10.2\nPlatelets\t9\tPL\t150-400",
  );
  expect(critical.map(({ place }) => place)).toEqual(["2", "3"]);
});

test("reads a person and a blood pressure from sentences", async () => {
  expect(await parseFile("Age 58, male. BP 148/92 mmHg. ALT 20 U/L")).toMatchObject({
    person: { sex: "male", age: 58 },
    blood_pressure: { systolic: 148, diastolic: 92 },
  });
});
