import type { IncomingMessage } from "node:http";
import { requireNow } from "../../base/package.ts";
import { hostMayConfigureFetch } from "../host-fetch.ts";

export interface Posted {
  status: number;
  headers: Record<string, string>;
  body: AsyncIterable<Uint8Array> | Uint8Array[];
}

interface Sent {
  headers: Record<string, string>;
  body: string;
  signal: AbortSignal | undefined;
}

/**
 * Posts with node:http, which loads and runs in a fraction of the time that `fetch` takes, unless the
 * application has a `fetch` of its own or has set one up. No redirect is followed: it would carry the key elsewhere.
 */
export async function post(url: string, { body, ...rest }: Sent, ownFetch?: typeof fetch): Promise<Posted> {
  const options = { ...rest, method: "POST" };
  if (ownFetch || hostMayConfigureFetch()) {
    const response = await (ownFetch ?? fetch)(url, { ...options, body, redirect: "manual" });
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: response.body ?? [],
    };
  }
  // Importing node:http as a module would touch its `WebSocket`, and so load `fetch` after all.
  const { request } = requireNow(
    url.startsWith("https:") ? "node:https" : "node:http",
  ) as typeof import("node:http");
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, options, resolve).on("error", reject).end(body);
  });
  return { status: response.statusCode ?? 0, headers: response.headers as Posted["headers"], body: response };
}

export async function* textPieces({ body }: Posted): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (const bytes of body) yield decoder.decode(bytes, { stream: true });
}

export async function wholeBody(posted: Posted): Promise<string> {
  let text = "";
  for await (const piece of textPieces(posted)) text += piece;
  return text;
}
