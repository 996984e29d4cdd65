import {
  type CallToolResult,
  Client,
  InsufficientScopeError,
  ProtocolError,
  SdkHttpError,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import { messageOf, SkillwinchError } from "../../base/errors.ts";
import { type Json, markValue, unmarkText, unmarkValue } from "../../base/json.ts";
import { markResponse } from "../../base/json-transit.ts";
import { requireNow } from "../../base/package.ts";
import type { JsonSchema } from "../../base/schema.ts";
import { secretMasks } from "../../call/secrets.ts";
import type { ValueStore } from "../../journal/store.ts";
import { grantedFetch } from "../../sandbox/network/fetch.ts";
import type { Program, Sandbox } from "../../sandbox/types.ts";
import type { Environment } from "../../sandbox/variables.ts";
import { isPrompt } from "../../skill/manifest.ts";
import { wasNeverSent } from "../never-sent.ts";
import { variableOf, withVariables } from "../placeholders.ts";
import { httpTransport } from "./http.ts";
import { IncomingQuestions } from "./incoming-questions.ts";
import { loginNeeded, storedLogin, takesLogin } from "./logins.ts";
import { RESOURCE_TOOLS } from "./resource-tools.ts";
import { usableSchema } from "./schemas.ts";
import { stdioTransport } from "./stdio.ts";
import {
  type Form,
  isServerData,
  type McpReply,
  type McpTool,
  ServerLost,
  type Session,
  SessionGone,
  type Target,
} from "./types.ts";

const MAX_PAGES = 1000;
const MAX_HTTP_REPLY_BYTES = 32 * 1024 * 1024;
const CURRENT_PROTOCOL = "2026-07-28";
const PROBE_MS = 3000;
const STDERR_KEPT = 600;
/** Our own deadlines come first. */
const NO_TIMEOUT = 2 ** 31 - 1;

function boundedFetch({ skill }: Target): ReturnType<typeof grantedFetch> {
  return async (url, init) => {
    // The stream for a server's own notices is of no use here, and would keep the process alive.
    const resumes = new Headers(init?.headers).has("last-event-id");
    if ((init?.method ?? "GET") === "GET" && !resumes) return new Response(null, { status: 405 });
    const sent = typeof init?.body === "string" ? { ...init, body: unmarkText(init.body) } : init;
    const response = await grantedFetch(skill)(url, sent);
    let size = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, output) {
        size += chunk.length;
        if (size > MAX_HTTP_REPLY_BYTES) throw new Error("its reply is larger than 32 MB");
        output.enqueue(chunk);
      },
    });
    return response.body
      ? markResponse(new Response(response.body.pipeThrough(counter), response), isServerData)
      : response;
  };
}

function toolOf({ name, title, description, inputSchema, outputSchema, annotations }: Tool): McpTool {
  const input = usableSchema(unmarkValue(inputSchema as JsonSchema));
  const output = outputSchema && usableSchema(unmarkValue(outputSchema as JsonSchema));
  return {
    name,
    description: description?.trim() || title || name,
    input_schema: input.schema,
    output_schema: output?.schema,
    unchecked: [
      ...input.unchecked.map((path) => `input.${path}`),
      ...(output?.unchecked ?? []).map((path) => `output.${path}`),
    ],
    read_only: annotations?.readOnlyHint === true,
  };
}

/** Whether the server has said, or the network has, that the call was not carried out. */
function wasRefused(error: unknown): boolean {
  if (error instanceof SkillwinchError)
    return ["SKILL_PERMISSION_DENIED", "SKILL_DEPENDENCY_UNAVAILABLE"].includes(error.code);
  if (error instanceof InsufficientScopeError) return true;
  if (error instanceof SdkHttpError) return error.status < 500;
  return wasNeverSent(error);
}

/** How a server answers `initialize` when it speaks only the protocol of 2026-07-28 or later. */
function refusesHandshake(error: unknown): boolean {
  return (
    error instanceof ProtocolError || (error instanceof SdkHttpError && [400, 404].includes(error.status))
  );
}

