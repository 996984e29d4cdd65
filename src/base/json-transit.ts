// Gets long numbers past an SDK that parses a peer's messages itself. They are marked in the text, and unmarked in what it gives.
import { isContainer, type Json, type JsonObject, leaves, markText, valueAt } from "./json.ts";

/** Whether a place in a message holds data. The SDK wants plain numbers in the protocol's own fields. */
export type IsData = (path: string[]) => boolean;

/** Changes a message after it is marked. It shares the marking's stream, since each further stream slows a short reply. */
export type Rewrite = (message: string) => string;

function markMessage(text: string, isData: IsData): string {
  const marked = markText(text);
  if (marked === text) return text;
  const [, opening = "", json = "", ending = ""] = /^(data:)?(.*?)(\r?\n)?$/s.exec(marked) ?? [];
  try {
    const [message, rounded]: Json[] = [JSON.parse(json), JSON.parse(text.slice(opening.length))];
    for (const [path] of leaves(message ?? null)) {
      const holder = valueAt(message, path.slice(0, -1));
      if (isContainer(holder) && !isData(path))
        (holder as JsonObject)[path.at(-1) as string] = valueAt(rounded, path) as Json;
    }
    return opening + JSON.stringify(message) + ending;
  } catch {
    // One of the lines of an event that has several.
    return marked;
  }
}

/**
 * Gives a function that marks a message on each line, or else one message in all. With no chunk, it gives what is left.
 * A message over `maxLength` is passed on unfinished, for the SDK to refuse.
 */
export function marker(
  isData: IsData,
  maxLength: number,
  byLine = true,
  rewrite: Rewrite = String,
): (chunk?: Uint8Array) => Buffer {
  const decoder = new TextDecoder();
  let pending = "";
  return (chunk) => {
    const piece = decoder.decode(chunk, { stream: chunk !== undefined });
    const flushes = !chunk || pending.length + piece.length > maxLength;
    const end = (byLine && piece.lastIndexOf("\n") + 1) || (flushes ? piece.length : -1);
    const ready = end < 0 ? "" : pending + piece.slice(0, end);
    pending = end < 0 ? pending + piece : piece.slice(end);
    const messages = byLine ? ready.split(/(?<=\n)/) : [ready];
    return Buffer.from(messages.map((message) => rewrite(markMessage(message, isData))).join(""));
  };
}

/** Marks an HTTP body: one JSON value, which may take many lines, or a stream of events. */
export function markedBody(
  { body, headers }: Request | Response,
  isData: IsData,
  maxLength: number,
  rewrite?: Rewrite,
) {
  const isStream = /event-stream|ndjson/.test(headers.get("content-type") ?? "");
  const mark = marker(isData, maxLength, isStream, rewrite);
  const reader = body?.getReader();
  if (!reader) return undefined;
  // A `TransformStream` is two streams and a pipe, which cost a fifth of a short call to a model.
  return new ReadableStream<Uint8Array>({
    async pull(output) {
      const { done, value } = await reader.read();
      output.enqueue(mark(value));
      if (done) output.close();
    },
    cancel: (reason) => reader.cancel(reason),
  });
}

export function markResponse(response: Response, isData: IsData, rewrite?: Rewrite): Response {
  return response.ok ? new Response(markedBody(response, isData, Infinity, rewrite), response) : response;
}
