import { context, type Span, type SpanOptions, type TracerProvider, trace } from "@opentelemetry/api";
import { expect, onTestFinished, test, vi } from "vitest";
import { openCollector } from "../../test/support/collector.ts";
import { skillwinch } from "../../test/support/command.ts";
import { tempFolder } from "../../test/support/folders.ts";
import { openInstance, planOf } from "../../test/support/instance.ts";
import { startRefusingProxy } from "../../test/support/proxy.ts";
import type { HostSkill } from "../index.ts";
import { scriptedModel } from "../testing.ts";

const POEM = { "skills/poem/SKILL.md": "---\nname: poem\ndescription: Writes a poem.\n---\nPRIVATE rules." };
const failing: HostSkill = {
  name: "fail",
  description: "Fails.",
  approval: "always",
  run: () => Promise.reject(new Error("PRIVATE cause")),
};

async function work(env: Record<string, string>): Promise<string> {
  const step = { text: "PRIVATE verse", usage: { prompt_tokens: 11, completion_tokens: 7 } };
  const model = scriptedModel({ plan: planOf({ skill: "poem" }), step });
  const winch = openInstance({ env, model, define: [failing] }, POEM);
  const { status } = await winch.ask("Write a poem on PRIVATE things", { thread: "t" });
  await winch.approve((await winch.call("fail", { a: "PRIVATE" })).run_id);
  await winch.close();
  return status;
}

test("runs become trees of GenAI spans, without content", async () => {
  const { env, requests, spans } = await openCollector([503]);
  await work({ ...env, OTEL_SERVICE_NAME: "shop", OTEL_EXPORTER_OTLP_HEADERS: "x-key=a%20b==" });
  expect(requests[0]).toMatchObject({ path: "/v1/traces", key: "a b==" });
  expect(requests[0]?.body.resourceSpans[0].resource.attributes).toEqual([
    { key: "service.name", value: { stringValue: "shop" } },
  ]);
  const roots = spans().filter((span) => !span.parentSpanId);
  expect(roots.map(({ attributes }) => attributes["skillwinch.run.status"])).toEqual([
    "success",
    "waiting",
    "error",
  ]);
  const step = spans().find(({ name }) => name === "execute_tool poem");
  expect(step).toMatchObject({
    parentSpanId: roots[0].spanId,
    traceId: expect.stringMatching(/^[0-9a-f]{32}$/),
  });
  expect(spans().find(({ parentSpanId }) => parentSpanId === step.spanId)).toMatchObject({
    name: "chat model",
    kind: 3,
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": "scripted",
      "gen_ai.conversation.id": "t",
      "gen_ai.usage.input_tokens": "11",
      "gen_ai.usage.output_tokens": "7",
    },
  });
  expect(spans().find(({ name }) => name === "execute_tool fail")).toMatchObject({
    status: { code: 2 },
    attributes: { "error.type": "SKILL_RUNTIME_ERROR" },
  });
  for (const span of spans())
    expect(BigInt(span.endTimeUnixNano)).toBeGreaterThanOrEqual(BigInt(span.startTimeUnixNano));
  expect(JSON.stringify(requests)).not.toContain("PRIVATE");
});

test("content is sent when it is asked for", async () => {
  const { env, spans } = await openCollector();
  await work({ ...env, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "SPAN_ONLY" });
  const { attributes } = spans().find((span) => span.attributes["skillwinch.purpose"] === "step");
  expect(JSON.parse(attributes["gen_ai.output.messages"])).toEqual([
    { role: "assistant", parts: [{ type: "text", content: "PRIVATE verse" }], finish_reason: "stop" },
  ]);
  const poem = spans().find(({ name }) => name === "execute_tool poem");
  expect(Object.values(JSON.parse(poem.attributes["gen_ai.tool.call.result"]))).toEqual(["PRIVATE verse"]);
  const failed = spans().find((span) => span.attributes["skillwinch.run.status"] === "error");
  expect(JSON.parse(failed.attributes["gen_ai.output.messages"])).toMatchObject([{ finish_reason: "error" }]);
});

test("a model's planning is a span of its own, and providers have the conventions' names", async () => {
  const { env, spans } = await openCollector();
  const { chat } = scriptedModel({ plan: planOf({ skill: "poem" }), step: "Verse" });
  const winch = openInstance({ env, model: { id: "mistral:small", chat } }, POEM);
  await winch.ask("Write a poem on rain, then send it on to a friend of your choice");
  await winch.close();
  const [root, plan] = ["invoke_agent skillwinch", "plan skillwinch"].map((name) =>
    spans().find((span) => span.name === name),
  );
  expect(root.attributes["gen_ai.provider.name"]).toBe("mistral_ai");
  expect(plan).toMatchObject({ parentSpanId: root.spanId, attributes: { "gen_ai.operation.name": "plan" } });
  expect(spans().filter(({ parentSpanId }) => parentSpanId === plan.spanId)).toMatchObject([
    {
      name: "chat small",
      attributes: { "gen_ai.provider.name": "mistral_ai", "gen_ai.output.type": "json" },
    },
  ]);
});

test.each([
  { OTEL_SDK_DISABLED: "TRUE" },
  { OTEL_TRACES_EXPORTER: "none" },
  { OTEL_TRACES_SAMPLER: "always_off" },
])("%j sends nothing", async (off) => {
  const { env, requests } = await openCollector();
  await work({ ...env, ...off } as Record<string, string>);
  expect(requests).toEqual([]);
});

test("a collector that refuses costs one warning, and no run", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  expect(await work((await openCollector([401, 401, 401])).env)).toBe("success");
  expect(warn.mock.calls).toEqual([["Spans were lost: the collector answered 401."]]);
});

test("an application's own tracer provider gets the spans instead", async () => {
  const { env, requests } = await openCollector();
  const parents: Record<string, unknown> = {};
  const startSpan = (name: string, _options: SpanOptions, parent = context.active()) => {
    parents[name] = (trace.getSpan(parent) as { name?: string } | undefined)?.name;
    return { name, setStatus() {}, end() {} } as unknown as Span;
  };
  trace.setGlobalTracerProvider({ getTracer: () => ({ startSpan }) } as unknown as TracerProvider);
  onTestFinished(() => trace.disable());
  await work(env);
  expect(parents).toMatchObject({
    "execute_tool poem": "invoke_agent skillwinch",
    "chat model": "execute_tool poem",
  });
  expect(requests).toEqual([]);
});

test("the command sends its spans before it exits", async () => {
  const { env, spans } = await openCollector();
  await skillwinch(tempFolder(POEM), ["call", "poem"], { env });
  expect(spans().map(({ name }) => name)).toEqual(["invoke_agent skillwinch", "execute_tool poem"]);
});

test("spans are sent through HTTPS_PROXY", async () => {
  const { host, asked } = await startRefusingProxy();
  await work({ OTEL_EXPORTER_OTLP_ENDPOINT: "https://collector.invalid", HTTPS_PROXY: `http://${host}` });
  expect(asked[0]).toMatchObject({ url: "collector.invalid:443" });
});
