// Finds what a request wishes for that a booking wouldn't give.
import { roomPattern } from "./calendar.ts";
import { EQUIPMENT, inviteesIn, LEFT_OUT, NO_INVITATIONS } from "./invitees.ts";
import { GAP, refusalOf } from "./reading.ts";
import { MONTH } from "./spelling.ts";
import { folded, literally } from "./text.ts";
import { unreadIn } from "./unread.ts";
import { readWishes } from "./wishes.ts";

const r = String.raw;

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
/** This may be the meeting itself or another that is in its way, and only the user knows which. */
const ENGAGEMENT =
  /(?<!\b(?:do|can|could|shall|may) )\b(?:i|we)(?: already)?(?: have| have got|['’]ve got) (?:an?|another) [^,.;]*|[^，。；,;]*(?<!没)有(?:个|别的|其他)?(?:会(?!议室)|安排|课|约)了?(?=$|[，。；,;])/gi;
/** What the request calls the meeting, which its title may put differently. */
const MEETING =
  /(?<=\b(?:an?|the|our) )(?:[a-z-]+ ){1,2}meeting\b(?! room)|(?<=[的个])\p{sc=Han}{2,4}会议(?!室)/iu;
const IS_MONTH = new RegExp(`^in ${MONTH}`, "i");
const NUMBER =
  /(?:[a-z']+ ){0,2}(?<![\w@.-])\d+(?::\d\d)?(?![\w@]*@|st|nd|rd|th)[^\s,.。;]{0,4}|half[ -](?:a )?day|半天/g;

interface Booking {
  title: string;
  room?: string;
  location?: string;
  description?: string;
  zone?: string;
  papers?: unknown[];
  attendees?: { name?: string; email: string }[];
}

interface Office {
  zone: string;
  rooms: string[];
  /** Every word of the request is about this booking, and only these rules have read it. */
  isSoleReader: boolean;
}

/** The words without the rooms that they rule out or choose. */
export function withoutRooms(words: string, chosen: string[], refused: string[]): string {
  const patterns = [
    ...refused.map((name) => refusalOf(roomPattern(name))),
    ...chosen.map((name) => new RegExp(roomPattern(name), "gi")),
  ];
  return patterns.reduce((left, pattern) => left.replace(pattern, GAP), words);
}

function withoutPeople(words: string, attendees: NonNullable<Booking["attendees"]>): string {
  const own = attendees.flatMap(({ name = "", email }) => [email, name, ...name.split(" ")]).filter(Boolean);
  // The request may call people by nicknames, which only the address book knows.
  const named = inviteesIn(words, own.map(folded));
  return [...(named.length <= attendees.length ? named : []), ...own].reduce(
    (left, name) => left.replace(new RegExp(`(?<![a-z])${literally(name)}(?![a-z])`, "gi"), GAP),
    words.replace(NO_INVITATIONS, GAP).replace(LEFT_OUT, GAP),
  );
}

export function shortfallOf(words: string, booking: Booking, office: Office): string[] {
  const { title, room, location, description, zone, papers, attendees = [] } = booking;
  const local = office.zone === "Asia/Shanghai" ? words.replaceAll("北京时间", GAP) : words;
  const patterns = [BEYOND_US, ...(papers?.length === 0 ? [PAPERS] : []), ...(zone ? [] : [ZONE])];
  const wishes: string[] = patterns.flatMap((pattern) => local.match(pattern) ?? []);
  if (!office.isSoleReader && !room) return wishes;

  // The room and its time were found by rules, which may have missed a wish.
  const unused = [MEETING.exec(words)?.[0], title, location, description].reduce<string>(
    (left, used) => (used ? left.replaceAll(used, GAP) : left),
    [BEYOND_US, PAPERS, ZONE].reduce((left, pattern) => left.replace(pattern, GAP), local),
  );
  const others = office.rooms.filter((name) => name !== room);
  const [, rest] = readWishes(withoutRooms(withoutPeople(unused, attendees), room ? [room] : [], others));
  if (office.isSoleReader) return [...wishes, ...(words.match(ENGAGEMENT) ?? []), ...unreadIn(rest, words)];
  const places = withoutRooms(unused, room ? [room] : [], others).match(PLACE) ?? [];
  const unmet = [...places.filter((place) => !IS_MONTH.test(place)), ...(rest.match(NUMBER) ?? [])];
  return [...new Set([...wishes, ...unmet])];
}
