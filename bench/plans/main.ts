// Wrong calls by a real small model, planning through Skillwinch and through the AI SDK's tool calling.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createSkillwinch, type JsonObject } from "skillwinch";
import { startRealModel } from "../../scripts/real-model/server.ts";
import { MODEL_NAME } from "../../scripts/real-model/weights.ts";
import { newFolder } from "../compare/processes.ts";
import { seeded } from "../seeded.ts";
import { type ListedSkill, type Planner, type Row, rightCalls } from "./score.ts";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rows: { type: "string", default: "100" },
    // For tuning on rows that the reported score leaves out.
    skip: { type: "string", default: "0" },
    seed: { type: "string", default: "1" },
    sets: { type: "string", default: "bfcl-live,seal-tools,acebench-zh" },
    only: { type: "string" },
    "base-url": { type: "string" },
    verbose: { type: "boolean" },
  },
});
const [data] = positionals;
if (!data)
  throw new Error("Give the folder that holds the labelled sets: npm run bench:plans -- DATA/routing");

function readLines<T>(file: string): T[] {
  return readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as T);
}

const projectDir = newFolder();

/** A step that stops to ask for a value is no call. */
const planWithSkillwinch: Planner = async (query, skills, baseUrl) => {
  const define = skills.map(({ name, description, input_schema, output_schema }) => ({
    name,
    description: description || name,
    input_schema,
    output_schema,
    run: () => null,
  }));
  const winch = createSkillwinch({
    projectDir,
    skills: [projectDir],
    store: "memory",
    define,
    baseUrl,
    model: `openai-compatible:${MODEL_NAME}`,
    modelTimeoutSeconds: 900,
    env: {},
  });
  const { plan, waiting = [] } = await winch.ask(query, { planOnly: true }).finally(() => winch.close());
  return (plan?.steps ?? []).flatMap((step) =>
    "skill" in step && !waiting.some((wait) => wait.step === step.id)
      ? { skill: step.skill, args: step.params as JsonObject }
      : [],
  );
};
const planWithTools: Planner = async (...given) => {
  const peer: { planWithTools: Planner } = await import(
    new URL("../peers/ai-sdk-plan.ts", import.meta.url).href
  );
  return peer.planWithTools(...given);
};
const planners = Object.entries({ skillwinch: planWithSkillwinch, ai_sdk: planWithTools }).filter(
  ([name]) => (flags.only ?? name) === name,
);

const server = flags["base-url"] ? undefined : await startRealModel();
const results: Record<string, object> = {};
for (const set of flags.sets.split(",")) {
  const library = readLines<ListedSkill>(join(data, set, "skills.jsonl"));
  const random = seeded(Number(flags.seed));
  const shuffled = readLines<Row>(join(data, set, "dev.jsonl"))
    .map((row) => ({ row, order: random() }))
    .sort((a, b) => a.order - b.order);
  const rows = shuffled
    .slice(Number(flags.skip))
    .slice(0, Number(flags.rows))
    .map(({ row }) => row);
  const wanted = rows.reduce((sum, row) => sum + (row.params?.length ?? 0), 0);
  for (const [name, plan] of planners) {
    const score = {
      rows: rows.length,
      calls_wanted: wanted,
      wrong_calls: 0,
      made_wrongly: 0,
      rows_right: 0,
      seconds: 0,
    };
    const began = Date.now();
    for (const row of rows) {
      const skills = library.filter((skill) => row.candidates?.includes(skill.name) ?? true);
      const calls = await plan(
        [row.context, row.query].filter(Boolean).join("\n"),
        skills,
        flags["base-url"] ?? server?.baseUrl ?? "",
      );
      const right = rightCalls(row, calls, skills);
      // A call that is missing is wrong too, and so is one too many.
      const wrong = Math.max(row.params?.length ?? 0, calls.length) - right;
      score.made_wrongly += calls.length - right;
      score.wrong_calls += wrong;
      if (wrong === 0) score.rows_right++;
      if (flags.verbose)
        console.error(JSON.stringify({ set, name, wrong, query: row.query, calls, right: row.params }));
    }
    results[`${set} ${name}`] = { ...score, seconds: Math.round((Date.now() - began) / 1000) };
    console.error(set, name, JSON.stringify(results[`${set} ${name}`]));
  }
}
await server?.stop();
console.table(results);
