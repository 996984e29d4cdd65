// Shows a run at the terminal, and asks the user whatever the run waits for.

import { changedUsersFolder } from "../adapters/changed-folder.ts";
import { shellWord } from "../base/shell-word.ts";
import type { Run } from "../journal/run.ts";
import type { CallResult, Watch } from "../runs/api.ts";
import type { FileRef } from "../skill/result.ts";
import type { Invocation } from "./invocation.ts";
import { noteGrantCommand, offerGrant, offerGrantsAfter } from "./offer-grant.ts";
import { EXIT, note, oneLine, print, printJson, readsBothStreams, report } from "./output.ts";
import { RunDisplay } from "./progress.ts";
import { dataText, planText } from "./show/run.ts";
import type { Typing } from "./typing.ts";
import { consult, leaveWaiting } from "./waits.ts";

type Start<T> = (watch: Watch) => Promise<T>;

/** Shows progress while `start` works. Ctrl-C cancels the run, and a second one leaves at once. */
async function watch<T>(start: Start<T>, progress: RunDisplay, typing?: Typing) {
  const abort = new AbortController();
  const interrupt = () => (abort.signal.aborted ? process.exit(EXIT.interrupted) : abort.abort());
  process.on("SIGINT", interrupt);
  typing?.listen({ line: (text) => progress.line(`> ${text}`), interrupt });
  const onEvent: Watch["onEvent"] = (event, runId) => {
    typing?.onEvent(event, runId);
    progress.onEvent(event, runId);
  };
  try {
    const value = await start({ signal: abort.signal, onEvent });
    return { value, interrupted: abort.signal.aborted };
  } catch (error) {
    progress.endLine();
    throw error;
  } finally {
    process.off("SIGINT", interrupt);
    typing?.stop();
    progress.stop();
  }
}

/** Names each deliverable, unless `shown`, the text above the notes, already has its path. */
function noteFiles(files: FileRef[] = [], shown = ""): void {
  for (const { scratch, path, name } of files)
    if (!scratch && !(path && shown.includes(path))) note(`Wrote ${path ?? name}`);
}

async function noteEnd(cli: Invocation, run: Run): Promise<void> {
  const id = shellWord(run.run_id);
  const shown = readsBothStreams() && !cli.json ? run.answer : "";
  noteFiles(run.files, shown);
  // Only an agent works in the user's folder, so a run with no model call isn't read again.
  if (run.usage.model_calls > 0 && (await changedUsersFolder(await cli.open(), run.run_id))) {
    note(`See what it changed: ${cli.command(`changes ${id}`)}`);
    note(`Put that back: ${cli.command(`undo ${id}`)}`);
  }
  if (run.status === "error") {
    const next = cli.command(run.resumable ? `resume ${id}` : `trace ${id}`);
    const message = run.error?.message ?? "The run failed.";
    note(shown.includes(message) ? `Next: ${next}` : `error: ${oneLine(message, 1000)} (Next: ${next})`);
  } else if (run.steps.some(({ status }) => status !== "skipped")) {
    note(`Next: ${cli.command(`why ${id} TEXT`)}`);
  }
  cli.status = run.status === "error" ? EXIT.failed : EXIT.done;
}

export interface FollowOptions {
  planOnly?: boolean;
  /** A turn of a chat: the next turn answers a question, and the chat prints the JSON. */
  inChat?: boolean;
  typing?: Typing;
}

/** Takes a run as far as it goes, asking at the terminal where it waits, and sets the exit status. */
export async function followRun(
  cli: Invocation,
  first: Start<Run>,
  options: FollowOptions = {},
): Promise<Run> {
  for (let start = first; ; ) {
    const streamAnswer = !cli.json && !options.planOnly;
    const progress = new RunDisplay({ streamAnswer, typing: options.typing });
    const { value: run, interrupted } = await watch(start, progress, options.typing);
    const waiting = run.status === "waiting" ? (run.waiting ?? []) : [];
    if (!cli.json) {
      if (options.planOnly && run.plan) print(planText(run));
      else progress.complete(run.answer);
    }
    progress.endLine();
    if (options.inChat && waiting[0]?.reason === "input") {
      cli.status = EXIT.waiting;
      return run;
    }
    const next = interrupted ? undefined : await consult(cli, run);
    if (next) {
      start = next;
      continue;
    }
    if (cli.json && !options.inChat) printJson(run);
    if (run.status === "waiting") await leaveWaiting(cli, run);
    else if (interrupted && run.status === "error") noteCancelled(cli, run.run_id);
    else await noteEnd(cli, run);
    if (!interrupted) await offerGrantsAfter(cli, run);
    return run;
  }
}

function noteCancelled(cli: Invocation, runId: string): void {
  note(`Run ${runId} was cancelled.`);
  cli.status = EXIT.interrupted;
}

export async function followCall(cli: Invocation, skill: string, start: Start<CallResult>): Promise<void> {
  await offerGrant(cli, skill);
  const progress = new RunDisplay({ streamAnswer: false });
  const watched = await watch(start, progress).catch((error) => {
    cli.status = report(error, cli.json, { skill });
  });
  if (!watched) return;
  const { value: result, interrupted } = watched;
  cli.show(result, () => (result.status === "success" ? dataText(result) : ""));
  if (result.status === "success") {
    noteFiles(result.files);
  } else if (result.status === "waiting") {
    const next = await consult(cli, result);
    if (next) await followRun(cli, next);
    else await leaveWaiting(cli, result);
  } else if (interrupted) {
    noteCancelled(cli, result.run_id);
  } else {
    note(`error: ${oneLine(result.error.message, 1000)}`);
    if (result.error.details.ungranted) noteGrantCommand(cli, result.skill);
    cli.status = EXIT.failed;
  }
}
