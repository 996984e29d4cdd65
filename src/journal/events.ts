import type { Failure } from "../base/errors.ts";
import type { Json, JsonObject } from "../base/json.ts";
import type { Language } from "../language/detect.ts";
import type { ChatMessage, ChatReply, FilePart } from "../model/types.ts";
import type { Plan, Question, SkillStep, Step } from "../plan/types.ts";
import type { AccessRequest, GrantScope } from "../skill/access.ts";
import type { Turn } from "../skill/context.ts";
import type { ErrorResult, FileRef, SkillResult } from "../skill/result.ts";
import type { AgentTurn, AgentUpdate, ConversationLink } from "./agent-events.ts";

export interface RunStart {
  kind: "ask" | "call" | "run";
  /** The user's words, or the name of the skill or workflow. */
  request: string;
  /** The request without the bulk material pasted into it, which is then an attachment too. */
  brief?: string;
  language: Language;
  /** The caller chose the language, so models are told it and don't follow the request's. */
  language_chosen?: boolean;
  zone: string;
  user?: string;
  role?: string;
  /** Absent for the default tenant. */
  tenant?: string;
  thread?: string;
  attachments: FileRef[];
  /** Local files that the caller's values name. Only a `format: path` parameter reaches them. */
  named_files: FileRef[];
  /** The attachments and outputs of a thread's earlier turns, which a model may name. */
  earlier_files?: FileRef[];
  /** The skills of the thread's last turn. */
  last_skills?: string[];
  history: Turn[];
  /** The caller's own values. */
  values: JsonObject;
  /** The names among them that the application vouches for, and that an agent's model is told. */
  trusted_values?: string[];
  /** The application's system prompt, for every call whose words the user reads. */
  instructions?: string;
  /** The hash of the part of them that came with the request, and not from the settings. */
  own_instructions?: string;
  /** The name of the model that the caller chose for this run. */
  model?: string;
  /** What is remembered of the user. Present when an agent may remember more. */
  memories?: string[];
  /** `--param` values, a call's parameters or a workflow's input. */
  params: JsonObject;
  /** A workflow's input with its defaults filled in. */
  input?: JsonObject;
  /** The caller approved this run's writes beforehand. */
  approve_all?: boolean;
  /** Writes are recorded with their parameters and not made. */
  dry_run?: boolean;
  plan_only?: boolean;
  /** The JSON Schema of the `output` that the caller of an `ask` wants. */
  output_schema?: JsonObject;
  /** The caller is on another machine, so no path on this one is its to name. */
  remote?: boolean;
  /** The caller may not inspect runs, so the answer holds no exception's text and no reviewer's note. */
  discreet?: boolean;
  /** A model outside the run chose the skill, or a caller who can't approve did, so writes wait for approval as they do in a request. */
  model_chose?: boolean;
  /** The request asks why an earlier turn said something, and this is the answer, so nothing is planned. */
  explanation?: string;
  /** The skill that the caller chose, in place of the router. */
  skill?: string;
  drafts?: boolean;
  /** The time that skills and models are told, where it isn't that of the start. */
  now?: number;
  /** How long the run may work, not counting time spent waiting for a person. */
  deadline_seconds?: number;
  /** After this long with no decision, an approval counts as denied. A step may have its own time. */
  approval_timeout_seconds?: number;
  /** The real path of the folder that the caller named for agents to work in. */
  workspace?: string;
  /** A folder that an agent may ask to work in, such as the project at a terminal. */
  offered_workspace?: string;
  /** The thread's last agent conversation, and the turns and files that came after it. */
  conversation?: ConversationLink & { skills: string[]; later_turns: Turn[]; later_files: FileRef[] };
}

export interface Candidate {
  skill: string;
  score: number;
  reasons: string[];
}

export interface Routing {
  decision: "pick" | "shortlist" | "none";
  /** How likely it is that some skill applies, from 0 to 1. */
  confidence: number;
  /** Best first; at least five where there are five, whatever the decision. */
  candidates: Candidate[];
  /** What a planner should choose among: 3 to 5 names, and more for a request with many intents. */
  shortlist: string[];
  /** The skills that the request asks for beyond reasonable doubt. Rules may plan with these. */
  confident: string[];
  /** Parts of the request that seem to ask for something that no confident skill covers. */
  unmatched?: string[];
  /** Two skills that nearly tied for first. */
  hesitation?: [string, string];
  /** Why the encoder wasn't used, though there is one. */
  warning?: string;
}

