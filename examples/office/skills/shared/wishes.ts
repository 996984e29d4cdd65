// Reads what a request wishes of a meeting: its time of day, its length and its seats.
import type { SkillContext } from "skillwinch";
import { inDigits } from "./spelling.ts";

const r = String.raw;

/** The narrower ones come first, because their words hold the others'. */
const PARTS_OF_DAY: [words: string, from: number, to: number][] = [
  [r`early(?: in the| \w+)? morning|first thing(?: in the morning)?|一早`, 9, 11],
  [r`(?:late|mid)(?: in the| \w+)?[ -]morning`, 10, 12],
  [r`early(?: in the| \w+)? afternoon`, 13, 15],
  [r`late(?: in the| \w+)? afternoon|end of (?:the )?day|下班之?前|下午晚些`, 16, 18],
  [r`\bmornings?\b|before lunch|上午|早上|早晨|[明今]早|午饭前`, 9, 12],
  [r`\b(?:midday|lunchtime|over lunch)\b|中午`, 12, 14],
  [r`\bafternoons?\b|after lunch|下午|午饭?后`, 13, 18],
  [r`\b(?:evening|tonight|after work)\b|[傍明今]晚|晚上|下班之?后`, 18, 21],
];
const ALL_DAY = /\b(?:all|full|whole|entire)[ -]day\b|[全整]天/;
const WHOLE_PART = /\b(?:all|whole|entire) (?:morning|afternoon)|(?:整个|一整?)[上下]午/;

const CLOCK = new RegExp(
  r`(?<![\d.:])(\d\d?)(?::(\d\d)|点(半|\d\d?)?(?:分|钟)?|(?= ?(?:[ap]\.?m\b|o'clock))|(?<=\b(?:at|after|before|by|from|until|around) \d\d?)(?!\.?\d| ?[a-z]* street)) ?(?:([ap])\.?m\b)?`,
  "g",
);
const UP_TO = "(?:[-–~到至]|to|until|till)";
/** In "2 to 4", "2-4pm" and "3到5点", a bare number is an hour. */
const BARE_SPAN = new RegExp(
  r`(?<![\d.:点])(\d\d?(?::\d\d)?(?: ?[ap]\.?m\.?)?) ?(${UP_TO}|(?<=between \S+ (?:[ap]m )?)and) ?(\d\d?)(?![\d.]\d|\d)`,
  "g",
);
const SEATS =
  /(?:\d+ ?(?:[-–~到至]|to|or) ?)?(\d+)([来多几]?)[ -]?(?:people|persons?|attendees|guests|participants|colleagues|pax|seats?|of us|[个位名]?(?:人|同事|座)|位)|(?:\b(?:seats?|fits?|holds?|for|we are|we're|will be|(?:group|team|party) of|capacity(?: of)?|headcount):? |(?:容纳|坐下?|人数):? ?)(\d+)(?!\d|[.:]\d|点| ?(?:[ap]\.?m\b|o'|[-–]|to \d|days?|weeks?))/;

export interface Wishes {
  /** Minutes after midnight. With no `to`, the meeting is to start at `from` exactly. */
  from?: number;
  to?: number;
  minutes?: number;
  seats?: number;
  /** People who come besides those who are named. */
  others?: number;
}

/** The step's own task where it has one. What stands in quotes is a title, and no wish. */
export function wordsOf({ sub_task, request }: Pick<SkillContext, "sub_task" | "request">): string {
  return (sub_task || request).replace(/"[^"]*"|“[^”]*”|《[^》]*》|「[^」]*」/g, " ");
}

/** Matches `thing` where it is ruled out: "not in Cedar", "上午我没空". */
export function refusalOf(thing: string): RegExp {
  const before = r`(?:\bnot|n't(?: do| make| use| book)?|\b(?:except|avoid|other than|any(?:\w+| \w+) but|busy|away|no)) (?:(?:in|at|from|between|during|for|the|tomorrow|all) )*|(?:不要|别|不在|除了|避开|不能|不用)(?:安排|[放排订用])?在?(?:[今明后]天)?`;
  const after = r` (?:(?:is|are|does|do|wo)(?:n't| not)|(?:is|are) (?:out|bad|no good|busy))|我?们?都?(?:不行|没空|有事|不方便|不在|不可以|没时间|除外)`;
  return new RegExp(`(?:${before})(?:${thing})|(?:${thing})(?:${after})`, "gi");
}

/** A request's words, out of which each wish is taken as it is read. */
class Reader {
  constructor(public text: string) {}

  take(pattern: RegExp): string[] | undefined {
    const found = this.text.match(pattern) ?? undefined;
    this.text = this.text.replace(pattern, " ");
    return found;
  }

  amount(pattern: RegExp): number {
    return Number(this.take(pattern)?.[1] ?? 0);
  }
}

