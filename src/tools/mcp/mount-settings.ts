import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { hashJson } from "../../base/hash.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";
import { isInside } from "../../base/paths.ts";
import { SETTINGS_FILE, settingsError } from "../../config/files.ts";
import type { Settings } from "../../config/settings.ts";
import { resolvePath } from "../../library/roots.ts";
import { packageRunIn } from "../../sandbox/packages/runners.ts";
import { FieldReader } from "../../skill/field-reader.ts";
import { skillFrom } from "../../skill/fields.ts";
import type { McpServer, PinnedSkill, Skill } from "../../skill/manifest.ts";
import { readServer, SERVER_FIELDS } from "../../skill/tools.ts";
import { variablesIn, withVariables } from "../placeholders.ts";
import { type ClosedPath, closedPathsOf } from "./named-paths.ts";
import type { McpTool } from "./types.ts";

const DAY_SECONDS = 86_400;
/** These hold for each of the server's skills. */
const SKILL_FIELDS = ["permissions", "roles", "tags", "execution", "retry_policy", "approval"];
const SCRIPT = /\.([cm]?[jt]s|py|sh)$/;

export interface Mount {
  name: string;
  server: McpServer;
  only?: string[];
  refreshSeconds: number;
  /** What its skills have in common, and so what the server runs under. */
  probe: PinnedSkill;
  /** An edit to the server's program may change its tools. */
  programStamps: number[];
  fields: JsonObject;
  closedPaths: ClosedPath[];
}

function packageFoldersOf(file: string): string[] {
  const folder = dirname(file);
  if (folder === file) return [];
  return [join(folder, "node_modules"), ...packageFoldersOf(folder)].filter((path) => existsSync(path));
}

/** A server may read its own program: the script's folder, unless that holds the project, and its packages. */
function programPaths(file: string, projectDir: string): string[] {
  const environment = dirname(dirname(file));
  if (existsSync(join(environment, "pyvenv.cfg")) && !isInside(environment, projectDir)) return [environment];
  // A command in node_modules/.bin is a link.
  return [...new Set([file, realpathSync(file)])].flatMap((path) => {
    const packages = /\.[cm]?[jt]s$|node_modules/.test(path) ? packageFoldersOf(path) : [];
    const holdsProject = [projectDir, realpathSync(projectDir)].some((dir) => isInside(dirname(path), dir));
    return [
      holdsProject ? path : dirname(path),
      ...packages.flatMap((folder) => [folder, realpathSync(folder)]),
    ];
  });
}

/** As npx does, this prefers a program that the project has installed. */
function commandOf(
  { command, args = [] }: { command: string; args?: string[] },
  projectDir: string,
): string[] {
  const argv = [command, ...args];
  const { name, count = 0 } = packageRunIn(argv) ?? {};
  const local = `./node_modules/.bin/${name}`;
  const isInstalled = name && name === argv[count - 1] && existsSync(join(projectDir, local));
  return isInstalled ? [local, ...argv.slice(count)] : argv;
}

function skillWith(name: string, fields: JsonObject, own: JsonObject, entry: Skill["entry"]): Skill {
  const values = { ...fields, ...own };
  const place = {
    path: "",
    root: "",
    domain: [name],
    entry,
    body: "",
    fingerprint: hashJson([values, entry]),
  };
  const { skill, problems } = skillFrom(values, place);
  if (skill) return skill;
  const said = problems
    .filter(({ severity }) => severity === "error")
    .map(({ message, fix }) => `${message} ${fix}`);
  throw settingsError(`${SETTINGS_FILE}: in mcp_servers.${name}, ${said.join(" ")}`);
}

/** Naming a server grants what its own lines need: its address, its variables and its program. */
export function readMount(name: string, values: JsonObject, settings: Settings): Mount {
  const wrong = (message: string) => settingsError(`${SETTINGS_FILE}: in mcp_servers.${name}, ${message}`);
  const reader = new FieldReader(values, (_at, _severity, message, fix) => {
    throw wrong(`${message} ${fix}`);
  }).allow([...SERVER_FIELDS, ...SKILL_FIELDS, "type", "tools", "refresh_seconds"]);
  let server = readServer(reader);
  if (!server) throw wrong("give either a command or a url.");
  const written = Object.fromEntries(Object.entries(values).filter(([key]) => SKILL_FIELDS.includes(key)));
  const common = {
    name,
    description: name,
    execution: { timeout_seconds: 120, ...reader.mapping("execution") },
  };
  const probe = skillWith(name, written, common, { kind: "mcp", server, tool: "" });
  const { network, env, filesystem } = probe.permissions;
  for (const access of [filesystem.read, filesystem.write])
    access.allow = access.allow.map((path) => resolvePath(path, settings));
  env.allow.push(
    ...new Set(variablesIn(stringifyJson(server)).filter((variable) => !env.plain.includes(variable))),
  );

  const programs: string[] = [];
  if ("url" in server) {
    const text = withVariables(server.url, (variable) => settings.env[variable] ?? "");
    const url = /^https?:/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
    if (url) network.allow.push(`${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`);
    else if (text === server.url) throw wrong("the url must start with http:// or https://.");
  } else {
    // In the sandbox the server doesn't start in the project, so a relative path would lead nowhere.
    const placed = (word: string) => (/^\.\.?(\/|$)/.test(word) ? resolve(settings.projectDir, word) : word);
    const [command = "", ...args] = commandOf(server, settings.projectDir).map((word, at) => {
      const path = resolve(settings.projectDir, word);
      const isProgram = (at === 0 ? /^\.|^[^/]+\//.test(word) : SCRIPT.test(word)) && existsSync(path);
      if (isProgram) programs.push(path);
      return isProgram ? path : placed(word);
    });
    server = { ...server, command, args };
    if (server.env)
      server.env = Object.fromEntries(Object.entries(server.env).map(([key, text]) => [key, placed(text)]));
    filesystem.read.allow.push(
      ...new Set(programs.flatMap((file) => programPaths(file, settings.projectDir))),
    );
  }
  return {
    name,
    server,
    only: reader.names("tools"),
    refreshSeconds: reader.number("refresh_seconds", { min: 1, max: 365 * DAY_SECONDS }) ?? DAY_SECONDS,
    probe: { ...probe, hash: probe.fingerprint, dir: "" },
    closedPaths: closedPathsOf(server, probe.permissions, settings),
    programStamps: programs.map((file) => statSync(file).mtimeMs),
    fields: { ...written, ...common, permissions: probe.permissions as unknown as JsonObject },
  };
}

export function skillOfTool({ name, server, fields }: Mount, tool: McpTool): Skill {
  const own = {
    name: `${name}_${tool.name}`.replace(/[^\p{L}\p{N}_-]/gu, "_").slice(0, 128),
    description: tool.description,
    input_schema: tool.input_schema,
    output_schema: tool.output_schema ?? null,
    effects: tool.read_only ? "read" : "write",
  };
  return skillWith(name, fields, own, { kind: "mcp", server, tool: tool.name });
}
