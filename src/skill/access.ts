// What an agent may be granted while it works, beyond what its skills declare.

export type Access = {
  hosts?: string[];
  /** Absolute paths. */
  read?: string[];
  write?: string[];
  env?: string[];
  packages?: { python?: string[]; npm?: string[] };
};

/** `once` lasts for the turn, and `always` for this version of the skill. */
export const GRANT_SCOPES = ["once", "thread", "always"] as const;
export type GrantScope = (typeof GRANT_SCOPES)[number];

/** What a person at the machine is asked to allow. */
export type AccessRequest = Access & {
  /** The folder that the agent wants to make its workspace. */
  workspace?: string;
  /** A command that would run with no sandbox. */
  command?: string;
  /** An untrusted skill would share a conversation, and so the access above, with these others. */
  shared_by?: string[];
  /** The mounted MCP server that asks. All of its tools share what is granted. */
  server?: string;
};

/** Packages give no way out of the sandbox. */
export function isOnlyPackages({ packages, ...rest }: AccessRequest): boolean {
  return packages !== undefined && !Object.values(rest).some(Boolean);
}

export function mergeAccess(all: Access[]): Access {
  const union = (listOf: (access: Access) => string[] | undefined) => {
    const items = [...new Set(all.flatMap((access) => listOf(access) ?? []))];
    return items.length > 0 ? items : undefined;
  };
  const python = union(({ packages }) => packages?.python);
  const npm = union(({ packages }) => packages?.npm);
  return {
    hosts: union(({ hosts }) => hosts),
    read: union(({ read }) => read),
    write: union(({ write }) => write),
    env: union(({ env }) => env),
    packages: python || npm ? { python, npm } : undefined,
  };
}
