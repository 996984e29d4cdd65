// Reads which days a request names: dates, weekdays, weeks and months, with their ranges and exceptions.
import { DateTime } from "luxon";
import type { SkillContext } from "skillwinch";
import { GAP, refusalOf } from "./reading.ts";
import { COUNT, countOf, MONTH, UP_TO } from "./spelling.ts";
import { failure } from "./text.ts";

const r = String.raw;
const MAX_DAYS = 366;
const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const WEEKDAY = r`(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu(?:rs?)?|fri)\b`;
const WEEK = "(?:周|星期|礼拜)";
const WHICH = r`(\b(?:this coming|this|next|last|coming) |[本这]个?|[上下]{1,2}个?)`;
const ORDINAL = "(?:st|nd|rd|th)";
/** What follows a number that is no day of a month. */
const NO_DAY = r`(?![\d:]| ?(?:[ap]\.?m\b|people|hours?|min))`;
const DAYS_AHEAD: Record<string, number> = {
  大前天: -3,
  "day before yesterday": -2,
  前天: -2,
  yesterday: -1,
  昨天: -1,
  today: 0,
  今天: 0,
  tomorrow: 1,
  明天: 1,
  "day after tomorrow": 2,
  大后天: 3,
  后天: 2,
};

interface Mention {
  days: DateTime[];
  /** It names a day of the week and no week, so its neighbour may say which. */
  isWeekday?: boolean;
  /** People differ on which day this is. */
  isDoubtful?: boolean;
}

/** `anchor` is where a day with no week or month of its own is counted from. */
type Resolve = (parts: string[], today: DateTime, anchor: DateTime) => DateTime[] | Mention;

function daysFrom(first: DateTime, last: DateTime): DateTime[] {
  const length = Math.min(Math.floor(last.diff(first, "days").days) + 1, MAX_DAYS);
  return Array.from({ length }, (_, days) => first.plus({ days }));
}

const whole = (unit: "week" | "month", day: DateTime) => daysFrom(day.startOf(unit), day.endOf(unit));
const monthOf = (name = "") => DateTime.fromFormat(name.slice(0, 3), "LLL", { locale: "en" }).month;
const unitOf = (word = "") => (/month|月/.test(word) ? "months" : /day|天/.test(word) ? "days" : "weeks");

function stepsOf(which = ""): number {
  return (which.match(/next|下/g)?.length ?? 0) - (which.match(/last|上/g)?.length ?? 0);
}

/** With no year, a date is the next such, unless it has only just passed. */
function dated(today: DateTime, year: string | undefined, month: number, day: number): DateTime {
  const inYear = (year: number) => DateTime.utc(year, month, day);
  const near = [-1, 0, 1].map((ahead) => inYear(today.year + ahead));
  return year
    ? inYear(+year)
    : (near.find((date) => date > today.minus({ months: 3 })) ?? inYear(today.year));
}

function weekday(number: number, which: string | undefined, today: DateTime, anchor: DateTime): Mention {
  const coming = (from: DateTime) => from.plus({ days: (number - from.weekday + 7) % 7 });
  if (!which) return { days: [coming(anchor)], isWeekday: true };
  if (/this|coming/.test(which)) return { days: [coming(today)] };
  if (which === "last ") return { days: [coming(today.minus({ weeks: 1 }))] };
  const days = [coming(today.startOf("week").plus({ weeks: stepsOf(which) }))];
  return { days, isDoubtful: which === "next " && number > today.weekday + 1 };
}

