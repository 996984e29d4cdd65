// Puts what a run waits for to the person at the terminal, or prints the commands that answer it.
import { languageOfRun } from "../adapters/run-language.ts";
import { shellWord } from "../base/shell-word.ts";
import type { Wait } from "../journal/events.ts";
import type { Run } from "../journal/run.ts";
import { choiceIn, isUnattended, scopesFor, waitText } from "../journal/wait-text.ts";
import type { Language } from "../language/detect.ts";
import { withdrawalIn } from "../language/replies.ts";
import { WAIT_WORDS } from "../language/waits.ts";
import { ONLY_NO, ONLY_YES } from "../language/yes-and-no.ts";
import type { DecideOptions, Watch } from "../runs/api.ts";
import { isAgentQuestion, reasonToDecide } from "../runs/open-waits.ts";
import type { GrantScope } from "../skill/access.ts";
import type { Invocation } from "./invocation.ts";
import { EXIT, flush, note, oneLine, readsBothStreams } from "./output.ts";
import { confirm, prompt } from "./prompt.ts";

/** A run or a call that waits. `answer` is what has been printed of it. */
type WaitingRun = Pick<Run, "run_id" | "waiting"> & { answer?: string };

/** A wait isn't repeated under an answer that has just shown it, and nothing else, on the screen. */
function showWait(cli: Invocation, run: WaitingRun, wait: Wait, language: Language): void {
  const text = waitText(wait, language);
  if (!(readsBothStreams() && !cli.json && run.answer?.endsWith(text))) note(text);
}

/** A plain yes allows the least. Undefined leaves the matter open. */
async function chooseScope(scopes: readonly GrantScope[], language: Language) {
  const say = WAIT_WORDS[language];
  const choices = [...scopes, "deny" as const];
  const labels = { ...say.scopes, deny: say.deny };
  note(`\n${choices.map((choice, index) => `  ${index + 1}. ${labels[choice]}`).join("\n")}`);
  for (;;) {
    const reply = await prompt(`${say.prompts.access} `);
    if (!reply) return undefined;
    if (ONLY_YES.test(reply)) return "once";
    if (ONLY_NO.test(reply)) return "deny";
    const chosen = choices.find((choice) => choice === choiceIn(reply.toLowerCase(), choices));
    if (chosen) return chosen;
  }
}

/** Puts a run's first wait to the person, and gives what carries out their answer. Undefined when they leave it waiting. */
export async function consult(
  cli: Invocation,
  run: WaitingRun,
): Promise<((watch: Watch) => Promise<Run>) | undefined> {
  const { run_id: runId, waiting = [] } = run;
  const wait = waiting.find((each) => !isUnattended(each));
  if (!wait || isUnattended(wait) || "by_other" in wait || !cli.interactive) return undefined;
  const winch = await cli.open();
  const language = await languageOfRun(winch, runId);
  const say = WAIT_WORDS[language];
  const named = { waitId: wait.id, by: winch.settings.user };
  await flush();
  if (wait.reason === "input" && !isAgentQuestion(wait)) {
    const value = await prompt(`${oneLine(wait.param)}: `);
    if (!value) return undefined;
    const answer =
      withdrawalIn(value) === "all"
        ? { reply: value }
        : { params: { [`${wait.step}.${wait.param}`]: value } };
    return (watch) => winch.resume(runId, { ...watch, ...answer, waitId: wait.id });
  }
  showWait(cli, run, wait, language);
  if (wait.reason === "input") {
    const reply = choiceIn((await prompt(`${say.answer}: `)) ?? "", wait.choices);
    return reply ? (watch) => winch.resume(runId, { ...watch, reply, waitId: wait.id }) : undefined;
  }
  if (wait.reason === "access") {
    const scope = await chooseScope(scopesFor(wait), language);
    if (scope === "deny") return (watch) => winch.deny(runId, { ...watch, ...named });
    return scope && ((watch) => winch.approve(runId, { ...watch, ...named, for: scope }));
  }
  const yes = await confirm(say.prompts[wait.reason]);
  if (yes === undefined) return undefined;
  if (wait.reason === "outcome") return (watch) => winch.settle(runId, { ...watch, ...named, happened: yes });
  return (watch) => winch[yes ? "approve" : "deny"](runId, { ...watch, ...named });
}

function commandsFor(wait: Wait, run: string): string[] {
  switch (wait.reason) {
    case "input":
      return [`resume ${run} "ANSWER"`];
    case "approval":
      return [`approve ${run}`, `deny ${run}`];
    case "access":
      return [...scopesFor(wait).map((scope) => `approve ${run} --for ${scope}`), `deny ${run}`];
    case "outcome":
      return [`resume ${run} --happened`, `resume ${run} --did-not-happen`];
    case "timer":
      return ["tick"];
    case "event":
      return [
        `send ${wait.event}${wait.key === undefined ? "" : ` --key=${shellWord(wait.key)}`} --data JSON`,
      ];
  }
}

/** One command answers all of the planner's questions. Every other wait has its own, under what it decides. */
export async function leaveWaiting(cli: Invocation, run: WaitingRun): Promise<void> {
  const { run_id: runId, waiting = [] } = run;
  const language = await languageOfRun(await cli.open(), runId);
  const offer = (wait: Wait, commands: string[]): void => {
    note("Next:");
    const named = isUnattended(wait) ? "" : ` --wait ${wait.id}`;
    for (const words of commands) {
      const needsOther = "by_other" in wait && words.startsWith("approve ");
      note(`  ${cli.command(words + named, needsOther ? { user: "APPROVER" } : {})}`);
    }
  };
  note(`Run ${runId} is waiting.`);
  const values = waiting.filter((wait) => wait.reason === "input").filter((wait) => !isAgentQuestion(wait));
  if (values[0]) {
    const params = new Set(values.map(({ param }) => `--param ${shellWord(param)}=VALUE`));
    offer(values[0], [`resume ${shellWord(runId)} ${[...params].join(" ")}`]);
  }
  for (const wait of waiting.filter((each) => each.reason !== "input" || isAgentQuestion(each))) {
    // At a terminal, the first has just been shown with its prompt.
    if (!cli.interactive || "by_other" in wait || wait !== waiting.find((each) => !isUnattended(each)))
      showWait(cli, waiting.length > 1 ? { run_id: runId } : run, wait, language);
    offer(wait, commandsFor(wait, shellWord(runId)));
  }
  cli.status = EXIT.waiting;
}

/** Shows what `approve` or `deny` is about to decide. */
export async function showDecided(cli: Invocation, runId: string, options: DecideOptions): Promise<void> {
  const winch = await cli.open();
  const { waiting = [] } = await winch.getRun(runId);
  const { waitId, step } = options;
  const named = waiting.filter(
    (wait) => (waitId ?? wait.id) === wait.id && (step ?? wait.step) === wait.step,
  );
  const reason = reasonToDecide(named, options);
  const language = await languageOfRun(winch, runId);
  for (const wait of named) if (wait.reason === reason) note(`${waitText(wait, language)}\n`);
}