/** `due_at` is in milliseconds since the epoch, and `zone` is the one to show it in. */
interface Due {
  due_at: number;
  zone: string;
}

/** What a run needs before it can go on. Each kind of wait is a `reason` here. */
export type Need =
  /** An agent asks in its own words, which are the `question`. */
  | ({ reason: "input"; question?: string; choices?: string[] } & Question)
  /** `action` says what will happen, in words that a person can judge. */
  | ({
      reason: "approval";
      step: string;
      skill: string;
      params: JsonObject;
      action?: string;
      by_other?: true;
    } & Partial<Due>)
  /** `skill` is the kind of step, as in its result. */
  | ({ reason: "timer"; step: string; skill: string } & Due)
  /** An outside event, whose payload must fit `schema`. It times out at `due_at`. */
  | ({
      reason: "event";
      step: string;
      skill: string;
      event: string;
      key?: string;
      schema?: JsonObject;
    } & Partial<Due>)
  /** Only the person at the machine, the application's own code or an administrator may grant it. */
  | { reason: "access"; step: string; skill: string; params: AccessRequest; why: string }
  /** A write was cut short, and only a person can say whether it happened. */
  | { reason: "outcome"; step: string; skill: string; params: JsonObject; request_id: string; cause: string };

/** One occasion on which a run has a need. An answer names the `id` that it answers. */
export type Wait = Need & { id: string };

/** Why a run ended without the values that it had asked for. */
export type Abandonment = "withdrawn" | "other_request" | "unanswered";

/** What a person said to a step that waited for them, or what else ended its wait. */
export type StepDecision =
  "approved" | "denied" | "happened" | "did_not_happen" | "answered" | "elapsed" | "received" | "timed_out";
export type Layer = "user_input" | "scratchpad" | "environment";
export type FinalStatus = "success" | "error" | "no_skill";

/** A step that the model proposed and that was left out. */
export interface Dropped {
  skill: string;
  sub_task: string;
  confidence: number;
}

/** Skill names to the keys that open the versions this run uses. */
export type Pins = Record<string, string>;

/**
 * Everything that can happen in a run. `step` is an address: `look.stock` for a parallel branch,
 * `each.3` for an item of a `for_each`, `book.mail` for a step of a nested workflow, `fix.7` for an agent's
 * seventh tool call.
 * `stored` is the file that holds the event's large value, in whose place it has a reference.
 */
