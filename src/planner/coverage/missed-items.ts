// Finds the items of a request's lists that no step was given, such as A200 in "the price of A100 and A200".

import { type JsonObject, leaves } from "../../base/json.ts";
import { withoutKeys } from "../../base/key-formats.ts";
import {
  BEFORE_HAN_LIST,
  BEFORE_LAST_ITEM,
  BETWEEN_ITEMS,
  HAN_ITEM,
  isCountry,
  NO_HAN_ITEM,
  NO_ITEM,
  PHRASE_ENDS,
  RANGE,
  SELECTS_ITEMS,
} from "../../language/lists.ts";
import { isSmallTalk, withoutRuledOut } from "../../router/request.ts";

export interface MissedItem {
  text: string;
  /** The value that a step was given, where this item is an id that could stand in its place. */
  like?: string;
}

/** A code, a path or an address, but no measure such as 9am or 5kg. */
const ID = String.raw`(?<![\w@/.:-])(?![\d.:]+[a-z]{1,3}\b)(?=[\w@/.:-]{0,80}[\d@/])(?=[\w@/.:-]{0,80}[A-Za-z])[\w@/.:-]{0,300}\w`;
const NUMBER = String.raw`(?<![\w.:/-])(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?![\w:/-])`;
const NAME = String.raw`(?<![\p{sc=Latin}\d])\p{Lu}\p{sc=Latin}+(?:[ -]\p{Lu}\p{sc=Latin}+){0,3}(?![\w-])`;
const WORD = String.raw`(?<![\w-])(?!and\b)[a-z]{2,}(?![\w-])`;
const QUOTED = String.raw`(?<!\w)(?:"[^"\n]{1,80}"|'[^'\n]{1,80}')|[“「《][^”」》\n]{1,80}[”」》]`;
const KINDS = Object.entries({
  id: ID,
  number: NUMBER,
  name: NAME,
  word: WORD,
  han: HAN_ITEM,
  quoted: QUOTED,
}).map(([kind, source]) => [kind, new RegExp(source, "gu")] as const);
const LONGEST_PHRASE = 4;
const CONTEXT = 40;
/** Numbers of this many digits, all of one length, are taken for ids. */
const ID_DIGITS = 4;

interface Item {
  text: string;
  start: number;
  end: number;
}

/** Items that follow one another with only a comma, an "and" or a line break between them. */
function listsOf(items: Item[], text: string, kind: string): Item[][] {
  const lists: Item[][] = [];
  for (const [at, item] of items.entries()) {
    const gap = text.slice(items[at - 1]?.end ?? 0, item.start);
    if (at > 0 && (BETWEEN_ITEMS.test(gap) || (["id", "number"].includes(kind) && gap === " ")))
      lists.at(-1)?.push(item);
    else lists.push([item]);
  }
  return lists.filter((list) => list.length > 1);
}

/** A100 and B2000 have one shape, and so do any two addresses. */
function shapeOf(id: string): string {
  return /[@/]/.exec(id)?.[0] ?? id.replace(/[a-z]+/gi, "a").replace(/\d+/g, "9");
}

/** The two words before an id or, in Chinese, the characters after it. */
function phraseOf({ start, end }: Item, text: string): string | undefined {
  const before = /(?:[a-z]+ ){2}$/i.exec(text.slice(Math.max(0, start - CONTEXT), start));
  return (before ?? /^\s?\p{sc=Han}{3}/u.exec(text.slice(end, end + CONTEXT)))?.[0].toLowerCase();
}

/** Items of several words have no shape to be known by, so two values in a row must show that they are a list. */
function missedPhrases(text: string, values: Set<string>): string[] {
  const missed = new Set<string>();
  for (const sentence of text.split(/[.!?](?:\s|$)|\n\s*\n|\bthen\b/)) {
    const pieces = sentence.split(/,? and |[,;]\s|\n(?:[-*•] )?/).map((piece) => piece.trim());
    const isValue = (piece: string) => values.has(piece.toLowerCase());
    const endsInValue = (piece: string) =>
      piece
        .split(" ")
        .slice(-LONGEST_PHRASE)
        .some((_, at, words) => isValue(words.slice(at).join(" ")));
    const second = pieces.findIndex(
      (piece, at) => at > 0 && isValue(piece) && endsInValue(pieces[at - 1] ?? ""),
    );
    if (second < 0 || !pieces.some((piece) => piece.includes(" ") && isValue(piece))) continue;
    for (const piece of pieces.slice(second)) {
      if (isValue(piece)) continue;
      if (piece.split(" ").length > LONGEST_PHRASE || NO_ITEM.test(piece) || isSmallTalk(piece)) break;
      missed.add(piece);
    }
  }
  return [...missed];
}

/**
 * `params` are those of every step. Where a capable model has `judged` the request, only a plain list counts
 * against it; otherwise so does any id of the same shape as one that was used.
 */
