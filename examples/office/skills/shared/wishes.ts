// Reads what a request wishes of a meeting: its time of day, its length and its seats.
import { daysIn } from "./days.ts";
import { GAP, Reader, refusalOf } from "./reading.ts";
import { inDigits, UP_TO } from "./spelling.ts";

const r = String.raw;
const HOUR = 60;
const NOON = 12 * HOUR;

type Hours = [from: number, to: number];
/** A meeting keeps to office hours, where a look at the calendar leaves no hour out. */
type Purpose = "meeting" | "listing";

const DAY: Record<Purpose, Hours> = { meeting: [9, 18], listing: [0, 24] };
/** The narrower ones come first, because their words hold the others'. */
const PARTS_OF_DAY: [words: string, meeting: Hours, listing?: Hours][] = [
  [r`early(?: in the| +)? ?morning|first thing(?: in the morning| +morning)?|一早`, [9, 11], [0, 11]],
  [r`(?:late|mid)(?: in the| +)?[ -]?morning`, [10, 12]],
  [r`early(?: in the| +)? ?afternoon`, [13, 15], [12, 15]],
  [r`mid[ -]afternoon`, [14, 16]],
  [r`late(?: in the| +)? ?afternoon|end of (?:the )?day|下班之?前|下午晚些(?:时候)?`, [16, 18], [15, 18]],
  [r`\bmornings?\b|before lunch|上午|早上|早晨|午饭前`, [9, 12], [0, 12]],
  [r`\b(?:midday|lunch ?time|(?:over|during|at) lunch)\b|中午|午[休饭餐]时间`, [12, 14]],
  [r`\bafternoons?\b|after lunch|下午|午[饭休]?后`, [13, 18], [12, 18]],
  [r`\b(?:evenings?|night|after work)\b|傍晚|晚上|下班之?后`, [18, 21], [18, 24]],
];
const ALL_DAY = /\b(?:all|full|whole|entire)[ -]day\b|一?[全整]天/;
const WHOLE_PART = /\b(?:all|whole|entire) (?=morning|afternoon)|(?:整个|一整?)(?=[上下]午)/;
const LATEST = /as late as (?:possible|you can)|\blatest\b|尽量晚点?|尽可能晚|越晚越好|最晚的/;

const CLOCK = new RegExp(
  r`(?<![\d.:])(\d\d?)(?::(\d\d)|点(半|\d\d?)?(?:分|钟)?| ?o'clock|(?= ?[ap]\.?m\b)|(?<=\b(?:at|after|before|by|from|until|around) +\d\d?)(?!\.?\d| ?[a-z]* street)) ?(?:([ap])\.?m\b)?`,
  "g",
);
/** What makes a time of day the earliest start or the latest end: the words before it, and those after it. */
const BOUNDS = {
  from: [/\bafter +$/, /^ ?(?:[以之]?后|on(?:wards?)?$|onwards?|or later)/],
  to: [/\b(?:before|by|until) +$/, /^ ?(?:[以之]?前(?:结束|开完)?|or earlier|at the latest)/],
  end: [/\b(?:end|finish)\w* at +$/, /^ ?(?:结束|开完)/],
} as const;
/** Lengths that are no meeting's: "in 30 minutes", "提前十分钟". */
const NO_LENGTH =
  /(?:\b(?:in|remind(?:er)?(?: me| us| them)?) |提前|每隔?)[\d.]+[ 个-]?(?:hours?|min\w*|小时|分钟)|[\d.]+[ 个-]?(?:hours?|min\w*|小时|分钟)(?: (?:later|from now|ahead|early|buffer|break|reminder)|[以之]?[前后]|休息)/g;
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
  /** Times that are ruled out, in minutes after midnight. */
  avoid?: Hours[];
  /** The last free slot is wanted, rather than the first. */
  latest?: boolean;
}

/** The hours of the parts of the day that are wished for, and of those that are ruled out. */
function partsIn(reader: Reader, purpose: Purpose): { wished?: Hours; refused: Hours[] } {
  const taken = (pattern: (words: string) => RegExp) =>
    PARTS_OF_DAY.filter(([words]) => reader.take(pattern(words))).map(([, meeting, listing = meeting]) =>
      purpose === "meeting" ? meeting : listing,
    );
  // In "不要下午三点", only three o'clock is ruled out.
  const refused = taken((words) => refusalOf(r`(?:${words})(?!\d+点)`));
  const hours = taken((words) => new RegExp(words, "g")).flat();
  return { wished: hours.length ? [Math.min(...hours), Math.max(...hours)] : undefined, refused };
}

/** The first two times of day in the text, in minutes. `hours` say which half of the day is meant. */
function clocksIn(text: string, [opens, closes]: Hours) {
  const found = [...text.matchAll(CLOCK)].slice(0, 2);
  let [start, end] = found.map(([written, digits = "", minutes, chinese, half]) => {
    const hour = Number(digits);
    const past = chinese === "半" ? 30 : Number(minutes ?? chinese ?? 0);
    // Nobody means three in the morning by "at 3".
    const isLate = half ? half === "p" : !written.startsWith("0") && (hour < 8 || opens > 12);
    const isEarly = !half && closes <= 12 && hour > 5;
    return (hour < 12 && isLate && !isEarly ? hour + 12 : hour) * HOUR + past;
  });
  const [first, second] = found;
  const between = text.slice((first?.index ?? 0) + (first?.[0].length ?? 0), second?.index).trim();
  const isSpan = new RegExp(`^\\.? ?(?:${UP_TO}|and)$|开始`).test(between);
  if (isSpan && start !== undefined && end !== undefined) {
    // One half of the day may be given for both ends: "8-9pm", "7 to 9".
    if (!first?.[4] && second?.[4] === "p" && start + NOON < end) start += NOON;
    if (end <= start && start >= NOON && !first?.[4] && opens < 12) start -= NOON;
    if (end <= start) end += NOON;
  }
  return { found, start, end, between, isSpan: isSpan && end !== undefined };
}

