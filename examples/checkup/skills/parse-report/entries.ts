import { analyteOf } from "./analytes.ts";
import { byColumns, type Fields, type Header, headerOf } from "./columns.ts";
import { byPhrases } from "./phrases.ts";
import { lineOf } from "./text.ts";
import { isValue, tokenize } from "./tokens.ts";
import type { Entry, Row } from "./types.ts";
import type { Vitals } from "./vitals.ts";

const NOT_BLOOD =
  /尿常规|尿液|尿检|尿沉渣|尿生化|^尿$|urinalysis|\burine\b|粪|便常规|stool|脑脊液|\bCSF\b|[胸腹]水|精液|semen|body fluid|糖耐量|glucose tolerance|\bOGTT\b/i;
const BLOOD =
  /blood (count|test|chem)|^blood$|serum|plasma|chemi|panel|profile|function|lipids|ha?ematology|diabet|\bCBC\b|血常规|血清|血浆|全血|血液|血脂|血糖|生化|功能|肝功|肾功|电解质|electrolytes|thyroid|\b[BC]MP\b/i;
/** Nobody measures these in urine, so they end a urine section that no heading closed. */
const BLOOD_ONLY = /^(hba1c|total_cholesterol|triglycerides|[hl]dl|alt|ast|ggt|platelets)$/;
const PROSE =
  /(\b(for|with|the|is|are|of|and|between|as|by|be|been|that|when|should|may)\b.*){2}|^with |et al\b|\b(indicates|suggests|[Cc]onsistent with)\b|建议|备注|注:|每[日天]|控制在/;
