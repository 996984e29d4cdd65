// Times each feature through each interface, on a usual project and on a much larger one.
import { ok } from "node:assert";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createSkillwinch } from "skillwinch";
import { launchChromium } from "../../test/support/chromium.ts";
import { env, interleave, type Turn } from "../compare/processes.ts";
import { timeOnce } from "../timing.ts";
import { type Project, projectOf } from "./project.ts";

type Features = Record<string, () => Promise<unknown>>;

/** Only in the function that the browser runs. */
declare const document: { querySelector(selector: string): unknown };

const CLI = join(import.meta.dirname, "../../dist/cli.js");
const TOKEN = "a-token-for-this-benchmark-only";
const closers: (() => unknown)[] = [];

function library({ dir, query, request, runId, params }: Project): Features {
  const winch = createSkillwinch({ projectDir: dir, skills: ["skills"], env: {} });
  closers.push(winch.close);
  return {
    list: () => winch.list(),
    route: () => winch.route(query),
    runs: () => winch.runs(),
    trace: () => winch.trace(runId),
    why: () => winch.why(runId, "balanced"),
    stats: () => winch.stats(),
    ask: async () => ok((await winch.ask(request)).status === "success"),
    call: async () => ok((await winch.call("tally", params)).status === "success"),
    run: async () => ok((await winch.run("close")).status === "success"),
  };
}

function command({ dir, query, request, runId }: Project): Features {
  const typed =
    (...args: string[]) =>
    () =>
      promisify(execFile)(process.execPath, [CLI, ...args, "--json"], { cwd: dir, env, maxBuffer: 2 ** 28 });
  return {
    list: typed("list"),
    route: typed("route", query),
    runs: typed("runs"),
    trace: typed("trace", runId),
    why: typed("why", runId, "balanced"),
    stats: typed("stats"),
    ask: typed("ask", request),
    call: typed("call", "tally", "--params", "@params.json"),
    run: typed("run", "close"),
  };
}

async function served({
  dir,
  query,
  request,
  runId,
  params,
}: Project): Promise<Record<"http" | "mcp" | "studio", Features>> {
  const args = [CLI, "serve", "--json", "--port", "0"];
  const server = spawn(process.execPath, args, {
    cwd: dir,
    env: { ...env, SKILLWINCH_TOKEN: TOKEN },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const { url } = JSON.parse(String((await once(server.stdout, "data"))[0]));
  const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
  const sent = (path: string, body?: object) => async () => {
    const response = await fetch(`${url}/v1/${path}`, {
      headers,
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
    });
    ok(response.ok, await response.text());
  };
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }),
  );
  closers.push(
    () => client.close(),
    () => server.kill(),
  );
  const tool = (name: string, input: Record<string, unknown>) => async () =>
    ok(!(await client.callTool({ name, arguments: input })).isError);
  const browser = await launchChromium();
  closers.unshift(() => browser.close());
  const page = await browser.newPage({ reducedMotion: "reduce" });
  await page.goto(`${url}/#token=${TOKEN}`);
  const opened = (place: string) => async () => {
    await page.goto("about:blank");
    await page.goto(`${url}/#/${place}`);
    await page.waitForFunction(
      () => document.querySelector("main h1") && !document.querySelector(".loading"),
    );
    ok((await page.getByRole("alert").count()) === 0, `The page ${place} shows an error.`);
  };
  const places = [
    "ask",
    "runs",
    `runs/${runId}`,
    "approvals",
    "skills",
    "routing",
    "workflows",
    "workflows/close",
    "charts",
  ];
  return {
    studio: Object.fromEntries(places.map((place) => [`page ${place.replace(runId, "RUN")}`, opened(place)])),
    http: {
      list: sent("skills"),
      route: sent("route", { request: query }),
      runs: sent("runs"),
      inbox: sent("runs?status=waiting"),
      trace: sent(`runs/${runId}/trace`),
      why: sent(`runs/${runId}/why?text=balanced`),
      stats: sent("stats"),
      ask: sent("runs", { request }),
      call: sent("runs", { skill: "tally", params }),
      run: sent("runs", { workflow: "close" }),
    },
    mcp: {
      route: tool("find_skills", { task: query }),
      ask: tool("run_skill", { request }),
      call: tool("run_skill", { skill: "tally", params }),
    },
  };
}

async function interfacesOf(project: Project): Promise<Record<string, Features>> {
  return { library: library(project), command: command(project), ...(await served(project)) };
}

const timed =
  (work: (() => Promise<unknown>) | undefined): Turn =>
  () =>
    timeOnce(work ?? Promise.reject);
const usual = await interfacesOf(await projectOf({ skills: 1000, runs: 1000, rows: 1000, steps: 20 }));
const large = await interfacesOf(
  await projectOf({ skills: 10_000, runs: 100_000, rows: 10_000, steps: 200 }),
);
const rows: Record<string, Record<string, string>> = {};
try {
  for (const [through, features] of Object.entries(usual)) {
    for (const [feature, work] of Object.entries(features)) {
      const turns = { usual: timed(work), large: timed(large[through]?.[feature]) };
      const medians = await (["command", "studio"].includes(through)
        ? interleave(turns, 3, 1)
        : interleave(turns, 11, 6));
      rows[feature] = { ...rows[feature], [through]: `${medians.usual.ms} / ${medians.large.ms}` };
    }
  }
} finally {
  for (const close of closers) await close();
}
console.log("Median milliseconds, usual / large");
console.table(rows);
