import ICAL from "ical.js";
import { addressCards } from "./dav.ts";
import { inviteesIn } from "./invitees.ts";
import { failure, folded } from "./text.ts";

export interface Person {
  name: string;
  email: string | null;
  phone: string | null;
  organization: string;
}

export interface Room {
  name: string;
  email: string | null;
  capacity: number | null;
  calendar: string | null;
}

export interface AddressBook {
  people: { person: Person; names: string[] }[];
  rooms: Room[];
}

type Card = InstanceType<typeof ICAL.Component>;

/** A property's values, the preferred one first. */
function valuesOf(card: Card, name: string): string[] {
  const rank = (each: InstanceType<typeof ICAL.Property>) =>
    Number(each.getFirstParameter("pref") ?? (/pref/i.test(String(each.getParameter("type"))) ? 1 : 101));
  const properties = card.getAllProperties(name).toSorted((a, b) => rank(a) - rank(b));
  return properties.flatMap((each) => each.getValues().flat(2).map(String)).filter(Boolean);
}

export async function addressBook(): Promise<AddressBook> {
  const book: AddressBook = { people: [], rooms: [] };
  for (const text of await addressCards()) {
    const card = ICAL.Component.fromString(text);
    const first = (property: string) => valuesOf(card, property)[0] ?? null;
    const [name, email] = [first("fn") ?? "", first("email")];
    const kind = (first("kind") ?? first("x-addressbookserver-kind"))?.toLowerCase();
    if (kind === "location") {
      book.rooms.push({
        name,
        email,
        capacity: Number(first("x-capacity")) || null,
        calendar: first("caluri"),
      });
    } else if (kind !== "group") {
      const phone = first("tel")?.replace(/^tel:/, "") ?? null;
      const person = { name, email, phone, organization: valuesOf(card, "org").join(", ") };
      const names = [name, ...valuesOf(card, "nickname"), ...valuesOf(card, "email")];
      book.people.push({ person, names: names.map(folded) });
    }
  }
  book.people.sort((a, b) => `${a.names}`.localeCompare(`${b.names}`));
  return book;
}

/** Everyone with the text in a name, an address or their organization. */
export function search({ people }: AddressBook, text: string): Person[] {
  const words = folded(text).split(" ");
  return people
    .filter(({ person, names }) =>
      words.every((word) => `${names} ${folded(person.organization)}`.includes(word)),
    )
    .map(({ person }) => person);
}

/** The names that a request gives of those to invite. */
export function invitees({ people }: AddressBook, words: string): string[] {
  return inviteesIn(
    words,
    people.flatMap(({ names }) => names),
  );
}

const labelOf = ({ name, email, organization }: Person) =>
  `${name} <${email ?? "no email"}>${organization && ` (${organization})`}`;

/** The one person who is meant. Only whole words count, so "Ann" is never taken for Joanna. */
export function resolve(book: AddressBook, text: string, language: string): Person & { email: string } {
  const zh = language === "zh";
  const wanted = folded(text);
  const wordsOf = (name: string) => name.split(/[ ,]+/);
  const fits = (name: string) =>
    wordsOf(wanted).every((word) => wordsOf(name).includes(word)) ||
    name.replaceAll(" ", "") === wanted.replaceAll(" ", "");
  const matches = book.people.filter(({ names }) => names.some(fits)).map(({ person }) => person);
  const [person, ...others] = new Map(
    matches.map((each) => [each.email?.toLowerCase() ?? each, each]),
  ).values();
  if (!person) {
    const near = search(book, text).slice(0, 5).map(labelOf).join("; ");
    throw failure(
      "CONTACT_NOT_FOUND",
      zh
        ? `通讯录里没有“${text}”。${near && `相近的有：${near}。`}`
        : `No contact is called "${text}".${near && ` Similar: ${near}.`}`,
    );
  }
  if (others.length > 0) {
    const list = matches.slice(0, 20).map(labelOf).join("; ");
    const message = zh
      ? `有 ${matches.length} 位联系人叫“${text}”：${list}。请给出邮箱地址。`
      : `"${text}" matches ${matches.length} contacts: ${list}. Give the email address.`;
    throw failure("CONTACT_AMBIGUOUS", message, { matches });
  }
  if (!person.email)
    throw failure(
      "CONTACT_NOT_FOUND",
      zh ? `${person.name} 没有邮箱地址。` : `${person.name} has no email address.`,
    );
  return { ...person, email: person.email };
}
