// find_skills and use_skill: an agent may use any skill that the router could offer its caller.
import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import { errorOf, SkillwinchError } from "../../base/errors.ts";
import { asText, cloneJson, type JsonObject, mapStrings, objectAt, stringifyJson } from "../../base/json.ts";
import { coerce, listIssues, mapPaths, validate } from "../../base/schema.ts";
import { StepPaused } from "../../call/outcome.ts";
import { secretsInFile } from "../../call/secrets.ts";
import { loadStored, locateStored } from "../../journal/stored-values.ts";
import type { RunLibrary } from "../../library/run-library.ts";
import { estimateTokens } from "../../model/tokens.ts";
import type { FilePart } from "../../model/types.ts";
import { isRoutableFor, type Skill } from "../../skill/manifest.ts";
import type { FileRef, SuccessResult } from "../../skill/result.ts";
import type { RoundCall } from "../conversation.ts";
import { showable } from "../files.ts";
import { activeSkill, admit, announce } from "../loading.ts";
import { offerOf, paragraphs, someOf } from "../prompt.ts";
import type { Session } from "../session.ts";
import { declaredTool } from "./declared.ts";
import { inWorkspace, readAnywhere } from "./read.ts";
import type { AgentTool, BuiltIn, ToolContext, ToolResult } from "./types.ts";

const FOUND_AT_MOST = 8;
/** A skill that takes more of the window than this would leave no room to follow it. */
const LARGEST_SHARE = 0.7;

export const findSkills: BuiltIn = async (input, { session, start }) => {
  const query = String(input.query);
  session.call.observe?.({ kind: "uncacheable" });
  await start(query);
  const { snapshot, lookup } = await session.runLibrary();
  const { candidates, shortlist } = await session.host.router.route(snapshot, query, {
    role: session.call.role,
  });
  const names = [...new Set([...shortlist, ...candidates.map(({ skill }) => skill)])];
  const others = names.filter((name) => !session.skills.some((skill) => skill.name === name));
  const found = others.slice(0, FOUND_AT_MOST).flatMap((name) => lookup(name) ?? []);
  return { text: found.length > 0 ? offerOf(found) : "No other skill is available." };
};

