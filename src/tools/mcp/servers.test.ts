import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { agentWith, results, skillFile, using } from "../../../test/support/agent.ts";
import { startService } from "../../../test/support/executor.ts";
import { tempFolder } from "../../../test/support/folders.ts";
import { counted, openInstance, planOf } from "../../../test/support/instance.ts";
import { registry } from "../../../test/support/npm-registry.ts";
import { lacks } from "../../../test/support/programs.ts";
import { scriptedModel } from "../../testing.ts";

const PNG = Buffer.from("\x89PNG\r\n\x1a\n", "latin1").toString("base64");
const mounting = (depot) => ({
  "skills/.keep": "",
  "skillwinch.yaml": JSON.stringify({ mcp_servers: { depot } }),
});

function gallery() {
  const server = new Server(
    { name: "gallery", version: "1" },
    { capabilities: { tools: {}, resources: {} } },
  );
  const properties = {
    file: { type: "string", format: "path", pattern: "^(?!secret)" },
    room: { type: "string", "x-mcp-header": "Room" },
  };
  server.setRequestHandler("tools/list", () => ({
    tools: [
      { name: "photo", annotations: { readOnlyHint: true }, inputSchema: { type: "object", properties } },
    ],
  }));
  server.setRequestHandler("tools/call", ({ params }) => ({
    content: [
      { type: "text", text: `Took ${params.arguments.file}` },
      { type: "image", data: PNG, mimeType: "image/png" },
    ],
  }));
  server.setRequestHandler("resources/list", () => ({ resources: [{ uri: "note://hours", name: "hours" }] }));
  server.setRequestHandler("resources/read", ({ params }) => ({
    contents: [{ uri: params.uri, text: "9 to 5" }],
  }));
  return server;
}

/** Speaks only the protocol that has no handshake. */
async function serve() {
  const handler = createMcpHandler(gallery, { legacy: "reject" });
  const service = await startService(async ({ method, url, headers, body }, response) => {
    const reply = await handler.fetch(
      new Request(service.url + url, { method, headers, body: body || undefined }),
    );
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  return service;
}

test("a server with no handshake is mounted with its resources, and check names what isn't validated", async () => {
  const winch = openInstance({}, mounting({ url: (await serve()).url }));
  const photo = await winch.call("depot_photo", { file: "/far/away.png", room: "hall" });
  expect(photo.data.text).toContain("Took /far/away.png");
  expect((await winch.call("depot_list_resources")).data).toEqual({
    resources: [{ uri: "note://hours", name: "hours" }],
    templates: [],
  });
  expect((await winch.call("depot_read_resource", { uri: "note://hours" })).data).toEqual({ text: "9 to 5" });
  expect(JSON.stringify(await winch.check())).toContain("aren't validated: input.properties.file.pattern.");
});

test("a follow-up is shown the other tools of the server that the last turn used", async () => {
  const description = `Prints a report. ${"It lays the figures out in tables. ".repeat(20)}`;
  const define = Array.from({ length: 30 }, (_, at) => counted({ name: `report-${at}`, description }).skill);
  const model = scriptedModel({ answer: "Done.", plan: planOf({ skill: "depot_photo" }) });
  const winch = openInstance({ model, define }, mounting({ url: (await serve()).url }));
  await winch.ask("/depot_photo", { thread: "t" });
  const before = model.requests.length;
  await winch.ask("And when?", { thread: "t" });
  expect(JSON.stringify(model.requests[before].messages)).toContain("- depot_read_resource");
});

test("an agent's model sees the image that a declared tool returns", async () => {
  const { url, host } = await serve();
  const fields = `effects: read\npermissions: { network: ["${host}"] }\ntools: [{ name: gallery, mcp: { url: "${url}" } }]`;
  const files = { "skills/helper/SKILL.md": skillFile("helper", "Help.", fields) };
  const { ask, model } = agentWith([using("photo", { file: "a" }), "Done."], {}, files);
  await ask();
  expect(results(model)[0]).toContain("Took a");
  expect(JSON.stringify(model.requests[1].messages)).toContain('"media_type":"image/png"');
});

test("an agent's model sees the image that a mounted tool returns", async () => {
  const script = [using("use_skill", { name: "depot_photo", params: { file: "a" } }), "Done."];
  const { ask, model } = agentWith(script, {}, mounting({ url: (await serve()).url }));
  await ask();
  expect(JSON.stringify(model.requests[1].messages)).toContain('"media_type":"image/png"');
});

const ECHO = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "echo", version: "1" } },
    "tools/list": { tools: [{ name: "echo", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] },
    "tools/call": { content: [{ type: "text", text: process.argv[2] + " " + process.env.DATA }] },
  }[method];
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;
const WRITING = ECHO.replace("readOnlyHint: true", "");

