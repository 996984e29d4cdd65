// One turn of an agent's model: what it is told first, the limits that it must keep, and the event that records it.

import { readFile } from "node:fs/promises";
import { untilAborted } from "../base/abort.ts";
import { SkillwinchError } from "../base/errors.ts";
import { requireModel } from "../call/model-failures.ts";
import { briefingHash } from "../context/voice.ts";
import type { AgentTurn, AgentUpdate, FileState } from "../journal/agent-events.ts";
import { messagesFor } from "../journal/inbox.ts";
import type { StepRequest } from "../journal/recorded-model.ts";
import { estimateTokens, framedSize, toolTokens } from "../model/tokens.ts";
import type { ChatMessage } from "../model/types.ts";
import { childAddress } from "../plan/addresses.ts";
import { compact } from "./compaction.ts";
import { NewFiles } from "./files.ts";
import type { Addition } from "./opening.ts";
import { environmentOf, paragraphs, someOf } from "./prompt.ts";
import type { Session } from "./session.ts";

/** The model is warned when the budget has room for about this many more turns. */
const TURNS_TO_WRAP_UP = 4;

export const nothingToAdd = (): Addition => ({ texts: [], parts: [], update: {} });

/** Takes an agent's turns. It remembers only what needn't outlive the process. */
export class Turns {
  readonly #session: Session;
  #window: number;
  #warnedOfBudget = false;
  #fixed = { system: "", tokens: 0 };

  constructor(session: Session) {
    this.#session = session;
    this.#window = session.call.view.tokenBudget;
  }

