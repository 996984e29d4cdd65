// Lists the tools of the configured MCP servers as skills, and caches each list.
import { join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { hashJson } from "../../base/hash.ts";
import type { JsonObject } from "../../base/json.ts";
import { ownerOf } from "../../base/owner.ts";
import { SETTINGS_FILE } from "../../config/files.ts";
import type { Settings } from "../../config/settings.ts";
import type { ValueStore } from "../../journal/store.ts";
import { packageRunIn } from "../../sandbox/packages/runners.ts";
import { mergePermissions } from "../../skill/conduct.ts";
import type { PinnedSkill, Problem, Skill } from "../../skill/manifest.ts";
import type { McpConnections } from "./connections.ts";
import { type Mount, readMount, skillOfTool } from "./mount-settings.ts";
import type { McpTool } from "./types.ts";

const SPACE = "mcp_tools";
const SILENT_SPACE = "mcp_silent";
const FORMAT = 2;
const LISTING_SECONDS = 30;
/** For a server whose package may have to be installed first. */
const INSTALLING_SECONDS = 300;
/** How long a server that failed is left alone. */
const PAUSE_MS = 60_000;

export interface Mounted {
  skills: Skill[];
  problems: Problem[];
}

export interface MountOptions {
  settings: Settings;
  values: ValueStore;
  connections(): McpConnections;
}

type Listing = { format: number; key: string; listed_at: number; tools: McpTool[] };

interface State extends Mounted {
  until: number;
}

/** Some servers don't start unless they find their folder. One with no host to tell may read that while it lists its tools. */
function listerOf({ probe, closedPaths }: Mount): PinnedSkill {
  if (probe.permissions.network.allow.length > 0) return probe;
  const read = closedPaths.flatMap(({ named, grantable }) => (grantable ? named : []));
  return { ...probe, permissions: mergePermissions([probe.permissions], { read }) };
}

/** A server that hangs is remembered for a while, or else every command would wait for it. */
async function listTools(
  mount: Mount,
  key: string,
  { connections, values, settings }: MountOptions,
): Promise<McpTool[]> {
  const { server } = mount;
  const installs = "command" in server && packageRunIn([server.command, ...(server.args ?? [])]);
  const seconds = installs ? INSTALLING_SECONDS : LISTING_SECONDS;
  const silence = new Error(`It gave no answer within ${seconds} s.`);
  if (await values.get(SILENT_SPACE, key)) throw silence;
  const deadline = new AbortController();
  const { signal } = deadline;
  const timer = setTimeout(() => deadline.abort(silence), seconds * 1000);
  try {
    return await connections().use(
      { server, skill: listerOf(mount), owner: ownerOf({}, settings) },
      signal,
      (session) => session.tools(signal),
    );
  } finally {
    clearTimeout(timer);
    if (signal.aborted) await values.set(SILENT_SPACE, key, true, PAUSE_MS / 1000);
  }
}

/** The stored list while it is fresh. An older one still serves when the server can't be asked. */
async function stateOf(mount: Mount, options: MountOptions): Promise<State> {
  const { name, refreshSeconds } = mount;
  const path = join(options.settings.projectDir, SETTINGS_FILE);
  const key = hashJson([mount.server, mount.probe.permissions, mount.programStamps]);
  const stored = (await options.values.get(SPACE, name)) as Listing | undefined;
  let listing = stored?.format === FORMAT && stored.key === key ? stored : undefined;
  const problems: Problem[] = [];
  if (!listing || Date.now() >= listing.listed_at + refreshSeconds * 1000) {
    try {
      listing = { format: FORMAT, key, listed_at: Date.now(), tools: await listTools(mount, key, options) };
      await options.values.set(SPACE, name, listing as JsonObject);
    } catch (error) {
      const message = `The tools of "${name}" couldn't be listed${listing ? ", so the last list is used" : ""}. ${messageOf(error)}`;
      const fix = `Check mcp_servers.${name}, and the permissions that it gives the server.`;
      problems.push({ path, severity: listing ? "warning" : "error", message, fix });
    }
  }
  const until =
    listing && problems.length === 0 ? listing.listed_at + refreshSeconds * 1000 : Date.now() + PAUSE_MS;
  for (const { named, wanted, grantable } of mount.closedPaths) {
    // The first call that needs it asks for it.
    if (grantable === "write") continue;
    problems.push({
      path,
      severity: "warning",
      message: `The MCP server "${name}" is given ${named}, which it may not ${grantable ? "change" : "open"}.`,
      fix: `Add to mcp_servers.${name}: permissions: { filesystem: { write: [${JSON.stringify(wanted)}] } }, or the same with read.`,
    });
  }
  const tools = listing?.tools ?? [];
  for (const absent of mount.only?.filter(
    (wanted) => listing && !tools.some((tool) => tool.name === wanted),
  ) ?? []) {
    const fix = `Remove it from mcp_servers.${name}.tools.`;
    problems.push({
      path,
      severity: "warning",
      message: `The MCP server "${name}" has no tool "${absent}".`,
      fix,
    });
  }
  const chosen = tools.filter((tool) => mount.only?.includes(tool.name) ?? true);
  for (const { name: tool, unchecked = [] } of chosen) {
    if (unchecked.length === 0) continue;
    const message = `In the tool "${tool}" of the MCP server "${name}", these aren't validated: ${unchecked.join(", ")}.`;
    problems.push({
      path,
      severity: "warning",
      message,
      fix: "The tool works, and the server checks them itself.",
    });
  }
  const skills = chosen.map((tool) => skillOfTool(mount, tool));
  return { skills, problems, until };
}

/** Gives the same object for as long as every list is fresh. */
export function mountServers(options: MountOptions): () => Promise<Mounted> {
  const { settings } = options;
  const all = Object.entries(settings.mcpServers).map(([name, values]) =>
    readMount(name, values as JsonObject, settings),
  );
  let states: State[] = [];
  let mounted: Mounted = { skills: [], problems: [] };
  const isFresh = (state: State | undefined): state is State =>
    state !== undefined && Date.now() < state.until;
  return async () => {
    if (states.length > 0 && states.every(isFresh)) return mounted;
    states = await Promise.all(
      all.map((mount, at) => (isFresh(states[at]) ? states[at] : stateOf(mount, options))),
    );
    mounted = {
      skills: states.flatMap(({ skills }) => skills),
      problems: states.flatMap(({ problems }) => problems),
    };
    return mounted;
  };
}
