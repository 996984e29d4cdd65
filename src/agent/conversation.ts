// An agent's conversation and state, read back from the journal. Nothing about an agent is kept anywhere else.
import { hashJson } from "../base/hash.ts";
import type { ActiveSkill, AgentUpdate, ConversationLink, FileState } from "../journal/agent-events.ts";
import type { EventBody, EventOf, Wait } from "../journal/events.ts";
import { framedSize } from "../model/tokens.ts";
import type { ChatMessage, ChatReply, ToolCall, ToolSpec } from "../model/types.ts";
import type { Access } from "../skill/access.ts";
import type { FileRef } from "../skill/result.ts";
import { RepeatCheck } from "./repeats.ts";

/** A tool call of the model's latest turn. */
export interface RoundCall {
  address: string;
  call: ToolCall;
  started?: EventOf<"tool_started">;
  result?: EventOf<"tool_called">;
  /** What its run has stopped for, with this call still to come. */
  waitsFor?: Wait;
}

/** Providers refuse a call with no result, so one that a stopped or waiting turn left open gets this. */
function unfinished({ started, waitsFor }: RoundCall): string {
  if (waitsFor)
    return `Not done yet: that turn waits (${waitsFor.reason}), and makes this call by itself when the wait ends. No message, and no call of yours, can decide or withdraw it, so say that it still waits, and don't make it again.`;
  return started
    ? "Error: the turn was stopped while this ran, so it may have been done in part."
    : "Error: not run; the turn was stopped first.";
}

export function resultMessage(each: RoundCall): ChatMessage {
  const text = each.result?.output ?? unfinished(each);
  const shown = each.result?.shown;
  const content = shown ? [{ type: "text" as const, text }, ...shown] : text;
  return { role: "tool", call_id: each.call.id, name: each.call.name, content };
}

export class Conversation {
  system = "";
  tools: ToolSpec[] = [];
  /** Up to the model's latest turn. The results of that turn's calls are in `round`. */
  messages: ChatMessage[] = [];
  round: RoundCall[] = [];
  /** The model's latest turn, if that called no tool. */
  answer?: ChatReply;

  skills: ActiveSkill[] = [];
  granted: Access = {};
  grantedOnce: Access = {};
  folder?: string;
  /** What a private workspace holds. */
  readonly files = new Map<string, FileState>();
  readonly deleted = new Set<string>();
  readonly inputs = new Map<string, FileRef>();
  said: string[] = [];
  readonly heard = new Set<string>();
  environment = "";
  briefing = "";
  memories = "";
  background: string[] = [];
  /** The paths that the user has put back since the model's latest turn. */
  undone: string[] = [];

  /** From here on, everything is of the present step alone. */
  continues?: ConversationLink;
  turns = 0;
  calls = 0;
  /** The step has had its result, so running it again is a new try. */
  ended = false;
  /** Each path of a private workspace that the step has changed, with what it held before. */
  changed = new Map<string, FileState | undefined>();
  /** A line for each call that changed something. */
  actions: string[] = [];
  /** The writes that declared tools have made, by the hash of the call. */
  writes = new Set<string>();
  repeats = new RepeatCheck();

  #address: string;
  #tokens = 0;

  constructor(address: string) {
    this.#address = address;
  }

  /** The messages to send next. */
  get transcript(): ChatMessage[] {
    return [...this.messages, ...this.round.map(resultMessage)];
  }

