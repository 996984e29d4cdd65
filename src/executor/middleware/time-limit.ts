import { untilAborted } from "../../base/abort.ts";
import { SkillwinchError } from "../../base/errors.ts";
import { memo } from "../../base/memo.ts";
import { cutShort } from "../../call/outcome.ts";
import type { Middleware } from "../../call/types.ts";

/** A longer delay makes `setTimeout` fire at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** One listener for a run's signal, however many of its steps are running. */
const stoppersOf = memo((signal: AbortSignal) => {
  const stoppers = new Set<(reason: unknown) => void>();
  signal.addEventListener("abort", () => {
    for (const stop of stoppers) stop(signal.reason);
  });
  return stoppers;
});

export const limitTime: Middleware = async (call, next) => {
  const { skill, signal } = call;
  signal.throwIfAborted();
  const seconds = call.timeoutSeconds ?? skill.execution.timeout_seconds;
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let late: SkillwinchError | undefined;

  const stop = (reason: unknown) => controller.abort(reason);
  const expire = () => {
    late = new SkillwinchError("SKILL_TIMEOUT", `${skill.name} did not finish within ${seconds} s.`, {
      timeout_seconds: seconds,
    });
    stop(late);
  };
  const onStart = () => {
    timer ??= setTimeout(expire, Math.min(seconds * 1000, LONGEST_DELAY_MS));
    call.onStart?.();
  };

  const stoppers = stoppersOf(signal).add(stop);
  try {
    const working = next({ ...call, signal: controller.signal, onStart });
    // The sandbox and an agent answer once their processes have ended. The host's own code can only be left behind.
    return await (skill.entry.kind === "code" || call.agent
      ? working
      : untilAborted(working, controller.signal));
  } catch (error) {
    signal.throwIfAborted();
    if (!late) throw error;
    const failure = { code: late.code, message: late.message, details: late.details };
    // An agent's journal says which of its writes were made.
    return call.agent ? { status: "error", skill: skill.name, error: failure } : cutShort(skill, failure);
  } finally {
    clearTimeout(timer);
    stoppers.delete(stop);
  }
};
