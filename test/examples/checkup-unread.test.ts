// Lines that hold no plain result: each is read rightly or named, and keeps its area from being called low.
import { expect, test } from "vitest";
import { run as assess } from "../../examples/checkup/skills/assess-risk/main.ts";
import { digest, parseFile } from "./checkup-support.ts";

const HEALTHY = "Glucose 90 mg/dL 70-99\nLDL 90 mg/dL <100\nAST 22 U/L 10-40\nCreatinine 0.8 mg/dL 0.6-1.2";

test.each([
  ["Hemoglobin A1c In process", "metabolic"],
  ["HbA1c Pending 5.5", "metabolic"],
  ["糖化血红蛋白 结果待回", "metabolic"],
  ["Troponin I See comment", "cardiovascular"],
  ["右侧颈动脉斑块形成", "cardiovascular"],
  ["ALT Cancelled - specimen clotted", "liver"],
  ["ALT: Elevated", "liver"],
  ["谷丙转氨酶 需重新采血", "liver"],
  ["乙肝表面抗原 阳性", "liver"],
  ["Hep C Virus Ab Reactive Abnormal Non Reactive", "liver"],
  ["2、脂肪肝（中度）", "liver"],
  ["Ultrasound: mild fatty liver", "liver"],
  ["Cystatin C Pending", "kidney"],
  ["既往史：冠心病，否认糖尿病", "cardiovascular"],
  ["eGFR: Low", "kidney"],
  ["未见脂肪肝，双肾未见结石", ""],
  ["RPR Non Reactive Non Reactive", ""],
  ["Report Status: Pending", ""],
])("after %s, the area that isn't low is: %s", async (line, area) => {
  const { risks } = assess({}, {
    results: { "parse-report": await parseFile(`${HEALTHY}\n${line}`) },
  } as never);
  expect(Object.entries(risks).flatMap(([name, { level }]) => (level === "low" ? [] : name))).toEqual(
    area ? [area] : [],
  );
});

test.each<[string, string, string[]]>([
  [
    "a table with each cell on its own line",
    "项目名称\n结果\n单位\n参考范围\n空腹血糖\n7.8↑\nmmol/L\n3.9-6.1\n乙肝表面抗原\n阴性\n阴性\n肌酐\n未检\nμmol/L\n57-111",
    ["fasting_glucose 7.8 high 27.9", "乙肝表面抗原 阴性 normal", "? no_value"],
  ],
  [
    "an export that dates each row",
    "Date,Test,Result,Flag,Units,Range,Status\n2026-11-03,Ferritin,210,,ng/mL,30-400,Final\n2026-03-08,Ferritin,612,H,ng/mL,30-400,Final\n2026-11-03,Ketones,40,A,mg/dL,,Final",
    ["Ferritin 210 normal", "Ketones 40 abnormal"],
  ],
  [
    "a comment that cites its sources",
    "Triglycerides 1,204 mg/dL 0-149\nVitamin D 22.1 ng/mL 30.0-100.0\nMedicine as a level of serum 25-OH vitamin D less than 20 ng/mL (1,2).",
    ["triglycerides 1204 high 708.1", "vitamin_d 22.1 low -26.3"],
  ],
  [
    "a legend of stages, and the test after it",
    "eGFR 44 mL/min >=60\nGFR stage 3a 45-59, stage 3b 30-44, stage 4 15-29\nALT 18 U/L 0-41",
    ["egfr 44 low -26.7", "alt 18 normal", "? no_value"],
  ],
  [
    "flags before the names",
    "H  Glucose 126 mg/dL (70-99)\nHH Potassium 6.1 mmol/L (3.5-5.1)\nH pylori Ab 0.2 U/mL (0-0.8)",
    ["fasting_glucose 126 high 27.3", "potassium 6.1 high 19.6", "H pylori Ab 0.2 normal"],
  ],
  [
    "digits in Chinese names",
    "碳13尿素呼气试验 阳性(DOB=12.6) 阴性\n白介素6 12.5 pg/mL 0-7\n细胞角蛋白19片段 2.1 ng/mL <3.3",
    ["碳13尿素呼气试验 阳性 abnormal", "白介素6 12.5 high 78.6", "细胞角蛋白19片段 2.1 normal"],
  ],
  [
    "titres, a bound with its verdict, and a flag where the range is unclear",
    "ANA Titer 1:80 <1:40\n乙肝表面抗原 >250.00 阳性 IU/mL <0.05\nFerritin 410 H ng/mL Male: 30-400 Female: 13-150",
    ["ANA Titer 1:80 high", "乙肝表面抗原 >250.00 high", "Ferritin 410 high"],
  ],
  [
    "results in two systems of units",
    "Test\tResult (SI)\tRange (SI)\tResult (US)\tRange (US)\nGlucose\t6.6 mmol/L\t3.9-5.5\t119 mg/dL\t70-99",
    ["fasting_glucose 6.6 high 20"],
  ],
  [
    "a unit under the name, and a result that changed",
    "LDL-CHOLESTEROL\nmg/dL (calc)\n134 H\nReference range: <100\nMy A1c went from 6.4 to 5.9%",
    ["ldl 134 high 34", "hba1c 5.9 high 3.5"],
  ],
  [
    "a form of address that gives the sex",
    "张某 女士\n尿酸 390 μmol/L 男:208-428 女:155-357",
    ["uric_acid 390 high 9.2"],
  ],
  [
    "a test after a load, and a name with spaces in it",
    "Glucose, 1 Hr Post 50g 152 H mg/dL 65-139\n空 腹 血 糖 6.9 3.9-6.1 mmol/L",
    ["Glucose, 1 Hr Post 50g 152 high 9.4", "fasting_glucose 6.9 high 13.1"],
  ],
  [
    "a card whose flag has a label",
    "A1c\nYour Value\n6.2 %\nStandard Range\n4.0 - 5.6 %\nFlag\nH\nAverage Glucose\nYour Value\n131 mg/dL",
    ["hba1c 6.2 high 10.7", "Average Glucose 131 no_range"],
  ],
])("reads %s", async (_, text, expected) => {
  expect(digest(await parseFile(text))).toEqual(expected);
});

test("limits in a lab's notes are no results", async () => {
  const notes =
    "Critical values: K <2.8 or >6.2, Glucose <40 or >450\n尿酸超过420μmol/L为高尿酸血症，血压应低于140/90mmHg。";
  const { counts, critical, blood_pressure } = await parseFile(`${HEALTHY}\n${notes}`);
  expect([counts.indicators, critical, blood_pressure]).toEqual([4, [], null]);
});