function onAbort(signal: AbortSignal, then: () => void): void {
  if (signal.aborted) then();
  else signal.addEventListener("abort", then);
}

/** Starts or reaches a server. Aborting `stop` ends the session, and the session aborts it when it ends by itself. */
export async function openSession(
  target: Target,
  sandbox: Sandbox,
  env: Environment,
  values: ValueStore,
  stop: AbortController,
): Promise<Session> {
  const { server, skill } = target;
  const filled = (text: string) => withVariables(text, (name) => variableOf(skill, env, name));
  const allFilled = (texts: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, filled(text)]));
  const login = takesLogin(server) ? storedLogin(target, filled(server.url), values) : undefined;
  const hide = <Value>(value: Value) => (login ? (login.mask(value as Json) as Value) : value);
  const maskSecrets = secretMasks(env)(skill);
  const mask = (text: string) => hide(maskSecrets?.(text) ?? text);
  let stderr = "";
  let program: Program | undefined;
  const describe = (error: unknown) => {
    const where = "url" in server ? server.url : [server.command, ...(server.args ?? [])].join(" ");
    const cause = messageOf((error as Error | undefined)?.cause ?? error).replace(/\.$/, "");
    return mask(
      `The MCP server ${where} failed: ${cause}.${stderr && ` It said: ${stderr}`}`.replace(/\s+/g, " "),
    );
  };
  const unavailable = (error: unknown) => {
    if (error instanceof SkillwinchError) return error;
    if (login && error instanceof InsufficientScopeError) return loginNeeded(target, error.requiredScope);
    if (login && error instanceof SdkHttpError && error.status === 401) return loginNeeded(target);
    return new SkillwinchError("SKILL_DEPENDENCY_UNAVAILABLE", describe(error));
  };

  async function openTransport(ending: AbortController): Promise<Transport> {
    if ("url" in server) {
      const url = filled(server.url);
      if (!URL.canParse(url)) throw unavailable("that is not a URL");
      const options = { fetch: boundedFetch(target), requestInit: { headers: allFilled(server.headers) } };
      return httpTransport(new URL(url), { ...options, authProvider: login }, ending);
    }
    const log = (line: string) => {
      if (stderr.length < STDERR_KEPT) stderr = `${stderr} ${mask(line)}`.trim().slice(0, STDERR_KEPT);
    };
    const argv = [server.command, ...(server.args ?? [])].map(filled);
    program = await sandbox.start({
      skill,
      argv,
      env: allFilled(server.env),
      log,
      signal: stop.signal,
    });
    // An installer's progress would crowd out what the server says.
    stderr = "";
    return stdioTransport(program);
  }

  // A skill's code runs again after each answer, so its author chooses whether its server may ask.
  const mayAsk = server.elicitation ?? (skill.entry.kind === "mcp" || isPrompt(skill));
  const questions = new IncomingQuestions();

  /** Aborting `ending` closes this connection alone. */
  async function connect(mode: "legacy" | "auto" | { pin: string }, timeout = NO_TIMEOUT) {
    const ending = new AbortController();
    const transport = await openTransport(ending);
    const { version } = requireNow("skillwinch/package.json") as { version: string };
    const options = { listMaxPages: MAX_PAGES, logger: {}, versionNegotiation: { mode } };
    const capabilities = mayAsk ? { elicitation: { form: {} } } : {};
    const client = new Client({ name: "skillwinch", version }, { ...options, capabilities });
    if (mayAsk) {
      client.setRequestHandler("elicitation/create", async ({ params }, { mcpReq }) => {
        const { message, requestedSchema } = hide(params as Form);
        return markValue(await questions.answer({ message, requestedSchema }, mcpReq.signal));
      });
    }
    const closed = new Promise<void>((resolve) =>
      onAbort(ending.signal, () => resolve(transport.close().catch(() => {}))),
    );
    onAbort(stop.signal, () => ending.abort());
    await client.connect(transport, { timeout });
    client.onclose = () => ending.abort();
    return { client, transport, closed, ending };
  }

  // The handshake comes first, since some older servers exit or fall silent at any other opening.
  let connected = await connect("legacy")
    .catch((error: unknown) => (refusesHandshake(error) ? connect("auto") : Promise.reject(error)))
    .catch((error: unknown) => Promise.reject(unavailable(error)));
  // After a handshake, a remote server that keeps no session has no way to ask. It may speak the current protocol too.
  const keepsNoSession = "url" in server && !connected.transport.sessionId;
  if (mayAsk && keepsNoSession && connected.client.getProtocolEra() !== "modern")
    connected = await connect({ pin: CURRENT_PROTOCOL }, PROBE_MS).catch(() => connected);
  const { client, transport, closed, ending } = connected;
  onAbort(ending.signal, () => stop.abort());

  let own: Tool[] | undefined;
  let listed: McpTool[] | undefined;
  async function ownTools(signal: AbortSignal): Promise<Tool[]> {
    try {
      own ??= (await client.listTools(undefined, { signal, timeout: NO_TIMEOUT })).tools;
      return own;
    } catch (error) {
      signal.throwIfAborted();
      const failure = unavailable(error);
      stop.abort();
      throw failure;
    }
  }
  const forResources = client.getServerCapabilities()?.resources ? RESOURCE_TOOLS : [];

  return {
    closed,
    async tools(signal) {
      const tools = await ownTools(signal);
      const added = forResources.filter(({ tool }) => !tools.some(({ name }) => name === tool.name));
      listed ??= [...hide(tools.map(toolOf)), ...added.map(({ tool }) => tool)];
      return listed;
    },
    async call(name, input, signal, asking) {
      stderr = "";
      const refusedBefore = program?.refused;
      /** A server reports a refused connection in words of its own, such as "fetch failed". */
      const throwIfRefused = (said: string) => {
        const refused = program?.refused;
        if (!refused || refused === refusedBefore) return;
        const details = { ...refused.details, said };
        throw new SkillwinchError("SKILL_PERMISSION_DENIED", `${refused.message} (${said})`, details);
      };
      const added = forResources.find(({ tool }) => tool.name === name);
      // The current protocol repeats in headers the inputs that a tool's schema marks.
      const needsList = added || client.getProtocolEra() === "modern";
      const tool = needsList ? (await ownTools(signal)).find((each) => each.name === name) : undefined;
      const options = { signal, timeout: NO_TIMEOUT };
      let outcome: McpReply;
      try {
        if (added && !tool) return hide(await added.call(client, input, options));
        // Without its output schema, which is checked later and in linear time.
        const toolDefinition = { name, inputSchema: tool?.inputSchema ?? { type: "object" as const } };
        const params = { name, arguments: markValue(input), ...markValue(asking.resume) };
        const result = await questions.during(asking, () =>
          client.callTool(params, { ...options, toolDefinition, allowInputRequired: true }),
        );
        const { requestState, ...reply } = unmarkValue(result as CallToolResult as McpReply);
        outcome = { ...hide(reply), requestState };
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof ProtocolError) {
          throwIfRefused(error.message);
          throw new SkillwinchError("SKILL_RUNTIME_ERROR", `${name}: ${hide(error.message)}`);
        }
        const forgotten = transport.sessionId && error instanceof SdkHttpError && error.status === 404;
        stop.abort();
        if (forgotten) throw new SessionGone("SKILL_DEPENDENCY_UNAVAILABLE", describe(error));
        throw wasRefused(error) ? unavailable(error) : new ServerLost(describe(error));
      }
      if (outcome.isError) throwIfRefused(outcome.content?.map(({ text }) => text).join(" ") ?? "");
      return outcome;
    },
  };
}
