import { randomUUID } from "node:crypto";
import { EventEmitter, on } from "node:events";
import { z } from "zod";
import { commentaryOf, toolLine } from "../../adapters/agent-activity.ts";
import type { StoredEvent } from "../../journal/events.ts";
import type { Run } from "../../journal/run.ts";
import { estimateTokens } from "../../model/tokens.ts";
import { ChatBody, choreIn, startOf } from "../chat-request.ts";
import { failureFor } from "../errors.ts";
import { type Call, jsonResponse, route } from "../route.ts";
import * as shape from "../shapes.ts";
import { eventStream } from "../sse.ts";

const MODEL = "skillwinch";
/** An agent's words that run past this many tokens are likelier its answer than a lead-in to a tool call. */
const LONGEST_COMMENTARY = 50;
const seconds = () => Math.floor(Date.now() / 1000);

function usageOf({ usage: { prompt_tokens, completion_tokens } }: Run) {
  return { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens };
}

/** What a chat client doesn't know, and a program may want. */
function extrasOf({ run_id, status, waiting, files, error }: Run) {
  return { run_id, status, waiting, files, error };
}

function completionOf(id: string, content: string) {
  const message = { role: "assistant", content, refusal: null };
  const choices = [{ index: 0, message, logprobs: null, finish_reason: "stop" }];
  return { id: `chatcmpl-${id}`, object: "chat.completion", created: seconds(), model: MODEL, choices };
}

function choreResponse(content: string, { stream }: ChatBody): object {
  const usage = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 };
  const completion = { ...completionOf(randomUUID(), content), usage };
  if (!stream) return completion;
  const choices = [{ index: 0, delta: { role: "assistant", content }, finish_reason: "stop" }];
  return eventStream(async function* () {
    yield `data: ${JSON.stringify({ ...completion, object: "chat.completion.chunk", choices })}\n\ndata: [DONE]\n\n`;
  });
}

async function* chunks(
  { access, redactor, shared, body }: Call<unknown, ChatBody>,
  runId: string,
  events: AsyncIterable<StoredEvent[]>,
  done: Promise<unknown>,
): AsyncGenerator<string> {
  const head = { id: `chatcmpl-${runId}`, object: "chat.completion.chunk", created: seconds(), model: MODEL };
  const data = (value: object) => `data: ${redactor.json(value)}\n\n`;
  const chunk = (delta: object, finish_reason: "stop" | null = null, more = {}) =>
    data({ ...head, choices: [{ index: 0, delta, finish_reason }], ...more });
  yield chunk({ role: "assistant", content: "" });
  let sent = "";
  let withdrawn = false;
  /** An agent's words that may yet lead into a tool call, and whether they are being sent all the same. */
  let tentative: { held: string; flows: boolean } | undefined;
  try {
    for await (const [event] of events) {
      if (!event) continue;
      if (tentative?.flows && commentaryOf(event)) {
        // The words stay as a paragraph before the answer, as any chat model's lead-in to a tool does.
        [sent, tentative] = ["", undefined];
        yield chunk({ content: "\n\n" });
        continue;
      }
      // Chat clients show this field apart from the answer, as the model's thinking.
      const activity = commentaryOf(event) ?? toolLine(event);
      if (activity) yield chunk({ reasoning_content: `${activity}\n\n` });
      if (event.type !== "answer_text") continue;
      withdrawn ||= event.restart === true && sent !== "";
      if (event.restart) tentative = undefined;
      if (event.tentative) tentative ??= { held: "", flows: false };
      let content = event.text;
      if (tentative && !tentative.flows) {
        tentative.held += content;
        tentative.flows = !withdrawn && estimateTokens(tentative.held) > LONGEST_COMMENTARY;
        content = tentative.flows ? tentative.held : "";
      }
      if (withdrawn || !content) continue;
      sent += content;
      yield chunk({ content });
    }
    await done;
    const run = await access.winch.getRun(runId);
    // This format can't take text back, so an answer that replaces it follows under a rule.
    const rest = run.answer.startsWith(sent) ? run.answer.slice(sent.length) : `\n\n---\n\n${run.answer}`;
    if (rest && run.answer !== sent.trim()) yield chunk({ content: rest });
    yield chunk({}, "stop", { skillwinch: extrasOf(run) });
    if (body.stream_options?.include_usage) yield data({ ...head, choices: [], usage: usageOf(run) });
    yield "data: [DONE]\n\n";
  } catch (error) {
    const { code, message, details } = failureFor(error, shared);
    yield data({ error: { code, message, details } });
  }
}

export const chatRoutes = [
  route({
    at: "GET /v1/models",
    name: "listModels",
    summary: "The one model that chat clients choose",
    replies: {
      200: shape.reply({ object: z.literal("list"), data: z.array(shape.reply({ id: z.string() })) }),
    },
    handle: async () => ({
      object: "list",
      data: [{ id: MODEL, object: "model", created: 0, owned_by: MODEL }],
    }),
  }),
  route({
    at: "POST /v1/chat/completions",
    name: "chat",
    summary: "Answer the last message, in OpenAI's format. With stream, as server-sent events",
    headers: { "Idempotency-Key": "The same key and input give the same run, for 7 days" },
    body: ChatBody,
    replies: {
      200: shape.reply({
        id: z.string(),
        choices: z.array(shape.object),
        usage: shape.object,
        skillwinch: shape.Accepted.optional(),
      }),
    },
    async handle(call) {
      const { access, body, request, redactor, shared } = call;
      const chore = choreIn(body);
      if (chore !== undefined) return choreResponse(chore, body);
      const emitter = new EventEmitter();
      const events = on(emitter, "event", { close: ["end"] });
      const { runId, done } = await access.start(startOf(access, body), {
        key: request.headers.get("idempotency-key") || undefined,
        until: shared.closed.signal,
        onEvent: body.stream ? (event) => emitter.emit("event", event) : undefined,
      });
      done.catch(() => {}).then(() => emitter.emit("end"));
      if (body.stream) {
        const response = eventStream(() => chunks(call, runId, events, done));
        response.headers.set("x-run-id", runId);
        return response;
      }
      await done;
      const run = await access.winch.getRun(runId);
      // A failed run is an answer, not an HTTP error: clients repeat those, and with them the run's writes.
      const completion = {
        ...completionOf(runId, run.answer),
        usage: usageOf(run),
        skillwinch: extrasOf(run),
      };
      return jsonResponse(redactor.json(completion), 200, { "x-run-id": runId });
    },
  }),
];