export type EventBody =
  | ({ type: "run_started" } & RunStart)
  /** A process took the run up again after its owner died or stopped. */
  | { type: "run_resumed" }
  | ({ type: "routed"; query: string; ms: number } & Routing)
  | {
      type: "planned";
      plan: Plan;
      pins: Pins;
      named_files?: FileRef[];
      dropped: Dropped[];
      /** The parts of the request that no step serves. Where it is absent, those of the plan before still hold. */
      unserved?: string[];
      /** Words of the request that may have changed the task, and that no step was given. They go with `unserved`. */
      unused?: string[];
      questions: Question[];
      replans: number;
    }
  /** No plan came about: no skill fits, planning failed, or its questions were left. */
  | { type: "not_planned"; dropped: Dropped[]; error?: Failure; abandoned?: Abandonment }
  /** `superseded` says that the thread went on to another request, in a run of its own. */
  | {
      type: "answered";
      superseded?: true;
      params: JsonObject;
      reply?: string;
      attachments: FileRef[];
      named_files: FileRef[];
    }
  /** `steps` take the place of all that has not yet run; with none, the run ends. */
  | {
      type: "replanned";
      choice: "retry" | "continue" | "replace" | "stop";
      reason: string;
      /** Why the model could not choose. */
      error?: Failure;
      steps: Step[];
      pins: Pins;
      dropped: Dropped[];
    }
  | {
      type: "step_started";
      step: string;
      skill: string;
      version?: string;
      hash: string;
      params: JsonObject;
      request_id: string;
      write: boolean;
      /** It is an agent step, whose tool calls each record for themselves whether they wrote. */
      agent?: true;
      stored?: FileRef;
    }
  /** A group or a nested workflow was entered; `input` is a workflow's input or a loop's items. */
  | { type: "step_opened"; step: string; size: number; input?: Json; stored?: FileRef }
  | { type: "step_waiting"; step: string; wait: Need }
  /** An agent step stands still, because a tool call of its own waits. */
  | { type: "step_paused"; step: string }
  /** An answer to an agent's question is the `note`, with any `attachments`. */
  | {
      type: "step_decided";
      step: string;
      verdict: StepDecision;
      by?: string;
      note?: string;
      data?: Json;
      scope?: GrantScope;
      /** The outside event whose payload `data` is. */
      event_id?: string;
      /** Where no person decided: the time that skills and models are told from here on. */
      now?: number;
      attachments?: FileRef[];
    }
  /** An agent's tool call at this address runs as a step. `files` are those of the workspace that it names. */
  | { type: "child_planned"; step: string; child: SkillStep; pins: Pins; files: FileRef[] }
  /** `summary` is a line for people, such as the command. With `write`, it may not be repeated after a crash. */
  | { type: "tool_started"; step: string; call: string; tool: string; summary: string; write?: true }
  /** These take the place of the conversation so far. */
  | { type: "conversation_compacted"; step: string; system: string; message: string; update: AgentUpdate }
  | { type: "agent_updated"; step: string; update: AgentUpdate }
  /**
   * `next` is the target that a switch chose. A group's data isn't stored again: `gather` is the
   * names of the branches, or the number of items, whose data it is made of.
   */
  | {
      type: "step_finished";
      step: string;
      result: SkillResult;
      next?: string;
      /** The other targets that a switch may have chosen, where a dry run can't tell. They run too. */
      also?: string[];
      gather?: string[] | number;
      stored?: FileRef;
    }
  /** The step failed for a cause outside the plan, such as a model that is down. `resume` runs it again. */
  | { type: "step_stalled"; step: string; result: ErrorResult }
  | { type: "step_retried"; step: string; attempt: number; error: Failure; wait_ms: number }
  | { type: "step_logged"; step: string; message: string }
  | {
      type: "tool_called";
      step: string;
      tool: string;
      input: JsonObject;
      output: string;
      failed: boolean;
      ms: number;
      /** The address of an agent's call. Its model is shown `output` word for word, and then `shown`. */
      call?: string;
      shown?: FilePart[];
      update?: AgentUpdate;
      pins?: Pins;
    }
  | {
      type: "model_called";
      step?: string;
      purpose: string;
      model: string;
      system: string;
      messages: ChatMessage[];
      /** The reply was asked for as JSON. */
      structured?: true;
      reply: ChatReply;
      ms: number;
      turn?: AgentTurn;
      update?: AgentUpdate;
      pins?: Pins;
    }
  | {
      type: "context_accessed";
      layer: Layer;
      operation: "read" | "write" | "delete" | "compress";
      key: string;
      source: string;
    }
  /**
   * The pieces join up to the answer. `restart` withdraws those before it. A `tentative` piece is from an
   * agent's turn, and is withdrawn if it turns out to lead into a tool call.
   */
  | { type: "answer_text"; text: string; restart?: boolean; tentative?: true }
  /** Only the soonest of many timers and events are listed, and older journals hold no ids. The record has every wait. */
  | { type: "run_waiting"; waiting: Wait[]; answer: string }
  | { type: "run_cancelled"; error: Failure }
  /** `resumable` marks a failure outside the plan, such as a model that was down. */
  | {
      type: "run_finished";
      status: FinalStatus;
      answer: string;
      output?: Json;
      error?: Failure;
      unsupported_numbers?: string[];
      resumable?: boolean;
      /** Its user dropped it when it asked for a value. */
      withdrawn?: true;
    };

/** `at` is in milliseconds since the epoch. `by_worker` marks a decision that a cluster's worker made with no caller. */
export type RunEvent = EventBody & { at: number; by_worker?: true };
/** `seq` counts from 1 within the run. */
export type StoredEvent = RunEvent & { seq: number };
export type EventOf<Type extends EventBody["type"]> = Extract<EventBody, { type: Type }>;
export type Emit = (event: EventBody) => void;
