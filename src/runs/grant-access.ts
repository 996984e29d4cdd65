// Checks that an agent's request for access may be granted as the person chose, and keeps a grant for always.
import { InputError } from "../base/errors.ts";
import type { Wait } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";
import { defaultScopeOf, scopesFor } from "../journal/wait-text.ts";
import { addAccess, holderOf, versionOf } from "../library/grants/consent.ts";
import { openRunLibrary } from "../library/run-library.ts";
import { type GrantScope, mergeAccess } from "../skill/access.ts";
import type { DecideOptions } from "./api.ts";
import type { Runtime } from "./runtime.ts";

type AccessWait = Extract<Wait, { reason: "access" }>;

/** The grant is for the version that asked, so it is refused where the library holds another by now. */
async function keepForAlways({ library, settings }: Runtime, record: RunRecord, wait: AccessWait) {
  const { role, tenant, drafts } = record.start;
  const skill = (await openRunLibrary(library, { role, tenant, drafts })).lookup(wait.skill);
  const pin = record.pins[wait.skill];
  if (skill && pin) {
    const hash = versionOf(skill, library.contentHash);
    const [asking, present] = [
      await library.open(pin),
      await library.open(await library.of(tenant).pin(skill)),
    ];
    // A pinned copy's folder is named for the files in it.
    const isSame = asking.dir ? asking.dir === present.dir : asking.fingerprint === present.fingerprint;
    if (isSame)
      return addAccess(settings, { skill: holderOf(skill), hash, access: mergeAccess([wait.params]) });
  }
  const message = `${wait.skill} has changed since it asked, so nothing was granted. Allow it once or for the thread.`;
  throw new InputError("HASH_MISMATCH", message);
}

/** Gives the grant's scope, or throws if this person can't grant the wait for that long. */
export async function grantAccess(
  runtime: Runtime,
  record: RunRecord,
  wait: AccessWait,
  { for: scope = defaultScopeOf(wait), remote, mayGrant = !remote }: DecideOptions,
): Promise<GrantScope> {
  if (wait.params.command !== undefined && remote)
    throw new InputError("FORBIDDEN", "Only the person at the machine can allow a command with no sandbox.");
  if (!mayGrant) {
    const message =
      "Only the administrator or the person at the machine can grant access. The right to approve doesn't.";
    throw new InputError("FORBIDDEN", message, { right: "admin" });
  }
  const scopes = scopesFor(wait);
  if (!scopes.includes(scope))
    throw new InputError("INPUT_INVALID", `This can be allowed for ${scopes.join(" or ")}, not ${scope}.`);
  if (scope === "always") await keepForAlways(runtime, record, wait);
  return scope;
}
