import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** An OTLP collector on loopback, which answers with `statuses` in turn and then with 200. */
export async function openCollector(statuses: number[] = []) {
  const requests: { path?: string; key?: unknown; body: ReturnType<typeof JSON.parse> }[] = [];
  const server = createServer(async (request, response) => {
    const [body, status = 200] = [await json(request), statuses.shift()];
    if (status === 200) requests.push({ path: request.url, key: request.headers["x-key"], body });
    response.writeHead(status).end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const spans = () =>
    requests
      .flatMap(({ body }) => body.resourceSpans[0].scopeSpans[0].spans)
      .map((span) => ({
        ...span,
        attributes: Object.fromEntries(
          span.attributes.map(({ key, value }: { key: string; value: object }) => [
            key,
            // OTLP's JSON may spell an integer as a number or as a string.
            "intValue" in value ? String(value.intValue) : Object.values(value)[0],
          ]),
        ),
      }));
  return {
    requests,
    spans,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` },
  };
}