/** The year, volume and pages of a paper, or a link, under a result. */
const CITATION = /\b(19|20)\d\d; ?\d+ ?[(:]|^\(?https?:\S+$/;
/** The limits at which the lab telephones the doctor. */
const CRITICAL_LIMITS =
  /^(?:(?:critical|panic) (?:value|range|limit)s?|危急值(?:范围|标准|界限)?) ?:(?:\D*[<>≤≥] ?[\d.]+)+\D*$/i;
const FORMULA = /^\(|CKD|MDRD|EPI\b|^(?:if|non|by|estimated|calc\w*|rate)\b|公式/i;
const SPECIMEN = /(?:specimen|sample|标本|样本)(?: type|类型|种类)?\s?:\s?(\S+)/i;
/** Stars, daggers, China's "HR" for a result that hospitals share, "[1]", a raised letter or number, and the site codes of US labs: "01, 02". */
const FOOTNOTES =
  /^(?:[*★☆△▲#†‡\s]|[[【(]?\p{sc=Han}{0,3}HR[\]】)]?(?= ?\p{sc=Han}))+|(?:[*★☆△†‡§:]|\s?\^[\da-z,]+|\s?[[(]\d[\])]|,? 0\d| [A-C](?=,? 0\d))+$/gu;

function entryOf(fields: Fields, row: number, place: string, text: string): Entry {
  const { name = "", code = "", result = "", unit = "", flag = "", low, high } = fields;
  const [least, most] = [low, high].map((limit) => (/\d/.test(limit ?? "") ? limit : undefined));
  const limits = least && most ? `${least}-${most}` : least ? `≥${least}` : most ? `≤${most}` : "";
  const entry: Entry = {
    row,
    place,
    text,
    name: name.replace(FOOTNOTES, ""),
    code,
    result: result.replace(/\s?(\^[\da-z,]+|\[\d\]|[†‡])$/, ""),
    unit,
    flag,
    day: fields.date,
    range: fields.range || limits,
  };
  if (!result && fields.previous) entry.problem = "no_value";
  return entry;
}

function joined(first: string, second: string): string {
  return /[\p{sc=Han}-]$/u.test(first) ? first + second : `${first} ${second}`.trim();
}

/** Whether two lines make one test's name. A word that both lines hold belongs to two tests. */
function namesOneTest(first: string, second: string): boolean {
  // Any words may follow eGFR in a name, so only those of a formula continue it.
  if (analyteOf(first)?.id === "egfr") return FORMULA.test(second);
  return (
    first.toLowerCase() !== second.toLowerCase().replace(/,$/, "") &&
    Boolean(analyteOf(joined(first, second)))
  );
}

const isFragment = (entry: Entry | undefined): entry is Entry =>
  Boolean(entry && !entry.result && !entry.problem);
const isTitle = (name: string) => name.split(" ").length <= 6 && !/建议|请|recommend|please/i.test(name);
const isOpen = (name: string) =>
  /([-,/]|\([^)]*|^(non|非|极|(in)?direct|[直间]接|small dense|小而密.*))$/i.test(name);

/** Joins names and ranges that wrap onto the line above or below their value. */
function unwrap(panel: Entry[]): Entry[] {
  const used = new Set<Entry>();
  for (const [index, entry] of panel.entries()) {
    if (!entry.result) continue;
    const neighbour = (offset: number) => {
      const other = panel[index + offset];
      const isBeside = isFragment(other) && other.row === entry.row + offset;
      return isBeside && !used.has(other) && !(other.inProse && (other.inTable || other.name))
        ? other
        : undefined;
    };
    const above = neighbour(-1);
    const nameless = !entry.name;
    // A wrapped line sometimes holds a piece of the name and a piece of the range.
    const absorb = (other: Entry, name: string) => {
      entry.name = name;
      entry.unit ||= other.unit;
      entry.flag ||= other.flag;
      entry.range = (
        other === above ? `${other.range} ${entry.range}` : `${entry.range} ${other.range}`
      ).trim();
      entry.wrapped = [...(entry.wrapped ?? []), other.place];
      used.add(other);
    };
    if (above) {
      const name = joined(above.name, entry.name);
      const completes =
        above.name &&
        (nameless ||
          isOpen(above.name) ||
          (/^[a-z(]/.test(entry.name) && !analyteOf(entry.name)) ||
          namesOneTest(above.name, entry.name));
      // Only a table's cell wraps on both sides of its value. Elsewhere the range below is the test's own.
      const under = neighbour(1);
      const hasRange = entry.range || (!entry.inTable && under?.range && !under.name);
      if (completes || (!above.name && !hasRange)) absorb(above, name);
    }
    for (let offset = 1, below = neighbour(1); below; below = neighbour(++offset)) {
      const name = joined(entry.name, below.name);
      const next = panel[index + offset + 1];
      const leadsNext = next?.result && below.name && (!next.name || namesOneTest(below.name, next.name));
      const continues =
        !below.name ||
        isOpen(entry.name) ||
        (/^([a-z]{2}|\()/.test(below.name) && below.text.startsWith(below.name.slice(0, 2))) ||
        (entry.name && analyteOf(name) && !(entry.range && (below.range || offset > 1))) ||
        /^(ratio|比值?|urine)$/i.test(below.name);
      const isAnotherTest = below.range && analyteOf(entry.name) && analyteOf(below.name) && !analyteOf(name);
      if (!continues || leadsNext || isAnotherTest) break;
      absorb(below, name);
    }
  }
  // A test with no result keeps the range under it, which could otherwise be any test's.
  const left = panel.filter((entry) => !used.has(entry));
  return left.filter((entry, index) => {
    const above = left[index - 1];
    const isOrphan = isFragment(entry) && !entry.name && entry.range;
    if (!isOrphan || !isFragment(above) || !above.name || above.range || above.row !== entry.row - 1)
      return true;
    above.range = entry.range;
    return false;
  });
}

/** Turns rows into one entry for each test, handing body measurements to `vitals` on the way. */
export function entriesOf(rows: Row[], vitals: Vitals): Entry[] {
  const panels: Entry[][] = [];
  let header: Header | undefined;
  let specimen: string | undefined;
  const enter = (heading: string) => {
    if (/血常规|blood (and|&)/i.test(heading)) specimen = undefined;
    else if (NOT_BLOOD.test(heading)) specimen = /尿|urin/i.test(heading) ? "urine" : heading;
    else if (BLOOD.test(heading)) specimen = undefined;
  };
  const add = (panel: number, entry: Entry) => {
    const isAlone = panels[panel]?.at(-1)?.row !== entry.row;
    if (isAlone && !entry.result && !entry.range && !entry.unit && isTitle(entry.name)) enter(entry.name);
    if (specimen && BLOOD_ONLY.test(analyteOf(entry.name)?.id ?? "")) specimen = undefined;
    panels[panel] ??= [];
    panels[panel].push({ ...entry, specimen });
  };

  for (const [index, row] of rows.entries()) {
    const line = lineOf(row);
    if (!/[\p{L}\p{N}]/u.test(line) || CITATION.test(line) || CRITICAL_LIMITS.test(line)) continue;
    const found = headerOf(row);
    header = found ?? header;
    if (found) continue;
    enter(SPECIMEN.exec(line)?.[1] ?? "");

    // A heading may stand in any column.
    if (row.cells.filter(({ text }) => text).length === 1 && isTitle(line) && !tokenize(line).some(isValue))
      enter(line);

    const inProse = PROSE.test(line.slice(0, 300));
    const columns = header && byColumns(row, header);
    if (
      columns &&
      !columns.some(
        ({ name = "", result = "" }) => /:./.test(`${name} ${result}`) && !/^[\d.]+$/.test(result),
      )
    ) {
      for (const [panel, fields] of columns.entries()) {
        const text = columns.length > 1 ? Object.values(fields).join(" ") : line;
        const measure = `${fields.name ?? ""} ${fields.result ?? ""} ${fields.unit ?? ""}`;
        if (!text || vitals.take(measure, row.place) !== measure) continue;
        if (fields.section) specimen = undefined;
        enter(fields.section ?? "");
        add(panel, { ...entryOf(fields, index, row.place, text), inTable: true, inProse });
      }
      continue;
    }
    const rest = vitals.take(line, row.place);
    for (const [position, phrase] of byPhrases(rest, header).entries()) {
      if (rest !== line && !phrase.name) continue;
      const entry = entryOf(phrase, index, row.place, phrase.text);
      // One number under two columns of results could belong to either.
      if (entry.problem) entry.problem = "several_values";
      const isRemark =
        position > 0 && !entry.result && !entry.range && !entry.problem && !analyteOf(entry.name);
      if (!isRemark) add(0, { ...entry, inProse });
    }
  }
  return panels.flatMap(unwrap);
}