export function missedItems(request: string, params: JsonObject[], judged = false): MissedItem[] {
  if (judged && SELECTS_ITEMS.test(request)) return [];
  const text = withoutRuledOut(withoutKeys(request));
  const written = params.flatMap((each) => [...leaves(each)].map(([, value]) => String(value)));
  const values = new Set(written.map((value) => value.toLowerCase()));
  const all = [...values].join("\n");
  const tokens = new Set([...all.split(/[^\p{sc=Latin}\d]+/u), ...(all.match(new RegExp(ID, "gu")) ?? [])]);
  const missed = new Map<string, MissedItem>();

  for (const { 0: range, groups: { from = "", to = "" } = {} } of text.matchAll(RANGE)) {
    const [hasFirst, hasLast] = [from, to].map((end) => values.has(end.toLowerCase()));
    const isAlike = from.length === to.length && from[0] === to[0];
    const isUsed = [from, to].every((end) => tokens.has(end.toLowerCase()));
    if (isAlike && (hasFirst || hasLast) && !isUsed) missed.set(hasFirst ? to : from, { text: range });
  }

  for (const [kind, pattern] of KINDS) {
    const items = [...text.matchAll(pattern)].map(({ 0: found, index }) => ({
      text: kind === "quoted" ? found.slice(1, -1) : found,
      start: index,
      end: index + found.length,
    }));
    // Chinese has no spaces, and a name may follow a capitalised verb, so such an item holds more than its value.
    const partsOf = (item: string) =>
      kind === "han"
        ? [...item].flatMap((_, at) => [item.slice(at), item.slice(0, at + 1)])
        : [item, item.replace(/^\S+ /, ""), item.replaceAll(",", "")];
    const isValue = (item: Item) => partsOf(item.text.toLowerCase()).some((part) => values.has(part));
    const isUsed = (item: Item) =>
      isValue(item) ||
      partsOf(item.text.toLowerCase()).some((part) => tokens.has(part)) ||
      (["han", "name", "quoted"].includes(kind) && all.includes(item.text.toLowerCase()));
    const miss = (item: Item, like?: Item) => {
      if (!isUsed(item) && !isSmallTalk(item.text) && !missed.has(item.text))
        missed.set(item.text, { text: item.text, like: like?.text });
    };

    for (const list of listsOf(items, text, kind)) {
      // In "apples and tell me", the last word begins something else.
      const last = list.at(-1) as Item;
      if (kind === "word" && !PHRASE_ENDS.test(text.slice(last.end, last.end + CONTEXT))) list.pop();
      const first = list.findIndex(isValue);
      const anchor = list[first];
      if (!anchor) continue;
      if (kind === "id") {
        for (const item of list) miss(item, shapeOf(item.text) === shapeOf(anchor.text) ? anchor : undefined);
        continue;
      }
      const isLikeAnchor = ({ text }: Item) => /^\d+$/.test(text) && text.length === anchor.text.length;
      if (kind === "number" && anchor.text.length >= ID_DIGITS && list.every(isLikeAnchor)) {
        for (const item of list) miss(item);
        continue;
      }
      // "Paris, France" is no list, and neither is "Paris, France and Lima, Peru".
      const joinsLast = BEFORE_LAST_ITEM.test(text.slice(list.at(-2)?.end ?? 0, list.at(-1)?.start));
      const endsHanList = kind === "han" && anchor === last && values.has(last.text);
      const fewest = !judged && (endsHanList || (kind === "name" && !isCountry(last.text))) ? 3 : 5;
      if (!joinsLast && list.filter(isValue).length < 3 && list.length < fewest) continue;
      // In "basil and shipping", the second word may be the subject of another step.
      if ((judged || params.length > 1) && list.length < 3 && (kind === "word" || kind === "han")) continue;
      // A model may have reworded an item, as "NYC" to "New York".
      if (judged && written.length >= list.length && params.length >= list.length) continue;
      for (const item of kind === "name" && list.length === 2 ? list : list.slice(first)) miss(item);
      // A pattern such as "…的天气" takes the last item of a Chinese list.
      for (const item of kind === "han" && !judged ? list.slice(0, first) : []) {
        const bare = item.text.replace(BEFORE_HAN_LIST, "");
        if (bare.length > 1 && bare.length < 4 && !NO_HAN_ITEM.test(bare)) miss({ ...item, text: bare });
      }
    }

    // A phrase that is said again, as in "the price of A100 and the price of A200", lists its values too.
    if (kind !== "id" && kind !== "number" && (kind !== "name" || judged)) continue;
    const formOf = (item: Item) => (kind === "id" ? shapeOf(item.text) : kind);
    const used = items.filter(isValue);
    const shapes = new Set(used.map(formOf));
    const phrases = new Map(used.map((item) => [`${formOf(item)} ${phraseOf(item, text)}`, item]));
    for (const item of items.filter((each) => shapes.has(formOf(each)))) {
      const phrase = phraseOf(item, text);
      const like = phrase ? phrases.get(`${formOf(item)} ${phrase}`) : undefined;
      if (kind === "id" && (like || !judged)) miss(item, like);
      else if (like) miss(item);
    }
  }
  const phrases = missedPhrases(text, values).filter(
    (phrase) => !missed.has(phrase) && !all.includes(phrase.toLowerCase()),
  );
  // "item 3" names an item better than "3" does.
  const inPhrases = new Set(phrases.flatMap((phrase) => phrase.split(" ")));
  return [
    ...[...missed.values()].filter((item) => !inPhrases.has(item.text)),
    ...phrases.map((phrase) => ({ text: phrase })),
  ];
}