const FORMS: [pattern: string, resolve: Resolve][] = [
  [
    r`(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:t(?=\d))?|(?:(\d{4}) ?年 ?)?(${COUNT}) ?月 ?(${COUNT}) ?(?:[日号]|(?=${UP_TO}))`,
    (parts, today) => {
      const [year, month, day] = parts[0] ? parts : parts.slice(3);
      return [dated(today, year, countOf(month), countOf(day))];
    },
  ],
  [
    r`\b(${MONTH})\.? (\d\d?)${ORDINAL}?\b${NO_DAY}(?:(?: ?[-–] ?)(\d\d?)\b${NO_DAY})?(?:,? (\d{4}))?`,
    ([month, day, last = day, year], today) =>
      daysFrom(
        ...([day, last].map((each) => dated(today, year, monthOf(month), Number(each))) as [
          DateTime,
          DateTime,
        ]),
      ),
  ],
  [
    r`(?<![\d:]|\bat )\b(\d\d?)${ORDINAL}? (?:of )?(${MONTH})(?! \d\d?\b${NO_DAY})(?:,? (\d{4}))?`,
    ([day, month, year], today) => [dated(today, year, monthOf(month), Number(day))],
  ],
  [
    r`\b(\d\d?)/(\d\d?)(?:/((?:\d\d){1,2}))?\b(?! ?(?:h|an h|day))`,
    ([first, second, year], today) => {
      const [a, b] = [Number(first), Number(second)];
      const day = dated(today, year?.padStart(4, "20"), a > 12 ? b : a, a > 12 ? a : b);
      return { days: [day], isDoubtful: a !== b && Math.max(a, b) <= 12 };
    },
  ],
  [
    r`\bthe (\d\d?)${ORDINAL}\b(?! (?:floor|(?:of )?${MONTH}))(?: of ${WHICH}month)?|(?:${WHICH}月)?(${COUNT})[日号](?!的?(?:会议?室|楼|厅|房))`,
    (parts, today, anchor) => {
      const [day, which] = [countOf(parts[0] ?? parts[3]), parts[1] ?? parts[2]];
      const { year, month } = which
        ? today.plus({ months: stepsOf(which) })
        : anchor.plus({ months: Number(day < anchor.day) });
      return [DateTime.utc(year, month, day)];
    },
  ],
  [
    r`${WHICH}?(?:\b(${WEEKDAY})|${WEEK}([一二三四五六日天1-7]))`,
    ([which, english, chinese = ""], today, anchor) => {
      const number = english
        ? WEEKDAYS.indexOf(english.slice(0, 3)) + 1
        : countOf(chinese.replace(/[日天]/, "7"));
      return weekday(number, which, today, anchor);
    },
  ],
  [
    `(${Object.keys(DAYS_AHEAD).join("|")})(?:['’]s)?`,
    ([word = ""], today) => [today.plus({ days: DAYS_AHEAD[word] })],
  ],
  [
    r`(\b(?:next|coming|past|last) |未来|接下来的?|今后|过去|这)(${COUNT})[ 个]?(days|weeks?|months|天|${WEEK}|月)内?`,
    ([which = "", count, unit], today) => {
      const length = { [unitOf(unit)]: countOf(count) };
      return /past|last|过去/.test(which)
        ? daysFrom(today.minus(length).plus({ days: 1 }), today)
        : daysFrom(today, today.plus(length).minus({ days: 1 }));
    },
  ],
  [
    r`\bin (${COUNT}) (days?|weeks?)\b|(${COUNT})个?(天|${WEEK})[以之]?后`,
    (parts, today) => [today.plus({ [unitOf(parts[1] ?? parts[3])]: countOf(parts[0] ?? parts[2]) })],
  ],
  [
    r`${WHICH}?(?:\bweekend\b|周末)`,
    ([which], today) => whole("week", today.plus({ weeks: stepsOf(which) })).slice(5),
  ],
  [
    r`\bthe week after next\b|(\brest of (?:the|this) |\bthe (?=week\b(?! (?:of|starting|beginning))))(week|month)\b|${WHICH}(week\b|month\b|${WEEK}|月)(?:['’]s|(剩下|余下))?`,
    ([rest, part, which, word = part, left], today) => {
      if (!word) return whole("week", today.plus({ weeks: 2 }));
      const unit = unitOf(word) === "months" ? "month" : "week";
      const days = whole(unit, today.plus({ [unit]: stepsOf(which) }));
      return left || rest?.startsWith("rest") ? days.filter((day) => day >= today) : days;
    },
  ],
  [
    r`(?<=\b(?:in|for|during) )(${MONTH})(?!\.? \d\d?(?!\d))(?: (\d{4}))?|(?:(\d{4})年)?(${COUNT})月份?`,
    ([name, year, chineseYear, number], today) =>
      whole("month", dated(today, year ?? chineseYear, name ? monthOf(name) : countOf(number), 28)),
  ],
];
const MENTION = FORMS.map(([pattern]) => `(?:${pattern})`).join("|");
const SCANNERS = FORMS.map(([pattern, resolve]) => [new RegExp(pattern, "y"), resolve] as const);
/** In "not tomorrow morning", only the morning is ruled out. */
const REFUSED = refusalOf(
  r`(?:${MENTION})(?:(?:,? (?:or|and) |[、和或])(?:${MENTION}))*(?! ?(?:morning|afternoon|evening|at \d|[上中下]午|[早晚]上|${COUNT}点))`,
);
const JOINT = new RegExp(`^ ?(?:${UP_TO}|through|thru) ?$`);
/** Words before a day that make other days of it. */
const LEADS: [RegExp, (day: DateTime, today: DateTime) => DateTime[]][] = [
  [/\b(?:until|till|through) $/, (day, today) => daysFrom(today, day)],
  [/\bweek (?:of|starting|beginning) $/, (day) => whole("week", day)],
  [/\ba week from $/, (day) => [day.plus({ weeks: 1 })]],
];
const ALTERNATIVE = /^,? ?(?:or|and|或者?|[和、]) ?(?:on )?$/;

