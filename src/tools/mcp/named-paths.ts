// The paths in a mounted server's arguments and variables that its permissions don't open.
import { existsSync } from "node:fs";
import { dirname, extname, isAbsolute } from "node:path";
import { isInside } from "../../base/paths.ts";
import { unlessFailing } from "../../base/unless-failing.ts";
import { checkAccess, type OwnPlaces } from "../../library/grants/agent-access.ts";
import { systemPaths } from "../../sandbox/confine/system-paths.ts";
import type { McpServer, Permissions } from "../../skill/manifest.ts";

export interface ClosedPath {
  named: string;
  /** What would have to be opened. A file that doesn't exist yet can be made only in a folder that is open. */
  wanted: string;
  /** The most that a person can grant when asked. The project's own folder, for one, can only be read. */
  grantable?: "read" | "write";
}

/** A word such as `/api/v1` is no path of this machine, unless it lies in the project. */
export function closedPathsOf(
  server: McpServer,
  { filesystem }: Permissions,
  where: OwnPlaces,
): ClosedPath[] {
  if ("url" in server) return [];
  const words = [...(server.args ?? []), ...Object.values(server.env ?? {})];
  const isPath = (word: string) =>
    isAbsolute(word) &&
    (isInside(where.projectDir, word) || existsSync(dirname(word) === "/" ? word : dirname(word)));
  const open = [...filesystem.read.allow, ...filesystem.write.allow, ...systemPaths()];
  const closed = words.filter((word) => isPath(word) && !open.some((folder) => isInside(folder, word)));
  return [...new Set(closed)].map((named) => {
    const wanted = extname(named) && !existsSync(named) ? dirname(named) : named;
    const modes = existsSync(named) ? (["write", "read"] as const) : (["write"] as const);
    const grantable = modes.find((mode) => unlessFailing(() => checkAccess({ [mode]: [wanted] }, where)));
    return { named, wanted, grantable };
  });
}
