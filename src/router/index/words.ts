import { stem } from "porter2";
import { COMMON_WORDS } from "../../language/common-words.ts";
import { Slots } from "../semantic/slots.ts";

/** A word, or one character of a script that is written without spaces. Terms are 32-bit hashes. */
export interface Word {
  text: string;
  /** An id that every inflected form of the word shares. */
  term: number;
  unspaced: boolean;
  common: boolean;
  fragments?: number[];
}

const SEPARATOR = 1;
const LETTER = 2;
const UNSPACED = 3;
const SEED = 0x811c9dc5 | 0;
const FRAGMENT_LENGTH = 4;
const LONGEST_WORD = 40;
const MOST_REMEMBERED = 100_000;

const kinds = new Uint8Array(0x10000);
let slots = new Slots();
let remembered: Word[] = [];

function kindOf(code: number): number {
  const known = kinds[code];
  if (known) return known;
  const character = String.fromCharCode(code);
  if (/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u.test(character))
    kinds[code] = UNSPACED;
  else kinds[code] = /[\p{L}\p{N}\p{M}]/u.test(character) ? LETTER : SEPARATOR;
  return kinds[code] as number;
}

function step(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

function hashOf(text: string, seed = SEED): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = step(hash, text.charCodeAt(at));
  return hash;
}

/** The term for one term followed by another. */
export function joinTerms(first: number, second: number): number {
  const mixed = Math.imul(first ^ (first >>> 15), 0x2c1b3c6d);
  return (Math.imul(mixed ^ (mixed >>> 13), 0x297a2d39) + second) | 0;
}

function learn(hash: number, source: string, unspaced: boolean): Word {
  // Joined anew, because a slice would keep its whole document in memory.
  const text = [...source.slice(0, LONGEST_WORD)].join("");
  const term = unspaced || source.length > LONGEST_WORD ? hash : hashOf(stem(regularized(text)));
  const word = { text, term, unspaced, common: COMMON_WORDS.has(text), fragments: undefined };
  remembered.push(word);
  return word;
}

/** What the stemmer misses: plurals of abbreviations, such as PDFs, and British spelling. */
function regularized(word: string): string {
  return word
    .replace(/(?<=^[^aeiou]{3,}|^.pu)s$/, "")
    .replace(/(?<=...[iy])s(?=(?:e[drs]?|ing|ations?)$)/, "z")
    .replace(/(?<=...)our(?=(?:s|ed|ing|ites?)?$)/, "or");
}

/** Visits each word; `adjoins` says that nothing stands between it and the word before. */
export function scanWords(source: string, visit: (word: Word, adjoins: boolean) => void): void {
  const text = source.normalize("NFKC").toLowerCase();
  if (remembered.length > MOST_REMEMBERED) [slots, remembered] = [new Slots(), []];
  let previousEnd = -1;
  for (let at = 0; at < text.length; ) {
    const start = at;
    const first = text.charCodeAt(at++);
    const kind = kindOf(first);
    if (kind === SEPARATOR) continue;
    let hash = step(SEED, first);
    if (kind === LETTER) {
      for (; at < text.length; at++) {
        const code = text.charCodeAt(at);
        if ((code < 97 || code > 122) && kindOf(code) !== LETTER) break;
        hash = step(hash, code);
      }
      // C, C# and C++ are different words.
      if (at === start + 1) {
        while (at < start + 3 && (text[at] === "+" || text[at] === "#"))
          hash = step(hash, text.charCodeAt(at++));
      }
    }
    visit(
      remembered[slots.of(hash)] ?? learn(hash, text.slice(start, at), kind === UNSPACED),
      start === previousEnd,
    );
    previousEnd = at;
  }
}

export function wordsOf(text: string): Word[] {
  const words: Word[] = [];
  scanWords(text, (word) => words.push(word));
  return words;
}

/** How many words these are, where two characters of a script with no spaces make one. */
export function lengthOf(words: Word[]): number {
  return words.reduce((sum, { unspaced }) => sum + (unspaced ? 0.5 : 1), 0);
}

/** Runs of letters, through which a word meets its compounds, relatives and misspellings. */
export function fragmentsOf(word: Word): number[] {
  if (word.fragments) return word.fragments;
  word.fragments = [];
  if (word.common || word.unspaced || /\d/.test(word.text)) return word.fragments;
  const padded = ` ${word.text} `;
  for (let at = 0; at + FRAGMENT_LENGTH <= padded.length; at++) {
    word.fragments.push(hashOf(padded.slice(at, at + FRAGMENT_LENGTH), ~SEED));
  }
  return word.fragments;
}
