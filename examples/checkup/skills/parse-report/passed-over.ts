// Finds the lines that gave neither a result nor a problem, and still bear on the person's health.
import { type Analyte, analyteOf } from "./analytes.ts";
import { lineOf } from "./text.ts";
import type { Row, Unread } from "./types.ts";

/** In words or Chinese characters. */
const MAX_NAME = 12;
/** What a scan or an examination finds in the organs whose risk is scored. */
const FINDING =
  /脂肪肝|肝(?:硬化|纤维化)|[肝肾].{0,5}?(?:囊肿|结节|结石|结晶|占位|血管瘤|积水|萎缩)|斑块|动脉.{0,4}?(?:硬化|狭窄)|心肌缺血|心?房颤|fatty liver|steatosis|cirrhosis|(?:kidney|renal|liver|hepatic) (?:stone|calcul|cyst|lesion|mass)|nephrolithiasis|hydronephrosis|(?:carotid|coronary|aortic)\b.{0,20}(?:plaque|stenosis|calcification)|atrial fibrillation/i;
/** Labs' comments speak of these diseases too, so they count only in the person's own history. */
const HISTORY =
  /^(?:(?:既往|现病|个人病|病)史|(?:临床)?诊断|(?:past )?medical history|PMH|diagnos[ie]s)\s?:/i;
const DISEASE =
  /糖尿病|高血压|冠心病|心肌?梗|痛风|肝炎|肾[病炎]|diabetes|hypertension|coronary|gout|hepatitis|kidney disease/i;
const DENIED = /未见|未发现|无|否认|预防|避免|导致|引起|\b(?:no|not|without|negative for|risk|prevent\w*)\b/i;

function findingsIn(line: string): string {
  const clauses = line.split(/[,;。]|\. /);
  const isFinding = (clause: string) => FINDING.test(clause) || (HISTORY.test(line) && DISEASE.test(clause));
  return clauses.filter((clause) => isFinding(clause) && !DENIED.test(clause)).join(",");
}

/** The test whose name opens the line. A name of one or two letters could be any word. */
function opener(line: string): Analyte | undefined {
  const ends = [...line.matchAll(/\p{sc=Han}|[a-z\d](?![a-z\d])/giu)].slice(0, MAX_NAME);
  const names = ends.map(({ index }) => line.slice(0, index + 1)).filter((name) => !/^(\w\w?|.)$/.test(name));
  return names.map(analyteOf).findLast(Boolean);
}

/** `places` are the lines that are accounted for, and `tests` those that some line gives. */
export function passedOver(rows: Row[], places: Set<string>, tests: Set<Analyte | undefined>): Unread[] {
  return rows.flatMap((row): Unread | [] => {
    const [{ place }, text] = [row, lineOf(row)];
    const findings = findingsIn(text);
    if (findings) return { place, text: findings, reason: "written_finding" };
    // A test's name is a heading when that test follows. Otherwise its result is in words, or lost on another line.
    const test = places.has(place) ? undefined : opener(text);
    return test && !tests.has(test) ? { place, text, reason: "no_value" } : [];
  });
}