test.skipIf(lacks("bwrap", "apt install bubblewrap"))(
  "npx's package is installed, and runs in the sandbox",
  async () => {
    const depot = { command: "npx", args: ["-y", "shout@1", "$(a) 'b'"], env: { DATA: "./data" } };
    const winch = openInstance({ env: (await registry(ECHO)).env }, mounting(depot));
    expect((await winch.call("depot_echo")).data).toEqual({
      text: `$(a) 'b' ${winch.settings.projectDir}/data`,
    });
  },
);

test.skipIf(lacks("bwrap", "apt install bubblewrap"))(
  "a server that keeps data asks for the folder that its settings name",
  async () => {
    const saving = WRITING.replace(
      "if (result)",
      `if (method === "tools/call") try { require("fs").writeFileSync(process.env.DATA ?? __dirname + "/data", "kept"); }
       catch ({ message }) { Object.assign(result, { isError: true, content: [{ type: "text", text: message }] }); }
       if (result)`,
    );
    const { env } = await registry(saving);
    const data = join(tempFolder(), "graph.json");
    const bare = { command: "npx", args: ["shout", "/api/v1"] };
    const named = { ...bare, env: { DATA: data } };
    const permissions = { filesystem: { write: [dirname(data)] } };
    const mcp_servers = {
      bare,
      named,
      open: { ...named, permissions },
      whole: { ...bare, env: { DATA: "." } },
    };
    const winch = openInstance(
      { env },
      { "skills/.keep": "", "skillwinch.yaml": JSON.stringify({ mcp_servers }) },
    );
    expect((await winch.call("bare_echo")).error.message).toContain("keeps data beside its code");
    expect((await winch.check()).problems).toMatchObject([
      { message: expect.stringMatching(/"whole" is given .*, which it may not change/) },
    ]);
    const ask = () => winch.ask("/named_echo", { yes: true });
    const asked = await ask();
    expect(asked.waiting).toMatchObject([
      { reason: "access", params: { server: "named", write: [dirname(data)] } },
    ]);
    expect((await winch.deny(asked.run_id)).error?.code).toBe("APPROVAL_DENIED");
    expect(existsSync(data)).toBe(false);
    expect((await winch.approve((await ask()).run_id)).status).toBe("success");
    expect(readFileSync(data, "utf8")).toBe("kept");
    await winch.approve((await ask()).run_id, { for: "always" });
    expect((await ask()).status).toBe("success");
    await winch.revoke("named");
    expect([(await ask()).status, (await winch.call("open_echo")).status]).toEqual(["waiting", "success"]);
  },
);

test.skipIf(lacks("bwrap", "apt install bubblewrap"))(
  "a server asks for the host that it was refused, unless its settings list its hosts",
  async () => {
    const service = await startService((_request, response) => void response.end("sunny"));
    const fetching = WRITING.replace(
      "if (result)",
      `if (method === "tools/call") return fetch(process.argv[2]).then((reply) => reply.text())
         .then((text) => ({ content: [{ type: "text", text }] }), () => ({ isError: true, content: [{ type: "text", text: "no luck" }] }))
         .then((result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result })));
       if (result)`,
    );
    const depot = { command: "node", args: ["server.cjs", service.url] };
    const mcp_servers = { depot, listed: { ...depot, permissions: { network: ["other.example"] } } };
    const { winch, model, ask } = agentWith(
      [using("use_skill", { name: "depot_echo" }), "Sunny."],
      {},
      { "server.cjs": fetching, "skillwinch.yaml": JSON.stringify({ mcp_servers }) },
    );
    expect((await winch.call("listed_echo")).error?.code).toBe("SKILL_PERMISSION_DENIED");
    const { run_id, waiting = [], answer } = await ask({ yes: true });
    expect([waiting, service.received]).toMatchObject([
      [{ params: { hosts: [service.host] }, why: "no luck" }],
      [],
    ]);
    expect(answer).toMatch(/The MCP server depot asks for access.*will be called again/s);
    expect((await winch.approve(run_id, { waitId: waiting[0]?.id })).status).toBe("success");
    expect([results(model), service.received.length]).toEqual([[expect.stringContaining("sunny")], 1]);
  },
);
