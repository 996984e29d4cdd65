import { stripVTControlCharacters } from "node:util";
import { DAY } from "./dates.ts";

const r = String.raw;

export const NUMBER = r`(?:\d+(?:[.,]\d+)*|\.\d+)(?:[eE][+-]\d+)?`;
export const BELOW = r`<\s?(?:or\s?)?=|≤|≦|<|up to|less than|below|under|小于等于|小于|低于|不超过|不高于`;
export const ABOVE = r`>\s?(?:or\s?)?=|≥|≧|>|greater than|more than|above|大于等于|大于|高于|超过|不低于`;
export const BETWEEN = r`\s?(?:-{1,2}|~|to|至)\s?`;

const SEX = r`(?:[男女]性?|(?:fe)?males?|(?:wo)?men|[MF])`;
/** What labs call the healthy tier of a range, and the other tiers. */
export const HEALTHY_TIER = r`(?<!near |above |ab|in)(?:desirable|optimal|normal|sufficien(?:t|cy)|low(?:er)? risk|non-?diabetic)|(?:合适|理想|正常|适宜|充足|低危)(?:水平|人群)?|低风险`;
export const OTHER_TIER = r`(?:near|above) optimal|borderline(?: high)?|(?:pre-?)?diabet(?:es|ic)|impaired|(?:increased|high(?:er)?) risk|(?:average|moderate|intermediate)(?: risk)?|(?:de|insuf)ficien(?:t|cy)|toxic(?:ity)?|very high|stage \d[ab]?|\bG\d[ab]?(?=[ :])|(?:CKD ?)?\d[ab]?期|边缘(?:升高|性)?|糖尿病(?:前期)?|缺乏|不足|[中高]风险|[极超]?[中高]危(?:人群)?`;
const TIER = `(?:${HEALTHY_TIER}|${OTHER_TIER})`;
/** Alone, these are flags. Among other tiers they name one. */
export const FLAG_TIER = "high|low|elevated|abnormal|[升增偏]高|降低|偏低";
export const CRITICAL = r`(?:critical(?:ly)?|crit|panic|alert)(?![a-z])|危急值?|危(?!\p{sc=Han})`;
const AMOUNT = r`(?:[mμunpfk]?(?:mol|g|IU|U|Eq|L|Osm|m)|mcg|cells|copies|K|thous[a-z]*|mill[a-z]*|beats|[RA]U|S|个|次)`;
const PER = r`\/\(?(?:[dmμuf]?L|mcL|mol|mmol|m?g|kg|min|hr?|24\s?h|d|[HL]PF?|CO|c?mm\^?3?|cumm|m\^?2|分钟?)(?![a-z])`;
export const UNIT = [
  r`[x×*]?\s?10(?:[\^*E~]?\d{1,2}|\(\d\d?\))\s?${PER}`,
  r`mL\/\(?min(?:[\/·* ]\(?1\.73\s?(?:m[\^*]?2)?\)?)?`,
  `${AMOUNT}?${PER}`,
  r`%|(?:fL|pg|mm\s?Hg|kPa|kg|cm|bpm|sec(?:onds)?|COI)(?![a-z\d])|秒`,
].join("|");

export const NEGATIVE = r`(?:negative|neg|non[- ]?(?:reactive|detected)|not (?:detected|seen|present)|undetect(?:ed|able)|none seen|none|absent|nil|normal)(?![a-z])|阴性|未见异常|未见|未检出|无反应性?|正常|-(?![\d.a-z\p{sc=Han}])`;
export const POSITIVE = r`(?:positive|pos|reactive|detected|present|trace)(?![a-z])|(?:indeterminate|equivocal)(?![a-z]|:? ?[\d<>])|弱?阳性|有反应性?|[1-4]\+|\+-|\+\/-|±|\++`;

/** What stands in place of a result that isn't there. */
export const WITHHELD = r`(?:pending|in pro(?:cess|gress)|(?:will|to) follow|cancell?ed|canc|TNP|QNS|(?:test )?not (?:performed|done|calculated|reported)|unable to \w+|see (?:comment|note|below)s?|ha?emoly[sz]ed)(?![a-z])|(?:结果)?(?:待[回查出报]|未[出回])|[未弃拒]检(?:测|查)?(?![出测查见])|未做|已?取消|标本(?:溶血|凝固|量?不足)`;
/** How a sample of urine looks. */
const APPEARANCE = r`(?:(?:light |dark |pale )?yellow|straw|amber|colou?rless|clear|cloudy|turbid|hazy)(?![a-z])|(?:[淡浅深]?黄色|清[晰亮澈]|透明|微?[浑混]浊)(?!\p{sc=Han})`;

