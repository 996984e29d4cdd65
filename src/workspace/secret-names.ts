// A file in the user's folder may be named after a secret. The journal holds a label in the secret's place, which
// undo turns back.
import { sha256 } from "../base/hash.ts";
import { secretPattern } from "../base/masking.ts";
import type { FileChange, GitChange } from "../journal/agent-events.ts";

type Rename = (name: string) => string;

const LABEL = /\[secret #[0-9a-f]{4}\]/g;
/** The digits tell secrets apart, and are too few to find one by. */
const labelOf = (secret: string): string => `[secret #${sha256(secret).slice(0, 4)}]`;

export const hasLabel = (value: unknown): boolean => JSON.stringify(value).search(LABEL) >= 0;

export function hiding(secrets: string[]): Rename {
  if (secrets.length === 0) return (name) => name;
  // A label is matched too, and kept, since a short secret may turn up among its digits.
  const pattern = new RegExp(`(${LABEL.source})|${secretPattern(secrets).source}`, "g");
  return (name) => name.replace(pattern, (found, label) => label ?? labelOf(found));
}

/** The label of a secret that is no longer known stays. */
export function revealing(secrets: string[]): Rename {
  const known = new Map(secrets.map((secret) => [labelOf(secret), secret]));
  return (name) => name.replace(LABEL, (label) => known.get(label) ?? label);
}

export function renamed(changes: FileChange[], rename: Rename): FileChange[] {
  return changes.map((change) => {
    const copy = { ...change, path: rename(change.path) };
    for (const side of ["before", "after", "overwritten"] as const) {
      const state = change[side];
      if (state?.kind === "link") copy[side] = { ...state, target: rename(state.target) };
    }
    return copy;
  });
}

export function renamedInGit(changes: GitChange[], rename: Rename): GitChange[] {
  const value = (held: string | undefined) => (held?.startsWith("ref: ") ? rename(held) : held);
  return changes.map(({ repository, name, before, after, conflict }) => ({
    repository: rename(repository),
    name: rename(name),
    before: value(before),
    after: value(after),
    conflict,
  }));
}
