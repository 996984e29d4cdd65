import type { ServerContext } from "@modelcontextprotocol/server";
import type { Watch } from "../coordinator/api.ts";

const EVERY_MS = 1000;

/** By the request's signal, since an older client's dialogs all fall within one request, whose progress must rise. */
const counts = new WeakMap<AbortSignal, number>();

/**
 * Ties a run to the request: cancelling one cancels the other. Progress goes at a steady pace, so
 * a fast loop doesn't flood the client, and a slow step keeps it from timing out.
 */
export async function withProgress<T>(
  { mcpReq }: ServerContext,
  work: (watch: Watch) => Promise<T>,
): Promise<T> {
  const { signal } = mcpReq;
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return work({ signal });
  let message: string | undefined;
  const report = () => {
    const progress = (counts.get(signal) ?? 0) + 1;
    counts.set(signal, progress);
    const params = { progressToken, progress, message };
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
  const timer = setInterval(report, EVERY_MS);
  const onEvent: Watch["onEvent"] = (event) => {
    if (event.type !== "step_started") return;
    const isFirst = message === undefined;
    message = event.skill;
    if (isFirst) report();
  };
  return work({ signal, onEvent }).finally(() => clearInterval(timer));
}
