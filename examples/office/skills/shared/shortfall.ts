// Finds what a request wishes for that a booking wouldn't give.
import { MONTH } from "./spelling.ts";
import { unreadNumbersIn } from "./wishes.ts";

const r = String.raw;

export const EQUIPMENT = r`\b(?:projector|whiteboard|flip ?chart|screen|tv|monitor|microphone|mic|speakerphone|catering|coffee|snacks|lunch provided|wheelchair access|video\w*)s?\b|投影仪?|白板|电视|大屏|麦克风|话筒|音响|视频(?:设备|链接|会议)|茶歇|[订带]午?餐`;
const REPEATS = r`\b(?:(?:every|each) (?:other |second )?(?:\w*day|week|month|morning|afternoon)|an? (?:daily|(?:bi-?)?weekly|fortnightly|monthly)|recurring|repeating|repeats? \w+)\b|每个?(?:天|日|两?周|星期|月)[一二三四五六日]?|隔周`;
const ONLINE = r`\b(?:(?:zoom|teams|video|meet|dial-in) (?:link|call)|(?:on|over|via) (?:zoom|teams|webex)|zoom|google meet|online|virtual)\b|腾讯会议|线上|远程`;
const BEYOND_US = new RegExp(
  r`${REPEATS}|(?:\b(?:with|has|needs?|and) (?:an? )?|(?=\p{sc=Han}))(?:${EQUIPMENT})|${ONLINE}|\bremind(?:er)?\b|提醒`,
  "giu",
);

/** What needs an attached file. */
const PAPERS =
  /\b(?:send|mail|email|attach|share) (?:\w+ ){0,3}(?:agenda|papers|slides|documents?|materials)\b|(?:材料|资料|议程|文件)发|(?:发送?|附上)[^，。]{0,4}(?:材料|资料|议程|文件)/gi;
const ZONE =
  /\b(?:[ECMP][SD]?T|UTC|GMT|CES?T|[BIJ]ST)\b|(?<=[\dm] )(?:[A-Z]\w+ ){1,2}time\b|\b(?:[Ee]astern|[Pp]acific)\b|(?:北京|纽约|伦敦|东京|美[东西国]|[东西]部|太平洋|欧洲|当地)时间/g;
const PLACE =
  /(?<!not |n.t \w+ )\bin (?:the )?[A-Z]\w+|\b(?:boardroom|(?:big|large|small)(?:g?e?st)? (?:\w+ )?room)\b|(?:[大小]|[\dA-Z]+[号楼层]?|[一二三四五六七八九十]+[号楼层])的?会议室/g;
const IS_MONTH = new RegExp(`^in ${MONTH}`, "i");

interface Booking {
  title: string;
  room?: string;
  location?: string;
  description?: string;
  zone?: string;
  papers?: unknown[];
}

export function shortfallOf(
  words: string,
  { title, room, location, description, zone, papers }: Booking,
  userZone: string,
): string[] {
  const patterns = papers?.length === 0 ? [BEYOND_US, PAPERS] : [BEYOND_US];
  const wishes: string[] = patterns.flatMap((pattern) => words.match(pattern) ?? []);
  if (!zone)
    wishes.push(
      ...(words.match(ZONE) ?? []).filter((name) => name !== "北京时间" || userZone !== "Asia/Shanghai"),
    );
  if (!room) return wishes;
  // The room and its time were found by rules, which may have missed a wish.
  const rest = [room, title, location, description].reduce<string>(
    (left, used) => (used ? left.replaceAll(used, "_") : left),
    words,
  );
  return [
    ...wishes,
    ...(rest.match(PLACE) ?? []).filter((place) => !IS_MONTH.test(place)),
    ...unreadNumbersIn(rest),
  ];
}
