import { DateTime, IANAZone } from "luxon";
import { failure } from "./text.ts";

export function checkedZone(zone: string): string {
  if (zone === "UTC" || (zone.includes("/") && IANAZone.isValidZone(zone))) return zone;
  // Abbreviations such as CST stand for several zones.
  throw failure("INVALID_TIME", `"${zone}" is not a time zone. Give a name such as Asia/Shanghai.`);
}

/** A time as a person gave it. One that daylight saving skips or repeats is refused. */
export function typedTime(text: string, zone: string): DateTime<true> {
  const iso = text.replace(" ", "T");
  const time = DateTime.fromISO(iso, { zone });
  if (!time.isValid) throw failure("INVALID_TIME", `"${text}" is not a time such as 2030-03-05T14:00.`);
  if (!/T[\d:.]+$/.test(iso)) return time;
  if (+time.setZone("UTC", { keepLocalTime: true }) !== +DateTime.fromISO(iso, { zone: "UTC" }))
    throw failure("INVALID_TIME", `${text} doesn't exist in ${zone}: the clocks go forward then.`);
  const readings = time.getPossibleOffsets().map(written);
  if (readings.length > 1)
    throw failure("INVALID_TIME", `${text} happens twice in ${zone}. Give ${readings.join(" or ")}.`);
  return time;
}

export function written(time: DateTime): string {
  return time.toFormat("yyyy-MM-dd'T'HH:mm:ssZZ", { locale: "en" });
}

/** `2030-03-05 14:00–15:00`, from two results of `written`, or from an all-day event's first and last day. */
export function span({ start, end }: { start: string; end: string }): string {
  const short = (time: string) => time.slice(0, 16).replace("T", " ");
  if (start === end) return short(start);
  const sameDay = start.slice(0, 10) === end.slice(0, 10);
  return sameDay ? `${short(start)}–${end.slice(11, 16)}` : `${short(start)} – ${short(end)}`;
}

/** `14:30`, from minutes after midnight. */
export function clock(minutes: number): string {
  return [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
}