/** Parts the words that hold both a day and a part of it. */
function spelledOut(words: string): string {
  return words
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\btonight\b|\bthis (?=morning|afternoon|evening)/g, (word) =>
      word === "tonight" ? "today evening" : "today ",
    )
    .replace(/([今明昨])(?:([早晚])上?|日)/g, (_, day, part) => `${day}天${part ? `${part}上` : ""}`)
    .replace(/([今明])([明后])两?天/, "$1天和$2天");
}

export interface Days {
  /** In order, as ISO dates. */
  days: string[];
  refused: string[];
  isDoubtful: boolean;
  /** The words that name no day. */
  rest: string;
}

function mentionAt(text: string, index: number, today: DateTime, anchor: DateTime): Mention | undefined {
  for (const [scanner, resolve] of SCANNERS) {
    scanner.lastIndex = index;
    const parts = scanner.exec(text)?.slice(1);
    if (!parts) continue;
    const found = resolve(parts, today, anchor);
    const mention = Array.isArray(found) ? { days: found } : found;
    return mention.days[0]?.isValid ? mention : undefined;
  }
  return undefined;
}

/** The one mention that two make, if the words between them join them. `before` are the words before both. */
function joined(first: Mention, between: string, second: Mention, before: string): Mention | undefined {
  const [start, end] = [first.days[0], second.days.at(-1)];
  const isRange = JOINT.test(between) || (between === " and " && /between\s*$/.test(before));
  if (isRange && start && end) return { ...first, days: daysFrom(start, end) };
  // "Friday, March 15" and "Wednesday next week" each name one day.
  const [named, other] = first.isWeekday ? [first, second] : [second, first];
  const days = other.days.filter((day) => named.isWeekday && day.weekday === named.days[0]?.weekday);
  return days.length && /^[\s,(的]*(?:of |on )?$/.test(between) ? { ...other, days } : undefined;
}

/** A date that doesn't exist stays among the words that are left. */
export function daysIn(words: string, todaysDate: string): Days {
  const text = spelledOut(words);
  const today = DateTime.fromISO(todaysDate, { zone: "UTC" });
  const origin = /\b(?:was|did)\b/.test(text) ? today.minus({ days: 6 }) : today;
  const refusals = [...text.matchAll(REFUSED)].map(({ 0: all, index }) => [index, index + all.length]);
  const mentions: (Mention & { isRefused: boolean })[] = [];
  let [rest, seen] = ["", 0];
  for (const { 0: written, index } of text.matchAll(new RegExp(MENTION, "g"))) {
    const last = mentions.at(-1);
    const mention = mentionAt(text, index, today, last?.days[0] ?? origin);
    if (!mention) continue;
    const [from = index, to = index + written.length] =
      refusals.find(([from = 0, to = 0]) => from <= index && index < to) ?? [];
    const isRefused = to - from > written.length;
    let between = text.slice(seen, Math.max(from, seen));
    seen = to;

    const both = last?.isRefused === isRefused && joined(last, between, mention, rest);
    if (both) {
      mentions.splice(-1, 1, { ...both, isRefused });
      continue;
    }
    const [lead, widen] = LEADS.find(([lead]) => lead.test(between)) ?? [];
    if (lead) between = between.replace(lead, "");
    mentions.push({
      ...mention,
      days: widen?.(mention.days.at(-1) ?? today, today) ?? mention.days,
      isRefused,
    });
    rest += (last && ALTERNATIVE.test(between) ? "" : between) + GAP;
  }
  const datesOf = (isRefused: boolean) =>
    mentions.flatMap((each) =>
      each.isRefused === isRefused ? each.days.map((day) => `${day.toISODate()}`) : [],
    );
  const refused = datesOf(true);
  return {
    days: [...new Set(datesOf(false))].filter((day) => !refused.includes(day)).sort(),
    refused,
    isDoubtful: mentions.some(({ isDoubtful }) => isDoubtful),
    rest: rest + text.slice(seen),
  };
}

export function todayIn(zone: string, now: string): string {
  return `${DateTime.fromISO(now, { zone }).toISODate()}`;
}

/** The day that was given, or else the one that the words name, or else the one that the user then names. */
export async function oneDay(
  given: string | undefined,
  words: string,
  zone: string,
  context: SkillContext,
): Promise<{ date: string; reply?: string }> {
  const today = todayIn(zone, context.now);
  const { days, refused, isDoubtful } = daysIn(words, today);
  if (given && !refused.includes(given)) return { date: given };
  if (days[0] && days.length === 1 && !isDoubtful) return { date: days[0] };
  const zh = context.language === "zh";
  const example = days[0] ?? today;
  const { text } = await context.ask(zh ? `哪一天？（例如 ${example}）` : `Which day? (Such as ${example})`);
  const [date, other] = daysIn(text, today).days;
  if (date && !other) return { date, reply: text };
  throw failure("INVALID_TIME", zh ? `“${text}”不是确定的某一天。` : `"${text}" is not one day.`);
}
