export const DAY = String.raw`(?:19|20)\d\d[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d|\d\d?/\d\d?/\d\d`;

/** The latest of these dates, unless that depends on whether days or months are written first. */
export function latestOf(dates: string[]): string | undefined {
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