/** A dilution, such as 1:320. It counts as its second number. */
const TITRE = r`1:(?:2|4|8|16|32|64|128|256|512|1024|[1248]0|160|320|640|1280|2560|100|1000|3200)(?![\d:]|\s?[ap]m)`;
const SIGNED = `-?${NUMBER}`;
const LIMITS = r`(?:${SIGNED}%?${BETWEEN}${SIGNED}|(?:${BELOW}|${ABOVE})\s?${SIGNED}|${NUMBER}以[上下])`;

/** After limits, this makes them the ages that the next range is for. */
export const YEARS = r`\s?(?:周?岁|y(?:ea)?rs?\b|y\b)`;
const AGES = r`(?:${LIMITS}${YEARS}|\d+岁以[上下])`;

export const ADULT = "adults?|成人|成年人";
export const CHILD = "child(?:ren)?|p(?:a?e)diatric|儿童|小儿";
/** Ranges for several groups of people or of samples, of which only one applies. */
const BY_GROUP = r`(?:(?:${ADULT}|${CHILD}|(?:non-?)?fasting|random|非?空腹|随机|餐后)\s?:?\s?${LIMITS}(?:\s?(?:${UNIT}))?[;,\s]*){2,}`;

const TIER_NAME = `(?:${TIER}|${FLAG_TIER})`;
const TIER_LIMITS = r`${LIMITS}(?:\s?(?:${UNIT}))?`;
/** Several tiers in a row, with their names all before their limits or all after. */
const TIERS = [r`${TIER_NAME}\s?:?\s?${TIER_LIMITS}`, r`${TIER_LIMITS}\s?[:(为]?\s?${TIER_NAME}\)?`]
  .map((tier) => r`${tier}(?:\s?[;,、/]?\s?${tier})+`)
  .join("|");

type Kind = "skip" | "break" | "word" | "range" | "unit" | "number" | "flag" | "quality";

export interface Token {
  kind: Kind;
  text: string;
  from: number;
  to: number;
}

