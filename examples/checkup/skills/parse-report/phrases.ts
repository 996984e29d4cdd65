import { analyteOf, unitKey } from "./analytes.ts";
import type { Fields, Header, Role } from "./columns.ts";
import { DAY } from "./dates.ts";
import { isValue, isWithheld, type Token, textOf, tokenize } from "./tokens.ts";

export type Phrase = Fields & { text: string };

const NUMERIC: Role[] = ["result", "previous", "low", "high"];

const VERDICT = /(?:偏[高低]|[升增]高|降低)$/;
const LEADING_FLAG = /^(?:[↑↓]+ ?|(?:HH?|LL?) )/;
/** What puts a value in the past: words around the test's name, or after the value. */
const FORMERLY = /^(?:去年|上次|[之以]前)的?|(?: (?:\w+ ){1,2}from|[从由]|去年|上次(?:结果)?)$/gi;
const PAST =
  /^(?:last (?:year|month|week|time)|previously|in (?:19|20)\d\d|\w+ (?:year|month|week)s? ago)\b/i;
/** All that stands between an earlier value and the current one: "last year and is now". */
const PRESENT =
  /^(?:(?:last \w+|and|but|it|is|it's),? )*(?:now|currently|today|this (?:year|time))(?: it's| it)?$|^但?(?:现在|今年|[本这]次|目前|[降升][到至]了?)$/i;
/** An earlier result in brackets: "(previous: 240)". */
const EARLIER = /\((?:prev(?:ious(?:ly)?)?|prior|was|last|上次|前次|去年)(?![a-z])[^()]*\)/gi;

/** A test runs from its name to the next name. */
function split(tokens: Token[]): Token[][] {
  const groups: Token[][] = [[]];
  for (const [index, token] of tokens.entries()) {
    const group = groups.at(-1) ?? [];
    const next = tokens[index + 1];
    const hasValue = group.some(isValue);
    if (token.kind === "break") {
      if (next?.kind !== "range") groups.push([]);
    } else if (token.kind === "word" && hasValue) groups.push([token]);
    else if (
      hasValue &&
      /^[a-z]{3}/i.test(token.text) &&
      token.kind === "flag" &&
      /^density/i.test(next?.text ?? "")
    )
      groups.push([token]);
    else group.push(token);
  }
  return groups.filter((group) => group.length);
}

/** A remark or a method between a value and its range doesn't start another test. */
function rejoin(groups: Token[][]): Token[][] {
  const has = (group: Token[], ...kinds: Token["kind"][]) => group.some(({ kind }) => kinds.includes(kind));
  const joined: Token[][] = [];
  for (const group of groups) {
    const last = joined.at(-1);
    const isTail =
      has(group, "range") && !has(group, "number", "quality") && !analyteOf(textOf(group, "word"));
    if (last && isTail && has(last, "number") && !has(last, "range")) last.push(...group);
    else joined.push(group);
  }
  return joined;
}

/** Drops what a sentence puts around a name: "请看报告：我的尿酸是", "and my LDL was". */
function nameIn(text: string): string {
  const clause =
    text
      .replace(/[\s:=([,.]+$/, "")
      .split(/:|】(?=.)|(?<=\p{sc=Han}),|\. /u)
      .at(-1) ?? "";
  return clause.replace(/^.*(\bmy |我的)|^\s*and |( is| was| of|是|为)$/gi, "").trim();
}

/** Of a result that is printed in two units, keeps the one in the unit of the range. */
function inOneUnit(tokens: Token[]): Token[] {
  const unitAt = (index: number) => {
    const token = [tokens[index], tokens[index + 1]].find((each) => each && !isValue(each));
    return token?.kind === "unit" ? unitKey(token.text) : undefined;
  };
  const units = tokens.flatMap(({ kind }, index) => (kind === "number" ? [unitAt(index)] : []));
  if (units.length !== 2 || units.includes(undefined) || units[0] === units[1]) return tokens;
  const rangeAt = tokens.findIndex(({ kind }) => kind === "range");
  const kept = rangeAt < 0 ? units[0] : unitAt(rangeAt);
  return kept && units.includes(kept)
    ? tokens.filter((_, index) => (unitAt(index) ?? kept) === kept)
    : tokens;
}

function phraseOf(line: string, group: Token[], header: Header | undefined): Phrase {
  const last = group.at(-1)?.to ?? 0;
  const end = last + Number(line[last] === ")");
  const text = line.slice(group[0]?.from, end);
  const valueAt = group.findIndex(isValue);
  const head = valueAt < 0 ? group : group.slice(0, valueAt);
  const nameEnd = head.findLastIndex(({ kind }) => kind === "word") + 1;
  const label = nameEnd ? nameIn(line.slice(group[0]?.from, group[nameEnd]?.from ?? end)) : "";
  // "空腹血糖偏高" and "H Glucose" are each a name and a flag.
  const bare = label.replace(VERDICT, "").replace(LEADING_FLAG, "");
  const name = analyteOf(bare) || /^(?:[↑↓]|HH |LL )/.test(label) ? bare : label;

  const rest = inOneUnit(group.slice(nameEnd));
  const measured = rest.some(({ kind }) => kind === "number");
  const roles = (header?.columns ?? []).filter(({ panel }) => !panel).map(({ role }) => role);
  const numeric = roles.filter((role) => NUMERIC.includes(role));
  let ranges = rest.filter(({ kind }) => kind === "range");
  let values = rest.filter(({ kind }) => kind === (measured ? "number" : "quality"));
  // A result such as "<0.5" looks like a range, and only the order of the columns tells them apart.
  const measures = rest.filter(({ kind }) => kind === "number" || kind === "range");
  const isBound = measured
    ? measures.length === numeric.length + 1
    : values.every(({ from }) => from > (ranges[0]?.from ?? 0));
  if (isBound && ranges.length > 1 && name && !(measured && ranges.some(({ text }) => /\p{L}/u.test(text)))) {
    const count = measured ? numeric.length : 1;
    const isRangeFirst = roles.includes("range") && roles.indexOf("range") < roles.indexOf("result");
    values = measures.splice(isRangeFirst ? -count : 0, count);
    ranges = measures;
  }
  // "阴性(-)" is one result, and a later quality is the expected one.
  if (!measured)
    values = values.filter(
      (token, index) => !index || line[token.from - 1] !== "(" || !/^[-+\d]/.test(token.text),
    );
  // "阴性或阳性" allows either.
  const allowed = values.findLastIndex((token) => !/(或|\bor) ?$/i.test(line.slice(0, token.from)));
  if (!measured && allowed > 0 && allowed < values.length - 1) ranges = values.splice(allowed);
  else if (!measured && values.length === Math.max(numeric.length, 1) + 1) ranges = values.splice(-1);
  // "30 mg/dL Negative": an amount, and what was expected.
  const closing = rest.at(-1);
  if (measured && !ranges.length && closing?.kind === "quality" && /\p{L}/u.test(closing.text))
    ranges = [closing];

  // A flag straight after an earlier result is that result's, unless flags have a column of their own.
  const isPaired = values.length === numeric.length && !roles.includes("flag");
  const earlier = values.filter((_, index) => isPaired && numeric[index] === "previous");
  const current = rest.filter((_, index) => !earlier.some((value) => value === rest[index - 1]));

  const fields: Phrase = {
    text,
    name,
    unit: [...new Set(textOf(rest, "unit").split(/ (?=\S*\/)/))].join(" "),
    flag: `${label.replace(name, "")} ${textOf(current, "flag")}`.trim(),
    range: ranges.map((token) => token.text).join(" "),
  };
  if (roles.includes("date")) fields.date = new RegExp(DAY).exec(line)?.[0];
  if (isWithheld(rest)) fields.result = textOf(rest, "quality");
  else if (values.length === numeric.length) {
    for (const [index, role] of numeric.entries())
      fields[role] = `${fields[role] ?? ""} ${values[index]?.text}`.trim();
  } else if (numeric.length > 1 && values.length === 1 && (roles.includes("previous") || !ranges.length))
    fields.previous = values[0]?.text;
  else fields.result = values.map((token) => token.text).join(" ");
  return fields;
}

/** A sentence may tell how a result has changed. Its first number is then not the current one. */
function withoutHistory(phrases: Phrase[]): Phrase[] {
  const replaced = new Set<Phrase>();
  return phrases.flatMap((phrase, index): Phrase | [] => {
    if (replaced.has(phrase)) return [];
    const next = phrases[index + 1];
    const name = phrase.name?.replace(FORMERLY, "") ?? "";
    if (!analyteOf(name)) return phrase;
    if (next?.result && PRESENT.test(next.name ?? "")) {
      replaced.add(next);
      const text = `${phrase.text} ${next.text}`;
      return { ...next, name, text, unit: next.unit || phrase.unit, range: next.range || phrase.range };
    }
    const isPast = name !== phrase.name || PAST.test(next?.text ?? "");
    return isPast ? { name, text: phrase.text, previous: phrase.result || phrase.range } : phrase;
  });
}

/** A small number that touches an unknown Chinese name belongs to it: "碳13呼气试验", "白介素6 12.5". */
function withNamesWhole(tokens: Token[]): Token[] {
  const isTest = tokens.some(({ kind }) => kind === "range" || kind === "quality");
  return tokens.map((token, index) => {
    const [before, after] = [tokens[index - 1], tokens[index + 1]];
    const touches = before?.to === token.from && /\p{sc=Han}-?$/u.test(before.text) && before.kind === "word";
    const goesOn = after?.kind === "word" ? after.from === token.to : after?.kind === "number";
    const isPart = isTest && touches && goesOn && /^\d\d?$/.test(token.text) && !analyteOf(before.text);
    return isPart ? { ...token, kind: "word" } : token;
  });
}

/** Reads a line that has no usable columns by what its pieces look like. */
export function byPhrases(text: string, header: Header | undefined): Phrase[] {
  // US labs print a site code such as "01", or a footnote's mark, between the name and the value.
  // It may also close the line, as "01" or "[640]".
  const line = text
    .replace(EARLIER, "")
    .replace(/\b([a-z][a-z\d]+)-(?=\d)/gi, (whole, name) => (analyteOf(name) ? `${name} ` : whole))
    .replace(/(?<=\bfrom [\d.]+%?(?: [a-z/]+)?) to (?=\d)/i, " now ")
    .replace(/ (?:\[\d+\]|0[1-9])$/, "")
    .replace(/(?<=[a-z)\p{sc=Han}])(?: ?\^\d\d?|(?:,? 0\d)+| ?\[\d\])(?= [<>]?\d[\d.]* )/giu, "");
  const numbered = header?.columns.some(({ role }) => role === "index") || /^\d{1,3} \p{L}/u.test(line);
  const tokens = withNamesWhole(tokenize(line)).filter((token, index, all) => {
    if (token.text === "-" && index === 0) return false;
    const isCount =
      token.kind === "number" && /^\d{1,3}$/.test(token.text) && all[index + 1]?.kind === "word";
    return !(isCount && (index === 0 || (numbered && index > 1 && all[index - 1]?.kind !== "word")));
  });
  return withoutHistory(rejoin(split(tokens)).map((group) => phraseOf(line, group, header)));
}
