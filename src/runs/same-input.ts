// A run id stands for one input. This tells whether a second start under the id brings the same one.

import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { hashChunks, sha256 } from "../base/hash.ts";
import { canonicalJson } from "../base/json.ts";
import { keysIn } from "../base/key-formats.ts";
import { realPathOf } from "../base/paths.ts";
import type { RunStart } from "../journal/events.ts";
import { RunKeys } from "../journal/keys/run-keys.ts";
import { storeNamedFiles } from "../journal/local-files.ts";
import type { RunRecord } from "../journal/record.ts";
import type { FileStore } from "../journal/store.ts";
import { textsIn } from "../planner/params/named-files.ts";
import type { FileRef } from "../skill/result.ts";
import type { AskOptions } from "./api.ts";
import { storeAttachments } from "./attachments.ts";

export type Identity = Pick<RunStart, "kind" | "request" | "params" | "skill">;

/** Hashes files without keeping them, so input that is refused leaves nothing in the store. */
const hashOnly: Pick<FileStore, "add"> = {
  add: (source) => hashChunks("data" in source ? [source.data] : createReadStream(source.path)),
};

const contents = (files: FileRef[]) => files.map(({ name, hash }) => [name, hash]);

export function ownInstructions({ instructions }: Pick<AskOptions, "instructions">): string | undefined {
  return instructions ? sha256(String(instructions)) : undefined;
}

/** Names the parts of the input that differ from those that the run started with. */
export async function inputDifferences(
  { start, namedFiles }: RunRecord,
  identity: Identity,
  options: AskOptions,
): Promise<string[]> {
  // Text that was pasted into the request is stored as the last attachment.
  const pasted = start.brief === undefined ? [] : start.attachments.slice(-1);
  const attached = start.attachments.slice(0, start.attachments.length - pasted.length);
  const given = await storeAttachments(options.attachments ?? [], hashOnly, options.remote, pasted);
  const texts = textsIn(start.input ?? start.params);
  const namedBefore = namedFiles.filter(({ path = "" }) => texts.has(path));
  const named = await storeNamedFiles(
    namedBefore.flatMap(({ path }) => path ?? []),
    hashOnly,
  );
  const history = (options.history ?? []).map(({ role, content }) => ({ role, content }));
  const pairs: Record<string, [before: unknown, now: unknown]> = {
    request: [
      [start.kind, start.request, start.skill],
      [identity.kind, identity.request, identity.skill],
    ],
    parameters: [start.params, identity.params],
    attachments: [contents(attached), contents(given)],
    // A file that has gone since says nothing either way: the run itself may have moved it.
    "named files": [
      contents(namedBefore.filter(({ path }) => named.some((file) => file.path === path))),
      contents(named),
    ],
    context: [start.values, options.context ?? {}],
    instructions: [start.own_instructions, ownInstructions(options)],
    model: [start.model, options.model],
    user: [start.user, options.user],
    tenant: [start.tenant, options.tenant],
    role: [start.role, options.role],
    thread: [start.thread, options.thread],
    // A thread's own turns come before those that the caller gave.
    history: [start.history.slice(start.thread ? start.history.length - history.length : 0), history],
    language: [start.language_chosen && start.language, options.language],
    "time zone": [start.zone, options.zone ?? start.zone],
    workspace: [start.workspace, options.workspace && realPathOf(resolve(options.workspace))],
    "dry run": [Boolean(start.dry_run), Boolean(options.dryRun)],
    "output schema": [start.output_schema, options.output],
    "plan only": [Boolean(start.plan_only), Boolean(options.planOnly)],
  };
  // The journal holds a label in the place of each key.
  const keys = new RunKeys(keysIn([identity, options.context, history]));
  return Object.entries(pairs).flatMap(([part, [before, now]]) =>
    canonicalJson([before]) === canonicalJson([keys.mask(now)]) ? [] : part,
  );
}
