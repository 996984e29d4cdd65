import { resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { realPathOf, statOf } from "../base/paths.ts";
import { announceRevocation } from "../engine/revocations.ts";
import { checkAccess } from "../library/grants/agent-access.ts";
import {
  addAccess,
  addGrants,
  changeConsent,
  hasGrants,
  holderOf,
  readConsent,
  revokeGrants,
} from "../library/grants/consent.ts";
import { accessIn, ungranted } from "../library/grants/requests.ts";
import type { Caller } from "../runs/api.ts";
import type { Runtime } from "../runs/runtime.ts";
import type { Access } from "../skill/access.ts";
import type { Skill } from "../skill/manifest.ts";

/** What a skill asks for and hasn't been granted, with the hash of the files that ask. */
export interface GrantRequest {
  skill: string;
  hash: string;
  asks: string[];
}

/** Decisions that only a person may make. They are kept in that person's home folder, for this project. */
export interface Trust {
  /**
   * Skills under `dir` get what they declare, now and after any edit. Gives all folders trusted this way.
   * @example await winch.trust("vendor/skills");
   */
  trust(dir: string, options?: { remove?: boolean }): Promise<{ trusted: string[] }>;
  /** @example await winch.grantRequest("fetch_rates"); */
  grantRequest(skill: string, caller?: Caller): Promise<GrantRequest>;
  /**
   * Holds until the skill's files change. With `hash`, it is refused if they already have. `packages` are
   * installed for the skill when it next runs.
   * @example await winch.grant("fetch_rates", { hash });
   */
  grant(
    skill: string,
    options?: Caller & { hash?: string; packages?: Access["packages"] },
  ): Promise<GrantRequest>;
  /**
   * Also takes back the access that its agent was allowed for always.
   * @example await winch.revoke("fetch_rates");
   */
  revoke(skill: string, caller?: Caller): Promise<{ skill: string }>;
}

export function trustControl(
  { library, settings, store }: Runtime,
  find: (name: string, caller?: Caller) => Promise<Skill>,
): Trust {
  async function grantRequest(name: string, caller: Caller = {}): Promise<GrantRequest> {
    const skill = await find(name, caller);
    const hash = skill.root === "" ? "" : library.contentHash(skill);
    return { skill: skill.name, hash, asks: ungranted(skill) };
  }

  return {
    async trust(dir, { remove } = {}) {
      const path = realPathOf(resolve(settings.projectDir, dir));
      if (remove && !readConsent(settings).trusted.includes(path))
        throw new InputError("INPUT_INVALID", `${dir} is not among the folders that you have trusted.`);
      if (!remove && !statOf(path)?.isDirectory())
        throw new InputError("SKILLS_ROOT_NOT_FOUND", `There is no folder ${dir}.`);
      await changeConsent(settings, ({ trusted }) => ({
        trusted: [...trusted.filter((other) => other !== path), ...(remove ? [] : [path])],
      }));
      if (remove) await announceRevocation({ store, library });
      return { trusted: readConsent(settings).trusted };
    },
    grantRequest,
    async grant(name, options = {}) {
      const request = await grantRequest(name, options);
      const { skill, hash, asks } = request;
      if (options.hash !== undefined && options.hash !== hash)
        throw new InputError("HASH_MISMATCH", `The files of ${skill} have changed, so nothing was granted.`);
      const access = checkAccess({ packages: options.packages }, settings);
      if (asks.length > 0) await addGrants(settings, [{ skill, hash }]);
      if (access.packages) await addAccess(settings, { skill, hash, access });
      return { ...request, asks: [...asks, ...accessIn(access)] };
    },
    async revoke(name, caller) {
      const granted = hasGrants(readConsent(settings), name);
      const skill = granted ? name : holderOf(await find(name, caller));
      await revokeGrants(settings, skill);
      await announceRevocation({ store, library });
      return { skill };
    },
  };
}
