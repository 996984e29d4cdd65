// Carries out the tool calls of a model's turn. Calls that only read run together, and any other runs alone.
import { failureOf, SkillwinchError } from "../base/errors.ts";
import { stringifyJson } from "../base/json.ts";
import { StepPaused } from "../call/outcome.ts";
import type { AgentUpdate } from "../journal/agent-events.ts";
import type { RoundCall } from "./conversation.ts";
import { NewFiles } from "./files.ts";
import { replayedTool } from "./replay.ts";
import type { Session } from "./session.ts";
import { findTool } from "./tools/find-tool.ts";
import type { AgentTool, ToolContext, ToolResult } from "./tools/types.ts";
import { askAboutChildren } from "./tools/use-skill.ts";
import { decisionOn } from "./waits.ts";

const MOST_AT_ONCE = 16;
const SUMMARY_LENGTH = 300;

export async function runRound(session: Session): Promise<void> {
  const left = session.conversation.round.filter(({ result }) => !result);
  if (left.length === 0) return;
  await session.host.log.flush();
  while (left.length > 0) {
    const batch: [RoundCall, AgentTool][] = [];
    for (const each of left.slice(0, MOST_AT_ONCE)) {
      const { replays } = session.call;
      const find = () => findTool(session, each);
      const tool = await (replays ? replayedTool(session, replays, each, find) : find());
      if (batch.length === 0 || tool.onlyReads) batch.push([each, tool]);
      if (!tool.onlyReads) break;
    }
    left.splice(0, batch.length);
    const outcomes = await Promise.allSettled(batch.map(([each, tool]) => runCall(session, each, tool)));
    const errors = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
    const failure = errors.find((error) => !(error instanceof StepPaused));
    if (failure || errors.length > 0) {
      if (!failure) await askAboutChildren(session, left);
      throw failure ?? errors[0];
    }
    if (left.length > 0) await session.host.log.flush();
  }
}

/** A call that may have changed something outside is made again only once a person says that it didn't. */
function settleCutOff({ host, call }: Session, each: RoundCall, cause: string): ToolResult {
  const { name: skill, input: params } = each.call;
  const need = {
    reason: "outcome",
    step: each.address,
    skill,
    params,
    request_id: call.requestId,
    cause,
  } as const;
  const { data } = decisionOn(host.log, need);
  const more = data === undefined ? "" : ` They gave this result: ${stringifyJson(data)}`;
  return { text: `This was cut off, and its output is lost. The user says that it took effect.${more}` };
}

async function runCall(session: Session, each: RoundCall, tool: AgentTool): Promise<void> {
  const { call, address, host } = session;
  const { name, input } = each.call;
  const began = performance.now();
  const added = new NewFiles(session);
  const context: ToolContext = {
    session,
    address: each.address,
    added,
    async start(summary, { write = false } = {}) {
      const line = session.mask?.(summary) ?? summary;
      const clipped =
        line.length > SUMMARY_LENGTH ? `${line.slice(0, SUMMARY_LENGTH).toWellFormed()}…` : line;
      const started = { step: address, call: each.address, tool: name, summary: clipped };
      // A child step that goes on after a wait has been announced already.
      if (each.started && !write) return;
      await session.emit({ type: "tool_started", ...started, ...(write && { write }) });
      if (!write) return;
      call.observe?.({ kind: "write" });
      await host.log.flush();
    },
  };

  let result: ToolResult;
  try {
    call.signal.throwIfAborted();
    // A tool that stopped to ask has a start and no end, but wasn't cut off.
    if (each.started && tool.declared && host.log.record.ledger.at(each.address)) throw new StepPaused();
    result = each.started?.write
      ? settleCutOff(session, each, "The run was interrupted.")
      : await tool.run(context);
  } catch (error) {
    call.signal.throwIfAborted();
    const { code, message, details } = failureOf(error, "SKILL_RUNTIME_ERROR");
    const stopsStep =
      error instanceof SkillwinchError && (details.resumable === true || /^(STORE|RUN)_/.test(code));
    if (error instanceof StepPaused || stopsStep) throw error;
    // The model would take a lost reply for a failure, and make the write again.
    const isLost = code === "SKILL_OUTCOME_UNKNOWN" && each.started?.write;
    result = isLost ? settleCutOff(session, each, message) : { text: message, failed: true };
  }

  const whole = result.failed ? `Error: ${result.text}` : result.text;
  const masked = session.mask?.(whole) ?? whole;
  const output = result.whole ? masked : await added.shorten(`${name}-${each.address}`, masked);
  const update: AgentUpdate = { ...added.update, ...result.update };
  await session.emit({
    type: "tool_called",
    step: address,
    call: each.address,
    tool: name,
    input,
    output,
    failed: result.failed ?? false,
    ms: Math.round(performance.now() - began),
    shown: result.shown,
    update: Object.values(update).some(Boolean) ? update : undefined,
    pins: result.pins,
  });
}
