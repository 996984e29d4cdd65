import type { GrantRequest } from "../access/trust.ts";
import { shellWord } from "../base/shell-word.ts";
import type { Run } from "../journal/run.ts";
import type { Invocation } from "./invocation.ts";
import { note, oneLine } from "./output.ts";
import { confirm } from "./prompt.ts";

export function asksText({ skill, asks }: Pick<GrantRequest, "skill" | "asks">): string {
  return [`${oneLine(skill)} asks for:`, ...asks.map((ask) => `  ${oneLine(ask)}`)].join("\n");
}

/** On a terminal, offers to grant what a skill asks for. Says whether the person did. */
export async function offerGrant(cli: Invocation, skill: string): Promise<boolean> {
  if (!cli.interactive) return false;
  const winch = await cli.open();
  // A wrong name is for the command itself to report.
  const request = await winch.grantRequest(skill).catch(() => undefined);
  if (!request?.asks.length) return false;
  note(asksText(request));
  if (!(await confirm("Grant this until its files change?"))) return false;
  await winch.grant(skill, { hash: request.hash });
  return true;
}

/** An error's own advice knows nothing of flags such as `--project`, without which its command would fail. */
export function noteGrantCommand(cli: Invocation, skill: string): void {
  const words = `grant ${shellWord(skill)}`;
  if (cli.command(words) !== `skillwinch ${words}`) note(`From here, grant it with: ${cli.command(words)}`);
}

/** The run isn't started again unasked, since its other steps may have made writes. */
export async function offerGrantsAfter(cli: Invocation, { steps }: Run): Promise<void> {
  const refused = steps.filter((step) => step.status === "error" && step.error.details.ungranted);
  for (const skill of new Set(refused.map((step) => step.skill))) {
    if (await offerGrant(cli, skill)) note("Granted. Send the request again.");
    else noteGrantCommand(cli, skill);
  }
}
