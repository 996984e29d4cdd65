// Asks a person for the paths and hosts that a mounted MCP server needs and that its settings don't allow.
import { existsSync } from "node:fs";
import { type Failure, SkillwinchError } from "../base/errors.ts";
import type { StepAt } from "../context/view-for-step.ts";
import { noteFor } from "../journal/discretion.ts";
import type { EventBody } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";
import { holderOf } from "../library/grants/consent.ts";
import { type Access, mergeAccess } from "../skill/access.ts";
import { mergePermissions } from "../skill/conduct.ts";
import type { PinnedSkill } from "../skill/manifest.ts";
import { APPROVAL_DENIED } from "../skill/result.ts";
import { closedPathsOf } from "../tools/mcp/named-paths.ts";
import type { EngineServices } from "./services.ts";

/** One of a server's tools, with all that people have granted to the server. */
export function withServerAccess(record: RunRecord, skill: PinnedSkill): PinnedSkill {
  const granted = mergeAccess([skill.access ?? {}, record.serverAccess.get(holderOf(skill)) ?? {}]);
  return { ...skill, permissions: mergePermissions([skill.permissions], granted) };
}

function waitFor({ address: step, skill }: StepAt, access: Access, why: string): EventBody {
  const params = { ...access, server: holderOf(skill) };
  return { type: "step_waiting", step, wait: { reason: "access", step, skill: skill.name, params, why } };
}

/** Comes before the call, since a server that can't see its file may well answer as if that were empty. */
export function askForPaths(record: RunRecord, at: StepAt, services: EngineServices): EventBody | undefined {
  const { decision, decided } = record.steps.get(at.address) ?? {};
  if (decision?.verdict === "denied" && decided?.reason === "access")
    throw new SkillwinchError(APPROVAL_DENIED, `Access was denied${noteFor(record.start, decision)}`);
  const { entry, effects, permissions } = withServerAccess(record, at.skill);
  if (entry.kind !== "mcp" || (effects === "write" && record.start.dry_run)) return undefined;
  const { projectDir, executor, trustedRoots } = services;
  const where = {
    projectDir,
    home: executor.resources.home,
    get trust() {
      return trustedRoots();
    },
  };
  const needed = closedPathsOf(entry.server, permissions, where).filter(
    ({ named, grantable }) => grantable && (effects === "write" || existsSync(named)),
  );
  if (needed.length === 0) return undefined;
  const paths = needed.map(({ wanted, grantable = "read" }) => ({ [grantable]: [wanted] }));
  return waitFor(at, mergeAccess(paths), "");
}

/** For a call that failed after a connection was refused. Settings that list the server's hosts have said which it gets. */
export function askForHost(record: RunRecord, at: StepAt, { details }: Failure): EventBody | undefined {
  const { host_rule: host, said } = details;
  if (typeof host !== "string" || at.skill.permissions.network.allow.length > 0) return undefined;
  const granted = withServerAccess(record, at.skill).permissions.network.allow;
  // A server's error is an exception's text, which some callers may not see.
  const why = record.start.discreet ? "" : String(said).slice(0, 300);
  return granted.includes(host) ? undefined : waitFor(at, { hosts: [host] }, why);
}