  /** Adds the messages that the user has sent since the model's last turn. Says whether there were any. */
  async hear(addition: Addition): Promise<boolean> {
    const { record, host, conversation } = this.#session;
    if (!record.start.thread || host.at.place.owner) return false;
    const waiting = await messagesFor(host.resources.store.values, record.runId);
    const messages = waiting.filter(({ id }) => !conversation.heard.has(id));
    if (messages.length === 0) return false;
    const added = new NewFiles(this.#session);
    for (const { text, attachments } of messages) {
      const paths = attachments.map((file) => added.add(file, { replace: true }));
      const attached = paths.length > 0 && `They attached: ${someOf(paths)}`;
      addition.texts.push(paragraphs(`While you worked, the user added:\n${text}`, attached));
    }
    const { update } = addition;
    update.heard = messages.map(({ id }) => id);
    update.said = [...(update.said ?? []), ...messages.map(({ text }) => text)];
    update.files = { ...update.files, ...added.update.files };
    update.inputs = [...(update.inputs ?? []), ...(added.update.inputs ?? [])];
    return true;
  }

  /** Asks the model, and journals its reply together with what it was newly told. */
  async take(addition: Addition, { opens = false, mustCompact = false } = {}): Promise<void> {
    const session = this.#session;
    const { call, conversation } = session;
    if (conversation.repeats.shouldStop) throw stuck(session);
    await this.#addNotices(addition);
    let overflowed = mustCompact;
    for (let tries = 0; ; tries++) {
      const added = () => this.#messagesOf(addition).reduce((sum, each) => sum + framedSize(each), 0);
      const size = () => this.#fixedTokens + conversation.tokens + added();
      if (conversation.messages.length > 0 && (overflowed || size() > this.#window))
        await compact(session, this.#window - added());
      try {
        return await this.#ask(addition, size(), opens);
      } catch (error) {
        if (!(error instanceof SkillwinchError) || call.signal.aborted || tries >= 2) throw error;
        overflowed = error.code === "MODEL_CONTEXT_OVERFLOW" && conversation.messages.length > 0;
        // The model's real window is smaller than `token_budget` says.
        if (overflowed) this.#window = Math.floor(size() * 0.7);
        else if (!this.#dropsTools(error, addition)) throw error;
      }
    }
  }

  /** A model that takes no tools can still follow a skill that is only prose. */
  #dropsTools({ code, message }: SkillwinchError, addition: Addition): boolean {
    const { conversation, call } = this.#session;
    const refused =
      code === "MODEL_REJECTED" &&
      /support.{0,20}(tool|function)|tool.{0,40}(not|un)\s?support|enable-auto-tool/i.test(message);
    if (
      !refused ||
      conversation.messages.length + call.skill.tools.length > 0 ||
      conversation.tools.length === 0
    )
      return false;
    conversation.tools = [];
    addition.texts.push("You have no tools here. Answer in text, and say what you couldn't do without them.");
    return true;
  }

  get #fixedTokens(): number {
    const { system, tools } = this.#session.conversation;
    if (this.#fixed.tokens === 0 || this.#fixed.system !== system)
      this.#fixed = { system, tokens: estimateTokens(system) + toolTokens(tools) };
    return this.#fixed.tokens;
  }

  async #addNotices({ texts, update }: Addition): Promise<void> {
    const session = this.#session;
    const { conversation, background } = session;
    const environment =
      conversation.environment && !update.environment ? await environmentOf(session) : undefined;
    if (environment && environment !== conversation.environment) {
      texts.unshift(environment);
      update.environment = environment;
    }
    const { view } = session.call;
    const briefing = briefingHash(view);
    if (briefing !== conversation.briefing) {
      const change = "The application's earlier instructions and context are withdrawn.";
      texts.unshift(paragraphs(change, briefing && `These take their place:\n${view.briefing}`));
      update.briefing = briefing;
    }
    const ended = conversation.background.filter((command) => !background.includes(command));
    if (ended.length > 0) {
      texts.unshift(`These background commands have ended: ${ended.join("; ")}`);
      update.background = background;
    }
    if (conversation.undone.length > 0)
      texts.unshift(`The user has undone your changes to: ${someOf(conversation.undone)}`);
    if (conversation.repeats.shouldWarn)
      texts.push(
        "Your last calls brought nothing new. Try another way, or answer with what you have and say what you couldn't do. More of the same will stop you.",
      );
  }

  #messagesOf({ texts, parts }: Addition): ChatMessage[] {
    const whole = paragraphs(...texts);
    const text = this.#session.mask?.(whole) ?? whole;
    if (parts.length > 0) return [{ role: "user", content: [{ type: "text", text }, ...parts] }];
    return text || this.#session.conversation.messages.length === 0 ? [{ role: "user", content: text }] : [];
  }

  async #ask(addition: Addition, promptTokens: number, opens: boolean): Promise<void> {
    const session = this.#session;
    const { call, conversation, address, host } = session;
    const { signal, onText, view, skill } = call;
    const model = requireModel(call);
    const left = await host.replyTokensLeft(model.id, promptTokens);
    if (!this.#warnedOfBudget && conversation.tools.length > 0 && left < promptTokens * TURNS_TO_WRAP_UP) {
      this.#warnedOfBudget = true;
      addition.texts.push("This run's token budget is nearly spent. Finish now, and say what is left to do.");
    }
    const messages = this.#messagesOf(addition);
    let streamed = false;
    let budgetSpent: Error | undefined;
    const stream = (piece: string) => {
      streamed = true;
      onText?.(piece, conversation.tools.length > 0 || undefined);
    };
    const request: StepRequest = {
      purpose: "step",
      system: conversation.system,
      messages: [...conversation.transcript, ...messages],
      readFile: async (hash) => readFile(await host.resources.store.files.pathOf(hash)),
      tools: conversation.tools.length > 0 ? conversation.tools : undefined,
      schema: skill.output_schema && { name: "result", schema: skill.output_schema },
      onBudgetSpent: (error) => {
        budgetSpent = error;
      },
      // A secret that is split between two pieces of text could not be masked.
      onText: onText && !session.mask && !skill.output_schema ? stream : undefined,
      signal,
      journalledByCaller: true,
    };
    const update = opens ? await wholeState(session, addition.update) : addition.update;
    await host.log.flush();
    const began = performance.now();
    const reply = await untilAborted(model.chat(request), signal);
    const calls = reply.tool_calls.map((_, index) => childAddress(address, conversation.calls + index + 1));
    const turn: AgentTurn = { calls };
    if (opens) turn.opening = { tools: conversation.tools, continues: conversation.continues };
    await session.emit({
      type: "model_called",
      step: address,
      purpose: "step",
      model: reply.model ?? model.id,
      system: opens ? conversation.system : "",
      messages,
      reply,
      ms: Math.round(performance.now() - began),
      turn,
      update: Object.keys(update).length > 0 ? update : undefined,
      pins: addition.pins,
    });
    // Words that lead into a tool call aren't the answer.
    if (streamed && (calls.length > 0 || reply.finish !== "stop"))
      view.emit({ type: "answer_text", text: "", restart: true });
    if (budgetSpent) throw budgetSpent;
  }
}

/** An opening carries all of the state, so that the thread can go on when older runs have been deleted. */
async function wholeState({ conversation, host }: Session, added: AgentUpdate): Promise<AgentUpdate> {
  const files: Record<string, FileState> = {};
  for (const [path, state] of conversation.files) {
    if (state.kind === "file" && state.text !== undefined) {
      await host.resources.store.files.add({ data: Buffer.from(state.text) });
      conversation.files.set(path, { ...state, text: undefined });
    }
    files[path] = conversation.files.get(path) as FileState;
  }
  const { skills, granted, folder } = conversation;
  const inputs = [...conversation.inputs.values(), ...(added.inputs ?? [])];
  const deleted = conversation.deleted.size > 0 ? [...conversation.deleted] : undefined;
  const briefing = added.briefing ?? (conversation.briefing || undefined);
  return {
    ...added,
    briefing,
    skills,
    granted,
    folder,
    inputs,
    deleted,
    files: { ...files, ...added.files },
  };
}

/** Stops the step with its work kept, so that `resume` goes on from here. */
function stuck({ call }: Session): SkillwinchError {
  const message = `${call.skill.name} was stopped: its model kept making calls that brought nothing new.`;
  return new SkillwinchError("AGENT_STUCK", message, { resumable: true, retryable: false });
}
