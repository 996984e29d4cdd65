// The message that gives an agent its task: the first of a conversation, or that of a thread's next turn.

import { readFile, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { SkillwinchError } from "../base/errors.ts";
import { asText, type JsonObject, stringifyJson } from "../base/json.ts";
import { isInside } from "../base/paths.ts";
import { mapPaths } from "../base/schema.ts";
import { CallFiles, type NamedFile } from "../call/files/call-files.ts";
import { HostFolders } from "../call/files/host-folders.ts";
import { isTooLarge, tooLarge } from "../call/model-failures.ts";
import type { PromptDraft, SkillCall } from "../call/types.ts";
import { describeSkills } from "../context/catalogue.ts";
import { wholeText } from "../context/compress.ts";
import { describeMemories, REMEMBER } from "../context/remember.ts";
import { describeStep, fileTag } from "../context/step-input.ts";
import type { StepView } from "../context/step-view.ts";
import { briefingHash } from "../context/voice.ts";
import type { AgentUpdate } from "../journal/agent-events.ts";
import type { Pins } from "../journal/events.ts";
import { estimateTokens, toolTokens } from "../model/tokens.ts";
import type { FilePart } from "../model/types.ts";
import type { Skill } from "../skill/manifest.ts";
import { fitsIn, LARGEST_TEXT_BYTES, NewFiles, type Shown, showable } from "./files.ts";
import { environmentOf, offerOf, paragraphs, someOf, systemPrompt } from "./prompt.ts";
import type { Session } from "./session.ts";
import { activateSkills } from "./step-skills.ts";
import { BUILT_IN_TOOLS, READ_FILE } from "./tools/specs.ts";

/** Files that commands can work on are shown in the message only up to this, and to a share of the room. */
const SHOWN_BESIDE_TOOLS = 8000;
const LISTED_CANDIDATES = 5;

/** What the model's next turn adds to the conversation. */
export interface Addition {
  texts: string[];
  parts: FilePart[];
  update: AgentUpdate;
  pins?: Pins;
}

/** The text after `/name`, or else what the step was asked to do. */
function argumentsOf({ view, params }: SkillCall, skill: Skill): string {
  const [, name, rest = ""] = /^\s*\/([^\s/]+)(?:\s+(.*))?$/s.exec(view.request) ?? [];
  if (name === skill.name || name === basename(skill.path)) return rest.trim();
  if (view.subTask) return view.subTask;
  // A direct call has no words of its own.
  if (view.request !== skill.name) return view.request;
  return Object.values(params).map(asText).join(" ");
}

async function contentOf(session: Session, file: NamedFile): Promise<Shown> {
  if ("text" in file || (await stat(file.hostPath)).size > LARGEST_TEXT_BYTES) return file;
  return showable(session, file.name, await readFile(file.hostPath));
}

/** Where the model finds a file of the step. One that lies in the user's folder is simply there. */
function placeFile(session: Session, file: NamedFile, added: NewFiles): string {
  const { folder } = session.conversation;
  const given = file.stored?.path && resolve(file.stored.path);
  if (!file.stored) return file.hostPath;
  return folder && given && isInside(folder, given) ? given : added.add(file.stored, { replace: true });
}

/** The view with each large result shortened to its summary and the path of the whole. */
async function withResultsPutAway(session: Session, view: StepView, added: NewFiles): Promise<StepView> {
  const needed = [];
  for (const earlier of view.needed) {
    const { id, result } = earlier;
    const text = wholeText(result);
    if (result.status === "error" || fitsIn(text, session.pageTokens / 2 / view.needed.length)) {
      needed.push(earlier);
      continue;
    }
    const tag = fileTag({ path: await added.addText(id, text) });
    const data = `${result.summary}\nThat is a summary. The whole result: ${tag}`;
    const meta = { ...result.meta, prose: false };
    needed.push({ ...earlier, result: { ...result, data, summary: tag, meta } });
  }
  return { ...view, needed };
}

/** What the model should know of the user's folder before it looks for itself. */
export async function describeFolder(session: Session): Promise<string> {
  const [top, guide] = await Promise.all([
    session.workspace.read("."),
    session.workspace.read("AGENTS.md").catch(() => undefined),
  ]);
  const text = guide && "data" in guide ? guide.data.toString() : undefined;
  return paragraphs(
    top && "entries" in top && `The workspace holds: ${someOf(top.entries) || "nothing"}`,
    text &&
      `Follow the project's own guidance:\n${fileTag({ path: "AGENTS.md" }, fitsIn(text, session.pageTokens) ? text : undefined)}`,
  );
}

/** The router's candidates for a turn that went straight to the conversation. */
async function candidatesFor(session: Session): Promise<string> {
  const { routing } = session.record;
  if (!routing || routing.decision === "none") return "";
  const { lookup } = await session.runLibrary();
  const fresh = routing.shortlist.filter((name) => !session.skills.some((skill) => skill.name === name));
  const skills = fresh.slice(0, LISTED_CANDIDATES).flatMap((name) => lookup(name) ?? []);
  return skills.length > 0 ? offerOf(skills) : "";
}

/** Activates the step's skills and words its task. A new conversation also gets its system prompt and tools. */
export async function open(session: Session, draft: PromptDraft | undefined): Promise<Addition> {
  const { call, conversation, host, record } = session;
  const { skill } = call;
  const isNew = conversation.messages.length === 0;
  conversation.folder ??= record.start.workspace;
  const { pins, notes, typed } = await activateSkills(session, isNew, (each) => argumentsOf(call, each));

  const first = session.skills[0];
  const { tools: own = [], missing = [] } = isNew && first?.tools.length ? await session.toolbox(first) : {};
  const isAgent = !draft && !host.at.step.text_only && !skill.text_only;
  if (missing.length > 0) {
    notes.push(`Unavailable tools: ${missing.join(", ")}.`);
    call.view.emit({ type: "step_logged", step: session.address, message: notes.at(-1) ?? "" });
  }
  if (isNew) {
    // A tool that the skill declares keeps its name.
    const builtIn = BUILT_IN_TOOLS.filter(({ name }) => isAgent && !own.some((tool) => tool.name === name));
    const declared = own.map(({ name, description, input_schema }) => ({ name, description, input_schema }));
    const remembers = isAgent && record.start.memories && !own.some(({ name }) => name === REMEMBER.name);
    conversation.tools = [...declared, ...builtIn, ...(remembers ? [REMEMBER] : [])];
    conversation.briefing = briefingHash(call.view);
    const body = draft?.system ?? systemPrompt(session, session.skills, conversation.skills, isAgent);
    const system = paragraphs(body, call.view.briefing);
    conversation.system = session.mask?.(system) ?? system;
  }

  const takesPaths = isAgent || own.some((tool) => tool.takesPaths);
  const later = host.at.step.continues ? record.start.conversation : undefined;
  const view = { ...(draft?.view ?? call.view), ...(!isNew && { history: later?.later_turns ?? [] }) };
  const environment = takesPaths ? await environmentOf(session) : undefined;
  const memories = describeMemories(record.start);
  if (isNew) conversation.memories = "";
  const context = [
    (isNew || environment !== conversation.environment) && environment,
    takesPaths && isNew && conversation.folder && (await describeFolder(session)),
    memories !== conversation.memories &&
      (memories || "The user has erased what was remembered of them. Don't use it."),
    ...notes,
    typed.length > 0 && `Run these with use_skill. ${describeSkills(typed)}`,
    draft?.opening,
  ];
  const callFiles = new CallFiles(call, () => new HostFolders(), host.resources);
  const files = await callFiles.read().finally(() => callFiles.dispose());
  const contents = await Promise.all(files.map((file) => contentOf(session, file)));
  const candidates = later ? await candidatesFor(session) : "";

  const compose = async (paged: boolean): Promise<Addition> => {
    const added = new NewFiles(session);
    const hasPaths = takesPaths || paged;
    const made = view.needed.flatMap(({ result }) => (result.status === "success" && result.files) || []);
    const earlier = takesPaths ? [...(later?.later_files ?? []), ...made].map((file) => added.add(file)) : [];
    const fixed = estimateTokens(conversation.system) + toolTokens(conversation.tools);
    let room = takesPaths ? Math.min(SHOWN_BESIDE_TOOLS, (view.tokenBudget - fixed) * 0.4) : view.tokenBudget;
    const paths = new Map<string, string>();
    const tags = files.map((file, index) => {
      const content = contents[index] as Shown;
      if ("unreadable" in content && !takesPaths) {
        const message = `${skill.name} can't show ${file.name} to the model: ${content.unreadable}.`;
        throw new SkillwinchError("SKILL_INVALID_PARAMS", message);
      }
      const path = hasPaths ? placeFile(session, file, added) : undefined;
      if (path && file.stored) paths.set(file.stored.hash + file.name, path);
      const where: Record<string, string> = path ? { path } : { name: file.name };
      if (!("text" in content))
        return fileTag({ ...where, type: "part" in content ? content.part.media_type : "binary" });
      if (hasPaths && (paged || !fitsIn(content.text, room)))
        return fileTag({ ...where, characters: content.text.length });
      room -= estimateTokens(content.text);
      return fileTag(where, content.text);
    });
    const params = mapPaths(draft?.params ?? call.params, skill.input_schema, (value) => {
      const file = view.findFile(value);
      return (file && paths.get(file.hash + file.name)) ?? value;
    }) as JsonObject;
    const given = Object.keys(params).length > 0 && `Parameters: ${stringifyJson(params)}`;
    const before = paragraphs(...context);
    const after = paragraphs(
      given,
      ...tags,
      earlier.length > 0 && `Files from earlier work: ${someOf(earlier)}`,
      candidates,
    );
    const spare = paged ? session.pageTokens : 0;
    const taken = fixed + estimateTokens(before) + estimateTokens(after) + spare;
    if (taken > view.tokenBudget) {
      const names = someOf(files.map(({ name }) => name));
      throw tooLarge(call, names ? `The prompt with ${names}` : "The prompt", taken);
    }
    const task = describeStep(paged ? await withResultsPutAway(session, view, added) : view, taken);
    const said = paragraphs(
      draft?.opening,
      view.request,
      view.subTask !== view.request && view.subTask,
      given,
    );
    return {
      texts: [before, task, after],
      parts: contents.flatMap((content) => ("part" in content ? content.part : [])),
      update: { ...added.update, said: [said], memories: record.start.memories && memories, environment },
      pins,
    };
  };

  try {
    return await compose(false);
  } catch (error) {
    // A template's model has no built-in tools, except to page what is too long to show.
    const mayPage = isAgent || (draft !== undefined && isNew);
    if (!isTooLarge(error) || !mayPage || files.length + view.needed.length === 0) throw error;
    if (!conversation.tools.some(({ name }) => name === READ_FILE.name)) conversation.tools.push(READ_FILE);
    return compose(true);
  }
}
