// Compares file states, and adds up the changes of several stretches of work.
import type { FileChange, FileState } from "../journal/agent-events.ts";

export function isSameState(a: FileState | undefined, b: FileState | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.kind === "link") return b.kind === "link" && a.target === b.target;
  if (a.kind === "folder") return b.kind === "folder" && a.mode === b.mode;
  return b.kind === "file" && a.hash === b.hash && a.mode === b.mode;
}

/** A folder comes before what is in it. */
export const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : 1);

export const changeOf = (path: string, before?: FileState, after?: FileState): FileChange => ({
  path,
  ...(before && { before }),
  ...(after && { after }),
});

/** One change for each path, from changes in the order of time. What someone else did in between makes a conflict. */
export function mergeChanges(changes: FileChange[]): FileChange[] {
  const merged = new Map<string, FileChange>();
  for (const next of changes) {
    const first = merged.get(next.path) ?? next;
    // A kill just after a capture was journalled gives its changes a second time, from the same beginning.
    const follows = isSameState(first.after, next.before) || isSameState(first.before, next.before);
    const conflict = first.conflict || next.conflict || !follows;
    const overwritten = next.overwritten ?? (follows ? first.overwritten : next.before);
    merged.set(next.path, {
      ...changeOf(next.path, first.before, next.after),
      ...(conflict && { conflict }),
      ...((first.by_command || next.by_command) && { by_command: true }),
      ...(overwritten && { overwritten }),
    });
  }
  return [...merged.values()]
    .filter(({ before, after, conflict }) => conflict || !isSameState(before, after))
    .sort(byPath);
}

/** The folders above a path, from the top, and then the path. */
export function wayTo(path: string): string[] {
  return path.split("/").map((_, depth, parts) => parts.slice(0, depth + 1).join("/"));
}

export function kindOfChange({ before, after }: FileChange): "added" | "changed" | "deleted" {
  if (!after) return "deleted";
  return before ? "changed" : "added";
}