function timesIn(reader: Reader, purpose: Purpose, minutes: number): Wishes {
  const isWhole = Boolean(reader.take(WHOLE_PART) ?? reader.take(ALL_DAY));
  const { wished, refused } = partsIn(reader, purpose);
  const hours = wished ?? DAY[purpose];
  reader.text = reader.text.replace(BARE_SPAN, (span, first, word, last, at, all) => {
    const marked = (hour: string, next = "") =>
      /\D/.test(hour) || /^(?:[:点]| ?[ap]\.?m\b)/.test(next) ? hour : `${hour}点`;
    return last > 24 ? span : `${marked(first)} ${word} ${marked(last, all.slice(at + span.length))}`;
  });

  let [opens, closes] = [hours[0] * HOUR, hours[1] * HOUR];
  const avoid: Hours[] = [];
  for (const [from, to] of refused) {
    // The lunch hour goes with the half of the day that is ruled out.
    const lunch = purpose === "meeting" ? HOUR : 0;
    if (from * HOUR <= opens) opens = Math.max(opens, to * HOUR + (to === 12 ? lunch : 0));
    else if (to * HOUR >= closes) closes = Math.min(closes, from * HOUR - (from === 13 ? lunch : 0));
    else avoid.push([from * HOUR, to * HOUR]);
  }
  const span = `${CLOCK.source}(?: *(?:${UP_TO}|and) *${CLOCK.source})?(?: *之间)?`;
  for (const words of reader.take(refusalOf(span)) ?? []) {
    const { start = 0, end = start + HOUR } = clocksIn(words, DAY.meeting);
    avoid.push([start, end]);
  }
  const common = avoid.length ? { avoid } : {};

  const { text } = reader;
  const { found, start, end, between, isSpan } = clocksIn(text, hours);
  if (start === undefined) {
    const isNarrowed = wished || refused.length || isWhole;
    return {
      ...common,
      ...(isNarrowed && { from: opens, to: closes }),
      ...(isWhole && { minutes: closes - opens }),
    };
  }
  const times: Partial<Record<keyof typeof BOUNDS | "start", number>> = {};
  const isChoice = /(?:\bor|或者?)(?: +(?:at|after|before))?$/.test(between);
  // From the end, so that the places of the earlier ones hold.
  for (const [at, { 0: written, index }] of [...found.entries()].reverse()) {
    const [before, after] = [reader.text.slice(0, index), reader.text.slice(index + written.length)];
    const [side = "start", [lead, trail] = []] =
      Object.entries(BOUNDS).find(([, [lead, trail]]) => lead.test(before) || trail.test(after)) ?? [];
    // A second start is no part of this meeting's time, so it stays unread.
    if (at && side === "start" && !isSpan && !isChoice) continue;
    if (!(at && isChoice)) times[side as keyof typeof times] = at ? end : start;
    reader.text = before.replace(lead ?? /$/, "") + GAP + after.replace(trail ?? /^/, "");
  }
  if (isChoice) reader.take(/\bor\b|或者?/);
  // "From 2 to 4" gives a length too, and "between 2 and 4" only bounds.
  if (isSpan && end)
    return { ...common, from: start, to: end, minutes: /between|之间/.test(text) ? undefined : end - start };
  const to = times.to ?? times.end;
  if (times.start !== undefined)
    return { ...common, from: times.start, to, minutes: times.end && times.end - times.start };
  const from = times.from ?? (times.end ? times.end - (minutes || HOUR) : opens);
  return { ...common, from, to: to ?? Math.max(closes, from + (minutes || HOUR)) };
}

/** The wishes, and the words that name neither a wish nor a day. */
export function readWishes(words: string, purpose: Purpose = "meeting"): [wishes: Wishes, rest: string] {
  // Which words name a day doesn't depend on the date. A leap year has them all.
  const reader = new Reader(inDigits(daysIn(words, "2000-01-01").rest));
  if (purpose === "listing") return [timesIn(reader, purpose, 0), reader.text];
  const others = reader.take(NO_LENGTH) ?? [];
  const minutes =
    HOUR *
      reader.amount(
        /(?:(?<![\d:点])\d ?(?:[-到至]|to|or) ?)?(\d+(?:\.\d+)?)[ 个-]?(?:hours?|hrs?\b|h\b|小时|钟头)/,
      ) +
    reader.amount(/(\d+)[ -]?(?:min(?:ute)?s?\b|分钟)/);
  const more =
    reader.amount(/(\d+) (?:others?|more)\b(?: people| colleagues)?/) ||
    reader.amount(/(?:另外|其他)(\d+)[个位名]?(?:人|同事)/);
  const [, counted, roughly, stated] = reader.take(SEATS) ?? [];
  // 十几个人 may be nineteen.
  const seats = Number(counted ?? stated ?? 0) + (/[多几]/.test(roughly ?? "") ? 9 : 0);
  const times = timesIn(reader, purpose, minutes);
  const wishes = {
    ...times,
    minutes: minutes || times.minutes,
    seats: seats || undefined,
    others: more || undefined,
    latest: reader.take(LATEST) && true,
  };
  return [wishes, [reader.text, ...others].join(GAP)];
}

export function wishesIn(words: string): Wishes {
  return readWishes(words)[0];
}