/** The first that matches wins. */
const SCANNERS: [Kind, RegExp][] = [
  // Straight after a number, one exclamation mark only ends a sentence.
  ["flag", /(?<=\d )!+|(?<=[\dHL(] ?)!!+|(?<=\d ?[HL])!/uy],
  // The number of an item in a list.
  ["break", /^\d\d?(?:[、)]|\.(?![\da-zA-Z]))(?= ?[\p{L}【[])|(?<=[: ])\d\.(?=\p{sc=Han})/uy],
  ["break", /[;。、!?]/uy],
  // The signal behind a qualitative result: "阳性(DOB=12.6)".
  ["skip", /(?<=(?:性|tive) ?)\([a-z/]+ ?[=:] ?[\d.]+\)/iuy],
  // The second half of a limit for blood pressure.
  ["skip", /(?<=(?:[<>≤≥于过]|below|under|above) ?\d{2,3})\/\d{2,3}/iuy],
  // The works that a comment cites.
  ["skip", /\(\d(?:, ?\d)*\)(?=\.(?!\d))/uy],
  ["range", new RegExp(r`(?:${BELOW}|${ABOVE})\s?${TITRE}`, "iuy")],
  ["number", new RegExp(TITRE, "iuy")],
  ["skip", new RegExp(r`(?:${DAY})(?!\.?\d)|\d\d?:\d\d(?::\d\d)?`, "uy")],
  [
    "skip",
    /(?:ref(?:erence)?\.?(?: range| interval)?|(?:normal )?range)(?![a-z])|参考(?:范围|区间|值)?|正常(?:范围|值)/iuy,
  ],
  ["skip", /(?<=性\)?)或(?=弱?[阴阳]性)|(?:below|above) (?=[<>])/iuy],
  // Digits that belong to a name.
  [
    "word",
    /(?:CA|CYFRA|糖类抗原|癌抗原)[ -]?(?:125|15-?3|19-?9|72-?4|21-1|242|50)|(?:1,)?25[ ,-]*(?=\(?(?:OH|(?:di)?hydroxy|羟))/iuy,
  ],
  ["word", /CKD-?EPI[ ,(-]*20\d\d|20\d\d CKD-?EPI|(?:panel|profile) \(\d+\)/iuy],
  ["word", /\d\d?[ -]?(?:h|[Hh]rs?|[Hh]ours?|HOURS?|HRS?|小时)(?![a-z])/uy],
  ["word", /\d{1,3}[ -]?(?:min(?:utes?|s)?|分钟)(?![a-z])/iuy],
  // The load of a glucose tolerance test.
  ["word", /(?:50|75|100) ?(?:gm?|grams?|克)(?![a-z/])/iuy],
  ["range", new RegExp(BY_GROUP, "iuy")],
  ["range", new RegExp(TIERS, "iuy")],
  [
    "range",
    new RegExp(
      r`(?:(?:${SEX}|${TIER})\s?:?\s?)?(?:\(?${AGES}\)?\s?:?\s?)?${LIMITS}(?:\s?\((?:${SEX}|${AGES})\)|\s?\(?${TIER}\)?(?=[;,]?$))?`,
      "iuy",
    ),
  ],
  ["word", /stage \d[ab]?\b/iuy],
  ["flag", new RegExp(CRITICAL, "iuy")],
  [
    "flag",
    /(?:[HL]\*|HH?|LL?|N|(?<=\d \(?)(?<!(?:[Tt]emp|TEMP|体温)\D{0,12}[\d.]+ )C[HL*]?(?=[ )]|$)(?! [\d.]+(?:$| (?![-~])))|(?<=(?:[\d+]|tive|TIVE|race|RACE) \(?)AA?(?=[ )]|$)|[Hh]igh|HIGH|[Ll]ow|LOW|[Aa]bnormal|ABNORMAL)(?![\w/-])|[↑↓▲▼]+|偏[高低]|[升增]高|降低|异常|[高低](?!\p{sc=Han})/uy,
  ],
  ["unit", new RegExp(r`${UNIT}|(?<=\d )ratio\b`, "iuy")],
  ["quality", new RegExp(`${WITHHELD}|${POSITIVE}|${NEGATIVE}|${APPEARANCE}`, "iuy")],
  // OCR's "7.O" and "1O4" stay whole, so that they are refused rather than cut short.
  ["number", new RegExp(r`${SIGNED}(?:\.?[OolI]+(?:[\d.]+|(?![a-zA-Z/])))?`, "uy")],
  [
    "word",
    /[a-zα-ω](?:[a-zα-ω\d%#+]|[-/'](?=[a-z\d])|\.\d)*-?|(?:(?!弱?阳性|阴性|参考|(?:不?超过|不?[高低]于|[大小]于(?:等于)?) ?\d)\p{sc=Han})+-?/iuy,
  ],
];

/** Folds full-width forms, superscripts, dashes, dotted leaders and invisible characters into plain ones. */
export function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/[⁰¹²³⁴-⁹]+/g, "^$&")
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/[‐-―−]/g, "-")
    .replace(/[〜∼]/g, "~")
    .replace(/[‘’′]/g, "'")
    .replace(/[“”″]/g, '"')
    .replace(/\.{3,}/g, " ")
    .replace(/(?<=\d ?)[-=]>/g, "→")
    .replace(/\s+/g, " ")
    .trim();
}

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (let from = 0; from < text.length; ) {
    let length = 1;
    for (const [kind, scanner] of text[from] === " " ? [] : SCANNERS) {
      scanner.lastIndex = from;
      const found = scanner.exec(text)?.[0];
      if (!found) continue;
      length = found.length;
      if (kind !== "skip") tokens.push({ kind, text: found, from, to: from + length });
      break;
    }
    from += length;
  }
  return tokens;
}

const IS_WITHHELD = new RegExp(`^(?:${WITHHELD})`, "iu");

/** A number after "pending" is a date, an earlier result or part of a remark. */
export function isWithheld(tokens: Token[]): boolean {
  return IS_WITHHELD.test(tokens.find(({ kind }) => kind === "number" || kind === "quality")?.text ?? "");
}

export function isValue({ kind }: Token): boolean {
  return kind === "number" || kind === "quality" || kind === "range";
}

export function textOf(tokens: Token[], kind: Kind): string {
  return tokens
    .filter((token) => token.kind === kind)
    .map((token) => token.text)
    .join(" ");
}