/** To an agent, a skill that the router couldn't offer doesn't exist, unless its own step names it. */
function usable(session: Session, { lookup }: RunLibrary, name: string): Skill | undefined {
  // Other hosts write a plugin's skill as `plugin:name`, and a command as `/name`.
  const skill = lookup(name) ?? lookup(name.replace(/^.*:|^\//, ""));
  const isNamed = skill && session.host.at.step.with?.includes(skill.name);
  return skill && (isNamed || isRoutableFor(skill, session.call.role)) ? skill : undefined;
}

const onlyReads = ({ effects, kind }: Skill) => effects !== "write" && kind !== "workflow";

export async function skillTool(session: Session, input: JsonObject, each: RoundCall): Promise<AgentTool> {
  const [name, params] = [String(input.name), objectAt(input.params)];
  session.call.observe?.({ kind: "uncacheable" });
  const [owner, toolName = ""] = name.split("/");
  const active = session.skills.find((skill) => skill.name === owner);
  const own =
    active && toolName ? await declaredTool(session, active, toolName, each.call, params) : undefined;
  if (own) return own;
  if (active && !toolName)
    return {
      onlyReads: true,
      run: async () => ({ text: `${name} is already active. Follow its instructions.` }),
    };

  const runLibrary = await session.runLibrary();
  const planned = session.record.steps.get(each.address)?.planned;
  const skill = planned ? runLibrary.lookup(planned.child.skill) : usable(session, runLibrary, name);
  if (!skill) {
    const text = `There is no skill ${name}. Search with find_skills.`;
    return { onlyReads: true, run: async () => ({ text, failed: true }) };
  }
  if (skill.entry.kind === "instructions")
    return { run: (context) => load(context, skill, params, runLibrary) };
  return {
    onlyReads: onlyReads(skill),
    async run(context) {
      if (!planned) await planChild(session, each.address, skill, params, runLibrary);
      await context.start(`${skill.name} ${stringifyJson(params)}`);
      return runChild(context, skill);
    },
  };
}

async function load(
  context: ToolContext,
  found: Skill,
  params: JsonObject,
  runLibrary: RunLibrary,
): Promise<ToolResult> {
  const { session, address, start } = context;
  const { conversation, call } = session;
  if (session.skills.some(({ name }) => name === found.name))
    return { text: `${found.name} is already active.` };
  const pins = await runLibrary.pin([found]);
  const skill = await session.openSkill(pins[found.name] ?? "");
  if (estimateTokens(skill.body) > call.view.tokenBudget * LARGEST_SHARE)
    throw new SkillwinchError(
      "CONTEXT_TOO_LARGE",
      `${skill.name} is too long to load. The user can raise token_budget.`,
    );
  const approved = admit(session, { skill, others: session.skills, address, chosen: true });
  await start(skill.name);
  const args = Object.values(params).map(asText).join(" ");
  const skills = [...conversation.skills, activeSkill(skill, args, approved)];
  return { text: await announce(session, skill, args), whole: true, pins, update: { skills } };
}

/** A child gets copies of the files that its parameters name, as they are at this moment. */
async function planChild(
  session: Session,
  address: string,
  skill: Skill,
  given: JsonObject,
  runLibrary: RunLibrary,
) {
  const schema = skill.input_schema;
  const coerced = coerce(cloneJson(given), schema) as JsonObject;
  const issues = schema ? validate(schema, cloneJson(coerced)) : [];
  if (issues.length > 0) {
    const message = `Wrong params for ${skill.name}: ${listIssues(issues)}. Its schema: ${stringifyJson(schema)}`;
    throw new SkillwinchError("SKILL_INVALID_PARAMS", message);
  }
  const paths = new Set<string>();
  mapPaths(coerced, schema, (path) => paths.add(path) && path);
  const files = new Map<string, FileRef>();
  for (const path of paths) {
    const found = await readAnywhere(session, path);
    if (!found || !("data" in found)) continue;
    // The copy is stored, and the child's result isn't masked for a secret that isn't its own.
    const [secret] = secretsInFile(found.data, session.secrets);
    if (secret) {
      const message = `${path} holds ${secret}, so it can't be given to ${skill.name}. Give it a copy without that value.`;
      throw new SkillwinchError("SKILL_PERMISSION_DENIED", message);
    }
    const stored = await session.host.resources.store.files.add({ data: found.data });
    files.set(path, { name: posix.basename(path), path: inWorkspace(session, path) ?? path, ...stored });
  }
  const params = mapPaths(coerced, schema, (path) => files.get(path)?.path ?? path) as JsonObject;
  await session.host.planChild({ address, skill, params, files: [...files.values()], runLibrary });
}

async function runChild(context: ToolContext, skill: Skill): Promise<ToolResult> {
  const { session, address } = context;
  const { record, host, call } = session;
  const run = () => host.runChild(address, call.signal);
  if (!record.resultOf(address)) await (onlyReads(skill) ? run() : session.track(run));
  const result = record.resultOf(address);
  if (result?.status === "success") {
    const shown = skill.entry.kind === "mcp" ? await picturesIn(session, result) : [];
    return { ...(await describeResult(context, result)), ...(shown.length > 0 && { shown }) };
  }
  if (result) return { text: result.error.message, failed: true };
  const inside = [...record.steps].filter(([at]) => at === address || at.startsWith(`${address}.`));
  const stalled = inside.find(([, step]) => step.stalled)?.[1].stalled?.error;
  if (!stalled || inside.some(([at]) => record.ledger.at(at))) throw new StepPaused();
  throw errorOf({ ...stalled, details: { ...stalled.details, resumable: true, retryable: false } });
}

/** An MCP tool's images are a part of its answer, where another skill's files are only named. */
async function picturesIn(session: Session, { files = [] }: SuccessResult): Promise<FilePart[]> {
  const store = session.host.resources.store.files;
  const contents = await Promise.all(
    files.map(async ({ name, hash }) => showable(session, name, await readFile(await store.pathOf(hash)))),
  );
  return contents.flatMap((content) => ("part" in content ? [content.part] : []));
}

async function describeResult({ session, added }: ToolContext, result: SuccessResult): Promise<ToolResult> {
  const { record, host } = session;
  if (result.meta.dry_run) return { text: result.summary };
  await locateStored(record, host.resources.store.files);
  const paths = new Map((result.files ?? []).map((file) => [file.path ?? file.name, added.add(file)]));
  const data = mapStrings(loadStored(record, result.data), (text) => paths.get(text) ?? text);
  const shown = result.meta.prose ? (objectAt(data).text ?? "") : (data ?? result.summary);
  return { text: paragraphs(asText(shown), paths.size > 0 && `Files: ${someOf([...paths.values()])}`) };
}

/** Once a child waits for approval, so do the children that follow it in the round: the person is asked once. */
export async function askAboutChildren(session: Session, later: RoundCall[]): Promise<void> {
  const { record, host } = session;
  if (!record.waits.some(({ reason, step }) => reason === "approval" && record.steps.get(step)?.planned))
    return;
  for (const { call, address } of later) {
    const runLibrary = await session.runLibrary();
    const skill =
      call.name === "use_skill" ? usable(session, runLibrary, String(call.input.name)) : undefined;
    // One that takes files is planned in its turn, since an earlier call may still make them.
    if (
      !skill ||
      skill.entry.kind === "instructions" ||
      stringifyJson(skill.input_schema ?? {}).includes('"format":"path"')
    )
      return;
    try {
      if (!record.steps.get(address)?.planned)
        await planChild(session, address, skill, objectAt(call.input.params), runLibrary);
    } catch {
      // The model is told what is wrong with the call when its turn comes.
      continue;
    }
    await host.askAboutChild(address);
  }
}
