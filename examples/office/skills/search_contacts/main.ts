import type { SkillContext } from "skillwinch";
import { addressBook, invitees, resolve, search } from "./shared/contacts.ts";
import { NO_INVITATIONS } from "./shared/invitees.ts";
import { wordsOf } from "./shared/reading.ts";
import { markdown } from "./shared/text.ts";

export async function run(
  params: { names?: string[]; query?: string; invitees?: boolean },
  context: SkillContext,
) {
  const book = await addressBook();
  const names = params.names ?? (params.invitees ? invitees(book, wordsOf(context)) : undefined);
  const found = names
    ? names.map((name) => resolve(book, name, context.language))
    : search(book, params.query ?? "");
  const contacts = [...new Map(found.map((person) => [person.email ?? person, person])).values()];
  const emails = contacts.flatMap(({ email }) => email ?? []);
  return {
    contacts,
    emails,
    count: contacts.length,
    ...(params.invitees && {
      send_invitations: emails.length > 0 && !wordsOf(context).match(NO_INVITATIONS),
    }),
    ...(names?.length === 0 && { nobody_named: true }),
  };
}

type Data = Awaited<ReturnType<typeof run>>;

export function summarize_result({ contacts }: Data): string {
  const first = contacts.slice(0, 10).map(({ name, email }) => `${name} <${email ?? "no email"}>`);
  return `Contacts: ${contacts.length}.\n${first.join("; ")}${contacts.length > 10 ? "; …" : ""}`;
}

export function render({ contacts, nobody_named }: Data, language: string): string {
  if (nobody_named)
    return language === "zh" ? "没有指定参会人，不发送邀请。" : "Nobody was named, so no invitation is sent.";
  const lines = contacts.map(({ name, email, phone, organization }) => {
    return `- ${markdown([name, organization, email, phone].filter(Boolean).join(" · "))}`;
  });
  return lines.join("\n") || (language === "zh" ? "没有找到联系人。" : "No contact matches.");
}
