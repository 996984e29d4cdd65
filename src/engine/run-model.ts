// The one way from a run to a model: the choice of model, the application's hooks, the budgets and the fallback.
import { messageOf, SkillwinchError } from "../base/errors.ts";
import { isModelOutage } from "../journal/causes.ts";
import type { RunRecord } from "../journal/record.ts";
import type { StepRequest } from "../journal/recorded-model.ts";
import type { ChatModel, ChatReply } from "../model/types.ts";
import { watchStream } from "../model/watch-stream.ts";
import { RunBudget } from "./budget.ts";
import type { EngineServices, ModelCall } from "./services.ts";

export function budgetOf({ executor, budgets, clock }: EngineServices, record: RunRecord): RunBudget {
  return new RunBudget(executor.resources.store.values, budgets, record, clock);
}

/** The skill's own model, or else the request's, or else the instance's. */
export function modelFor(services: EngineServices, record: RunRecord, skill?: string): ChatModel | undefined {
  const { usual, named, bySkill, fallback, middleware } = services.models;
  const { model: ofRun, user, tenant } = record.start;
  const name = skill !== undefined && Object.hasOwn(bySkill, skill) ? bySkill[skill] : ofRun;
  const chosen = name === undefined ? usual : named(name);
  if (!chosen) return undefined;
  const budget = budgetOf(services, record);

  function chatWith(model: ChatModel, request: StepRequest): Promise<ChatReply> {
    const through = async (depth: number, call: ModelCall): Promise<ChatReply> => {
      const hook = middleware[depth];
      if (!hook) return budget.chat(model, call.request);
      try {
        return await hook(call, (changed) => through(depth + 1, changed));
      } catch (error) {
        if (error instanceof SkillwinchError || request.signal?.aborted) throw error;
        throw new SkillwinchError("MODEL_REFUSED", `The model call was refused: ${messageOf(error)}`);
      }
    };
    return through(0, { model: model.id, request, runId: record.runId, step: request.step, user, tenant });
  }

  return {
    id: chosen.id,
    async chat(request) {
      if (!fallback || fallback === chosen) return chatWith(chosen, request);
      const stream = watchStream(request);
      try {
        return await chatWith(chosen, { ...request, onText: stream.onText });
      } catch (error) {
        const isDown =
          error instanceof SkillwinchError && error.code !== "BUDGET_SPENT" && isModelOutage(error.code);
        if (!isDown || request.signal?.aborted) throw error;
        // A second stream would run on from the first one's words. The whole answer replaces them at the end.
        const reply = await chatWith(fallback, stream.started ? { ...request, onText: undefined } : request);
        return { ...reply, model: fallback.id };
      }
    },
  };
}

/** The services as one run gets them. */
export function servicesOfRun(services: EngineServices, record: RunRecord): EngineServices {
  const model = modelFor(services, record);
  const planning = record.start.model ? { ...services.planning, modelId: model?.id } : services.planning;
  return { ...services, model, planning };
}