/** The hours of the parts of the day that are wished for, or of the half that isn't ruled out. */
function hoursIn(reader: Reader): [from: number, to: number] | undefined {
  const refused = PARTS_OF_DAY.filter(([words]) => reader.take(refusalOf(words)));
  const wished = PARTS_OF_DAY.filter(([words]) => reader.take(new RegExp(words, "g")));
  if (wished.length)
    return [Math.min(...wished.map(([, from]) => from)), Math.max(...wished.map(([, , to]) => to))];
  const [, from = 18, to = 21] = refused[0] ?? [];
  if (from >= 18) return undefined;
  return from < 13 ? [Math.max(to, 13), 18] : [9, from === 13 ? 12 : from];
}

function timesIn(reader: Reader): Wishes {
  const { text: whole } = reader;
  const hours = hoursIn(reader);
  const [opens, closes] = [(hours?.[0] ?? 9) * 60, (hours?.[1] ?? 18) * 60];
  // A time that is ruled out stays unread.
  const refused = reader.take(refusalOf(CLOCK.source)) ?? [];
  reader.text = reader.text.replace(BARE_SPAN, (span, first, word, last, at, all) => {
    const marked = (hour: string, next = "") =>
      /\D/.test(hour) || /^(?:[:点]| ?[ap]\.?m\b)/.test(next) ? hour : `${hour}点`;
    return last > 24 ? span : `${marked(first)} ${word} ${marked(last, all.slice(at + span.length))}`;
  });
  const { text } = reader;
  const found = [...text.matchAll(CLOCK)].slice(0, 2);
  for (const [written] of found) reader.text = reader.text.replace(written, " ");
  reader.text += ` ${refused.join(", ")}`;

  let [start, end] = found.map(([written, digits = "", minutes, chinese, half]) => {
    const hour = Number(digits);
    const past = chinese === "半" ? 30 : Number(minutes ?? chinese ?? 0);
    // Nobody means three in the morning by "at 3".
    const isLate = half ? half === "p" : !written.startsWith("0") && (hour < 8 || opens > 12 * 60);
    const isEarly = !half && closes <= 12 * 60 && hour > 5;
    return (hour < 12 && isLate && !isEarly ? hour + 12 : hour) * 60 + past;
  });
  if (start === undefined) {
    const isWhole = hours ? WHOLE_PART.test(whole) : ALL_DAY.test(whole);
    return hours || isWhole ? { from: opens, to: closes, minutes: isWhole ? closes - opens : undefined } : {};
  }
  const [first, second] = found;
  const between = text.slice((first?.index ?? 0) + (first?.[0].length ?? 0), second?.index).trim();
  if (end === undefined || /^,? ?(?:or|或)/.test(between)) {
    if (/\bafter +\d|\bfrom \d.*\bon(?:wards?)?$|(?:点半?|:\d\d)[以之]?后/.test(text))
      return { from: start, to: Math.max(closes, start + 60) };
    return /\b(?:before|by|until) +\d|(?:点半?|:\d\d)[以之]?前/.test(text)
      ? { from: opens, to: start }
      : { from: start };
  }
  const HALF_DAY = 12 * 60;
  // One half of the day may be given for both ends: "8-9pm", "7 to 9".
  if (!first?.[4] && second?.[4] === "p" && start + HALF_DAY < end) start += HALF_DAY;
  if (end <= start && start >= HALF_DAY && !first?.[4] && opens < HALF_DAY) start -= HALF_DAY;
  if (end <= start) end += HALF_DAY;
  // "From 2 to 4" gives a length too, and "between 2 and 4" only bounds.
  const isSpan = new RegExp(`^\\.? ?${UP_TO}$|开始.*`).test(between) && !/between|之间/.test(text);
  return { from: start, to: end, minutes: isSpan ? end - start : undefined };
}

function read(words: string): [wishes: Wishes, rest: string] {
  const reader = new Reader(inDigits(words));
  const minutes =
    60 *
      reader.amount(
        /(?:(?<![\d:点])\d ?(?:[-到至]|to|or) ?)?(\d+(?:\.\d+)?)[ 个-]?(?:hours?|hrs?\b|h\b|小时|钟头)/,
      ) +
    reader.amount(/(\d+)[ -]?(?:min|分钟)/);
  const others =
    reader.amount(/(\d+) (?:others?|more)\b(?: people| colleagues)?/) ||
    reader.amount(/(?:另外|其他)(\d+)[个位名]?(?:人|同事)/);
  const [, counted, roughly, stated] = reader.take(SEATS) ?? [];
  // 十几个人 may be nineteen.
  const seats = Number(counted ?? stated ?? 0) + (/[多几]/.test(roughly ?? "") ? 9 : 0);
  const times = timesIn(reader);
  return [
    { ...times, minutes: minutes || times.minutes, seats: seats || undefined, others: others || undefined },
    reader.text,
  ];
}

export function wishesIn(words: string): Wishes {
  return read(words)[0];
}

/** The numbers that no wish accounts for, each with the words around it. */
export function unreadNumbersIn(words: string): string[] {
  return (
    read(words)[1].match(
      /(?:[a-z']+ ){0,2}(?<![\w@.-])\d+(?::\d\d)?(?![\w@]*@|st|nd|rd|th)[^\s,.。;]{0,4}|half[ -](?:a )?day|半天/g,
    ) ?? []
  );
}
