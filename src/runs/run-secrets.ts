import { readEarlierTurns } from "../agent/thread.ts";
import { secretsOf } from "../call/secrets.ts";
import { secretsFor } from "../call/user-secrets.ts";
import type { RunRecord } from "../journal/record.ts";
import { mergeAccess } from "../skill/access.ts";
import { mergePermissions } from "../skill/conduct.ts";
import { updatesOf } from "./conversation.ts";
import type { Runtime } from "./runtime.ts";

/** Each form of each secret that the run's agents may have had, as this process knows it. */
export async function secretsOfRun({ library, executor, store }: Runtime, record: RunRecord) {
  const { start, pins } = record;
  const skills = await Promise.all(Object.values(pins).map((pin) => library.open(pin)));
  if (!skills[0]) return [];
  const earlier = start.conversation && (await readEarlierTurns(store, start, start.conversation));
  const grants = [
    ...skills.map(({ access }) => access),
    earlier?.conversation.granted,
    ...updatesOf(record).flatMap(({ granted, granted_once }) => [granted, granted_once]),
  ];
  const own = skills.map(({ permissions }) => permissions);
  const permissions = mergePermissions(own, mergeAccess(grants.map((each) => each ?? {})));
  const skill = { ...skills[0], permissions };
  const { secrets, env } = executor.resources;
  const caller = { skill, user: start.user, tenant: start.tenant, signal: new AbortController().signal };
  return [...secretsOf(await secretsFor(secrets, caller)(skill), env).keys()];
}
