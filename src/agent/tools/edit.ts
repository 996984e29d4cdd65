// write_file and edit_file, which change only the workspace.
import { isUtf8 } from "node:buffer";
import { SkillwinchError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { secretsInFile } from "../../call/secrets.ts";
import { toolAction } from "../../journal/approval-action.ts";
import { consentTo } from "../waits.ts";
import { rulingOnWrite } from "./allowed-tools.ts";
import { inWorkspace } from "./read.ts";
import type { BuiltIn, ToolContext, ToolResult } from "./types.ts";

/** The path in the workspace, once the skills' own lists and any approval allow the write. */
function admitWrite(input: JsonObject, { session, address }: ToolContext): string {
  const path = inWorkspace(session, String(input.path));
  if (path === undefined || path === ".") {
    const message = `${input.path} isn't a file in the workspace, ${session.workspacePath}. Elsewhere, only a command can write, and only where it has access.`;
    throw new SkillwinchError("SKILL_PERMISSION_DENIED", message);
  }
  if (session.record.start.dry_run && session.conversation.folder)
    throw new SkillwinchError("SKILL_PERMISSION_DENIED", `This is a dry run, so ${path} was not changed.`);
  const asker = rulingOnWrite(session.skills, path);
  if (asker) {
    const action = toolAction("write", session.conversation.folder, {}, session.record.start.language);
    consentTo(session.host.log, { reason: "approval", step: address, skill: asker, params: input, action });
  }
  return path;
}

async function save({ session }: ToolContext, path: string, text: string, said: string): Promise<ToolResult> {
  await session.workspace.write(path, text);
  return { text: said, update: { workspace: await session.capturePrivate([path]) } };
}

/** The model was shown a label in the place of a secret, and writing that back would erase the real value. */
async function refuseErasingSecret({ session }: ToolContext, path: string, text: string): Promise<void> {
  const labelled = new Map([...session.secrets].filter(([, label]) => text.includes(label)));
  const found = labelled.size > 0 ? await session.workspace.read(path) : undefined;
  const [label] = found && "data" in found ? secretsInFile(found.data, labelled) : [];
  if (label)
    throw new Error(
      `${label} only stands for the real value in ${path}, which this would erase. Use edit_file on the other parts.`,
    );
}

export const writeFile: BuiltIn = async (input, context) => {
  const path = admitWrite(input, context);
  await context.session.workspace.prepare();
  await refuseErasingSecret(context, path, String(input.content));
  await context.start(path);
  return save(context, path, String(input.content), `Wrote ${path}`);
};

/** Models write `\n`, so a match is sought with either line end, and the new text takes the file's. */
export function replaceOnce(text: string, oldText: string, newText: string): string {
  const withCrLf = (part: string) => part.replace(/\r?\n/g, "\r\n");
  const sought = text.includes(oldText) ? oldText : withCrLf(oldText);
  const at = text.indexOf(sought);
  if (oldText === "" || at < 0)
    throw new Error("old_text isn't in the file. Read the file, and copy the text exactly, with its spaces.");
  if (text.includes(sought, at + 1))
    throw new Error("old_text occurs more than once. Add the lines around it, so that it matches one place.");
  const lineEnd = text.indexOf("\n", at) < 0 ? text.lastIndexOf("\n") : text.indexOf("\n", at);
  const written = text[lineEnd - 1] === "\r" ? withCrLf(newText) : newText;
  // A match that begins at a line's `\n` leaves that line's `\r` before it.
  const start = sought.startsWith("\n") && text[at - 1] === "\r" ? at - 1 : at;
  return text.slice(0, start) + written + text.slice(at + sought.length);
}

export const editFile: BuiltIn = async (input, context) => {
  const { workspace } = context.session;
  const path = admitWrite(input, context);
  await workspace.prepare();
  const found = await workspace.read(path);
  if (!found || !("data" in found)) throw new SkillwinchError("FILE_NOT_FOUND", `There is no file ${path}.`);
  if (!isUtf8(found.data)) throw new Error(`${path} isn't UTF-8 text. Change it with a command.`);
  const text = replaceOnce(found.data.toString(), String(input.old_text), String(input.new_text));
  // An edit that is made twice may not give the same file, and the user's folder can't be put back first.
  await context.start(path, { write: workspace.mount.named });
  return save(context, path, text, `Edited ${path}`);
};
