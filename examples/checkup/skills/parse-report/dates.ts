export const DAY = String.raw`(?:19|20)\d\d[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d|\d\d?/\d\d?/\d\d`;

/** "2 d ago", as portals head their columns. */
export const AGO = String.raw`\d+ (?:d|days?|wk|weeks?|mo|months?|yr|years?)s? ago`;
const DAYS_IN: Record<string, number> = { d: 1, w: 7, m: 30, y: 365 };

/** The latest of these dates, unless that depends on whether days or months are written first. */
export function latestOf(dates: string[]): string | undefined {
  const ages = dates.map(
    (text) => Number.parseInt(text, 10) * (DAYS_IN[/ (\w)\w* ago$/.exec(text)?.[1] ?? ""] ?? Number.NaN),
  );
  if (ages.some(Number.isFinite)) return dates[ages.indexOf(Math.min(...ages))];
  const [first, second] = [true, false].flatMap((monthFirst) => {
    const days = dates.map((text) => {
      const [a = 0, b = 0, c = 0] = text.match(/\d+/g)?.map(Number) ?? [];
      const [year, month, day] =
        a > 31 ? [a, b, c] : [c < 100 ? c + 2000 : c, ...(monthFirst ? [a, b] : [b, a])];
      return (month ?? 0) > 12 ? Number.NaN : (year * 100 + (month ?? 0)) * 100 + (day ?? 0);
    });
    return dates[days.indexOf(Math.max(...days))] ?? [];
  });
  return second && second !== first ? undefined : first;
}
