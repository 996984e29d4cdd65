import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { resumeUnfinished } from "../adapters/unfinished.ts";
import { SkillwinchError } from "../base/errors.ts";
import { type Json, maybeRoundedIn, stringifyJson } from "../base/json.ts";
import { checkOptionNames } from "../base/options.ts";
import type { Skillwinch } from "../coordinator/skillwinch.ts";
import { createApp } from "./app.ts";
import { errorResponse } from "./errors.ts";
import { siteGuard } from "./guards.ts";
import { HANDLER_OPTIONS, type HandlerOptions } from "./options.ts";
import { sharedFor } from "./shared.ts";

export interface Handler {
  fetch(request: Request): Promise<Response>;
  /** The same for `node:http` and Express. */
  node(request: IncomingMessage, response: ServerResponse): Promise<void>;
  /** Takes up the runs whose process died, and gives their ids. */
  resumeUnfinished(): Promise<string[]>;
  /** Refuses new requests, and gives the runs under way some time to end. Resolves to how many didn't. */
  close(graceSeconds?: number): Promise<number>;
}

/** Unless a response says otherwise, no browser keeps it or makes a page of it. */
const DEFAULT_HEADERS = Object.entries({
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
});

function preflight({ headers }: Request): Response {
  const allowed = {
    "access-control-allow-methods": "GET, POST, DELETE",
    "access-control-allow-headers": headers.get("access-control-request-headers") ?? "",
    "access-control-max-age": "600",
  };
  return new Response(null, { status: 204, headers: allowed });
}

/**
 * The HTTP API, MCP and the studio, to mount in an application. The instance stays its owner's to close.
 * @example await createHandler(winch).fetch(new Request("http://localhost/v1/skills"));
 */
export function createHandler(winch: Skillwinch, options: HandlerOptions = {}): Handler {
  checkOptionNames("createHandler", options, HANDLER_OPTIONS);
  const shared = sharedFor(winch, options);
  const checkSite = siteGuard(options);
  const app = createApp(shared, options);
  let closing = false;

  async function fetch(request: Request): Promise<Response> {
    let response: Response;
    let origin: string | undefined;
    try {
      origin = checkSite(request);
      if (closing) throw new SkillwinchError("SERVER_CLOSING", "The server is shutting down.");
      response = origin && request.method === "OPTIONS" ? preflight(request) : await app.fetch(request);
    } catch (error) {
      response = errorResponse(error, shared);
    }
    const { headers } = response;
    for (const [name, value] of DEFAULT_HEADERS) if (!headers.has(name)) headers.set(name, value);
    if (origin) {
      headers.set("access-control-allow-origin", origin);
      headers.set(
        "access-control-expose-headers",
        "content-disposition, mcp-session-id, retry-after, x-run-id",
      );
      headers.append("vary", "origin");
    }
    return response;
  }

  const listener = getRequestListener(fetch, { overrideGlobalObjects: false });
  return {
    fetch,
    async node(request, response) {
      // Express's body parsers use the stream up, and its mounting hides a missing slash from the studio.
      const { body, baseUrl, originalUrl } = request as {
        body?: unknown;
        baseUrl?: string;
        originalUrl?: string;
      };
      if (baseUrl && originalUrl === baseUrl)
        return void response.writeHead(302, { location: `${baseUrl}/` }).end();
      // A chat's links to files need the path that mounting took away.
      if (baseUrl) request.rawHeaders.push("x-forwarded-prefix", baseUrl);
      if (request.readableEnded && body !== undefined) {
        const isRaw = typeof body === "string" || body instanceof Uint8Array;
        const message = isRaw ? undefined : lossIn(body, request.url);
        if (message) {
          const error = { code: "INPUT_INVALID", message, details: {} };
          return void response
            .writeHead(400, { "content-type": "application/json" })
            .end(stringifyJson({ error }));
        }
        Object.assign(request, { rawBody: Buffer.from(isRaw ? body : stringifyJson(body)) });
      }
      await listener(request, response);
    },
    resumeUnfinished: () => resumeUnfinished(winch, shared.activity, shared.onError),
    async close(graceSeconds = 20) {
      closing = true;
      const { closed, activity } = shared;
      await Promise.race([activity.idle(), sleep(graceSeconds * 1000, null, closed).catch(() => {})]);
      closed.abort();
      return activity.size;
    },
  };
}

/** What an application's body parser may have taken from a request before it got here. */
function lossIn(body: unknown, url = ""): string | undefined {
  if (new URL(url, "http://localhost").pathname.endsWith("/v1/files"))
    return "A body parser changed the upload. Send it as application/octet-stream.";
  const path = maybeRoundedIn(body as Json);
  if (path === undefined) return undefined;
  return `A body parser may have rounded ${path}. Mount Skillwinch before express.json(), or send the number as text.`;
}
