import { type Failure, failureOf } from "../base/errors.ts";
import { memo } from "../base/memo.ts";
import { isModelOutage, isOutcome } from "../journal/causes.ts";
import type { EventBody } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";
import { locateStored, withinAllowance } from "../journal/stored-values.ts";
import { planRequest } from "../planner/plan-request.ts";
import { replan, stopReplanning } from "../planner/replan.ts";
import type { Perform } from "./actions.ts";
import { beforeStop, dueDecisions } from "./due.ts";
import { finishRun, pauseAndAsk, pauseRun } from "./end-run.ts";
import { closeStep } from "./group-steps.ts";
import { servicesOfRun } from "./run-model.ts";
import type { EngineServices } from "./services.ts";
import { startStep } from "./start-step.ts";

export function createPerformer(shared: EngineServices): Perform {
  const servicesOf = memo((record: RunRecord) => servicesOfRun(shared, record));
  const carryOut: Perform = async (action, log, signal, performChild = perform) => {
    const services = servicesOf(log.record);
    const unlessOutage = (otherwise: (failure: Failure) => EventBody) => (error: unknown) => {
      if (!isOutcome(error, signal)) throw error;
      const failure = failureOf(error, error.code);
      return isModelOutage(failure.code) ? pauseRun(log, failure) : otherwise(failure);
    };
    switch (action.type) {
      case "start_step":
        return startStep(action.step, services, log, signal, performChild);
      case "close_step":
        return closeStep(action.step, action.failed, services.library, log.record);
      case "pause":
        return (await dueDecisions(services, log.record, 1))[0] ?? pauseAndAsk(services, log, signal);
      case "finish":
        return finishRun(action.failed, services, log, signal);
      case "plan":
        return planRequest(services, log, signal).catch(
          unlessOutage((error) => ({ type: "not_planned", dropped: [], error })),
        );
      case "replan":
        return replan(action.failed, services, log, signal).catch(
          unlessOutage((error) => ({ ...stopReplanning(error.message), error })),
        );
    }
  };
  const perform: Perform = async (action, log, signal, performChild) => {
    await locateStored(log.record, shared.files);
    const outcome = await carryOut(action, log, signal, performChild);
    await beforeStop(shared, log.record, outcome);
    return withinAllowance(outcome, log.record, shared.files);
  };
  return perform;
}