  get tokens(): number {
    return this.round.reduce((sum, each) => sum + framedSize(resultMessage(each)), this.#tokens);
  }

  /** Goes on as another step, in the thread's next turn. */
  moveTo(address: string): void {
    this.#closeRound();
    this.#address = address;
    this.grantedOnce = {};
    this.answer = this.continues = undefined;
    [this.turns, this.calls, this.ended] = [0, 0, false];
    [this.changed, this.actions, this.writes, this.repeats] = [new Map(), [], new Set(), new RepeatCheck()];
  }

  apply(event: EventBody): void {
    // A write that stopped to ask a question wasn't cut off, so its tool is called with the answer.
    if (event.type === "step_decided" && ["did_not_happen", "answered"].includes(event.verdict)) {
      const call = this.#callAt(event.step);
      if (call?.started?.write) call.started = undefined;
    }
    if (event.type === "run_waiting" || event.type === "step_decided" || event.type === "run_finished")
      this.#noteWaits(event);
    if (!("step" in event) || event.step !== this.#address) return;
    switch (event.type) {
      case "model_called":
        if (event.turn) this.#takeTurn(event, event.turn);
        break;
      case "tool_started": {
        const call = this.#callAt(event.call);
        if (call) call.started = event;
        break;
      }
      case "tool_called":
        this.#takeResult(event);
        break;
      case "conversation_compacted":
        this.clear();
        this.system = event.system;
        this.said = [];
        this.#add({ role: "user", content: event.message });
        this.repeats.forgetResults();
        break;
      case "step_stalled":
        this.repeats.reset();
        break;
      case "step_finished":
        this.ended = true;
        break;
    }
    if ("update" in event && event.update) this.update(event.update);
  }

  update(update: AgentUpdate): void {
    this.skills = update.skills ?? this.skills;
    this.granted = update.granted ?? this.granted;
    this.grantedOnce = update.granted_once ?? this.grantedOnce;
    this.folder = update.folder ?? this.folder;
    this.environment = update.environment ?? this.environment;
    this.briefing = update.briefing ?? this.briefing;
    this.memories = update.memories ?? this.memories;
    this.background = update.background ?? this.background;
    this.said.push(...(update.said ?? []));
    for (const id of update.heard ?? []) this.heard.add(id);
    for (const file of update.inputs ?? []) this.inputs.set(file.name, file);
    for (const [path, state] of Object.entries(update.files ?? {})) this.files.set(path, state);
    for (const path of update.deleted ?? []) this.deleted.add(path);
    const { changes = [], folder } = update.workspace ?? {};
    if (update.undoes) this.undone.push(...changes.map(({ path }) => path));
    for (const { path, after } of folder === undefined ? changes : []) {
      if (!this.changed.has(path)) this.changed.set(path, this.files.get(path));
      if (after) this.files.set(path, after);
      else this.files.delete(path);
      if (after) this.deleted.delete(path);
      else this.deleted.add(path);
    }
  }

  #takeTurn(event: EventOf<"model_called">, { opening, calls }: NonNullable<typeof event.turn>): void {
    this.#closeRound();
    if (opening) {
      if (!opening.continues) this.clear();
      ({ tools: this.tools, continues: this.continues } = opening);
      this.system = event.system;
      // An opening lists all of the workspace, so that it stands without the runs before it.
      this.files.clear();
    }
    for (const message of event.messages) this.#add(message);
    const { text, tool_calls, provider_state } = event.reply;
    const made = tool_calls.length > 0 ? { tool_calls } : {};
    this.#add({ role: "assistant", content: text, ...made, ...(provider_state && { provider_state }) });
    this.round = tool_calls.map((call, index) => ({ call, address: calls[index] ?? "" }));
    this.answer = tool_calls.length === 0 ? event.reply : undefined;
    this.turns++;
    this.calls += calls.length;
    this.ended = false;
    this.undone = [];
    if (event.update?.heard) this.repeats.reset();
  }

  #takeResult(event: EventOf<"tool_called">): void {
    const each = this.#callAt(event.call);
    if (!each) return;
    each.result = event;
    const { call, started } = each;
    if (started?.write && !event.failed) this.writes.add(hashJson([call.name, call.input]));
    if (started && !event.failed && !["read_file", "find_skills"].includes(call.name))
      this.actions.push(`${call.name}: ${started.summary}`);
    this.repeats.note(call, event);
    if (this.round.every(({ result }) => result)) this.repeats.endRound();
  }

  #noteWaits(event: EventOf<"run_waiting" | "step_decided" | "run_finished">): void {
    const waits = event.type === "run_waiting" ? event.waiting : [];
    const own = waits.filter(({ step }) => step.startsWith(`${this.#address}.`));
    for (const each of this.round) {
      const awaitedApproval = each.waitsFor?.reason === "approval" && each.waitsFor.step === each.address;
      // Its run was cancelled before anybody approved it, so nothing of it was done.
      if (awaitedApproval && event.type === "run_finished" && !event.resumable) each.started = undefined;
      each.waitsFor = own.find(({ step }) => step === each.address) ?? own[0];
    }
  }

  #callAt(address: string | undefined): RoundCall | undefined {
    return this.round.find((each) => each.address === address);
  }

  #closeRound(): void {
    for (const each of this.round.splice(0)) this.#add(resultMessage(each));
  }

  #add(message: ChatMessage): void {
    this.messages.push(message);
    this.#tokens += framedSize(message);
  }

  /** Forgets the messages. The workspace and the grants stay. */
  clear(): void {
    [this.messages, this.round, this.answer, this.#tokens] = [[], [], undefined, 0];
  }
}
