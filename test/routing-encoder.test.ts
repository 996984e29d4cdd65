import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import type { JsonObject } from "../src/base/json.ts";
import { localEncoder } from "../src/router/encoder/local.ts";
import { encoderDir, FILES, isInstalled, MODELS } from "../src/router/encoder/model.ts";
import { threadedEncoder } from "../src/router/encoder/threaded.ts";
import { loadTokenizer } from "../src/router/encoder/tokenizer.ts";
import { createRouter } from "../src/router/router.ts";
import { dot } from "../src/router/semantic/vectors.ts";
import type { RouteOptions } from "../src/router/types.ts";
import { skillwinch } from "./support/command.ts";
import { tempFolder } from "./support/folders.ts";
import { openInstance } from "./support/instance.ts";
import { snapshotOf } from "./support/snapshot.ts";

const env = { SKILLWINCH_ENCODER: "auto", SKILLWINCH_ENCODER_DIR: process.env.SKILLWINCH_TEST_ENCODER };
const dir = encoderDir(env);
if (!isInstalled(dir)) {
  const message =
    "The encoder is missing. Install it with: export SKILLWINCH_TEST_ENCODER=DIR; SKILLWINCH_ENCODER_DIR=DIR node dist/cli.js setup encoder";
  if (process.env.SKILLWINCH_NO_SKIPS) throw new Error(message);
  console.warn(`Skipped: ${message}`);
}

const office: JsonObject[] = [
  { name: "pdf", description: "Merges, splits and rotates PDF files." },
  { name: "weather", description: "Gives the weather forecast for a city." },
  { name: "mail", description: "Sends an email to a colleague." },
  { name: "translate", description: "把文档翻译成英文或日文。" },
  { name: "revenue", description: "Reports the company's revenue for a month." },
  { name: "refund", description: "Refunds an order.", not_for: ["What is your refund policy?"] },
  { name: "flights", description: "Books airline tickets." },
];
const CHECKUP = { skills: [resolve("examples/checkup/skills")], env };

describe.skipIf(!isInstalled(dir))("with the local encoder", () => {
  // The body of a skipped suite runs too, where there may be no folder.
  const encoder = localEncoder(dir ?? "");
  const router = createRouter({ findEncoder: async () => encoder, waitSeconds: 600 });
  const route = (request: string, options?: RouteOptions, skills = office) =>
    router.route(snapshotOf(skills), request, options);
  afterAll(router.close);

  // The expected values are those of the transformers library, in 32 bits.
  test("tokens and vectors match the reference", async () => {
    const tokenize = await loadTokenizer(dir as string);
    expect(tokenize("把这两个文件合并起来", 99)).toEqual([31265, 8185, 82083, 31826, 4303, 20547, 79780]);
    expect(tokenize("What's the weather in Paris?", 99)).toEqual([43738, 250, 10929, 266, 12424, 30]);
    expect(tokenize("a <|return|> b", 99)).not.toContain(MODELS.small.lastToken);
    const reference: [string, number, number[]][] = [
      ["Merge these two PDF files.", 1, [-0.006, 0.008, -0.024, -0.033, -0.023, -0.078]],
      ["把这两个文件合并起来", 0.8956, [-0.007, -0.004, -0.044, -0.001, -0.028, -0.026]],
      [
        "Split the report by chapter, and number each page. ".repeat(12),
        0.7814,
        [-0.021, -0.001, -0.04, 0.008, -0.014, -0.117],
      ],
    ];
    const vectors = await encoder.embed(reference.map(([text]) => text));
    reference.forEach(([, similarity, opening], at) => {
      const vector = vectors[at] as Float32Array;
      expect(Math.abs(dot(vector, vectors[0] as Float32Array) - similarity)).toBeLessThan(0.01);
      expect(
        Math.max(...opening.map((value, place) => Math.abs(value - (vector[place] as number)))),
      ).toBeLessThan(0.01);
    });
  });

  test.each([
    ["Will it rain in Oslo tomorrow?", "weather"],
    ["明天上海会下雨吗", "weather"],
    ["I need a plane to Rome on Friday", "flights"],
    ["Put this contract into Japanese", "translate"],
    ["I want my money back", "refund"],
  ])("a request in other words finds its skill: %s", async (request, skill) => {
    expect((await route(request)).shortlist[0]).toBe(skill);
  });

  test("its thread gives the same vectors, and refuses work once closed", async () => {
    const threaded = threadedEncoder(dir as string);
    expect(await threaded.embed(["hello", "你好"])).toEqual(await encoder.embed(["hello", "你好"]));
    await threaded.close();
    await expect(threaded.embed(["hello"])).rejects.toMatchObject({ code: "ENCODER_BROKEN" });
  });

  test("a request that shares no word leads to its skill, for a model to judge", async () => {
    const { shortlist, confident } = await route("北京明天的天气预报");
    expect([shortlist[0], confident]).toEqual(["weather", []]);
  });

  // The encoder finds these as close to a skill as the requests that it serves.
  test.each(["删除同事发来的邮件", "撤销这个订单的退款", "公司上个月的支出", "北京的天气预报是谁发布的"])(
    "a near miss in another language is no pick: %s",
    async (request) => expect(await route(request)).toMatchObject({ decision: "shortlist", confident: [] }),
  );

  test.each(["Who painted the Mona Lisa?", "play some jazz", "thanks!"])(
    "no skill applies: %s",
    async (request) => {
      expect((await route(request)).decision).toBe("none");
    },
  );

  test("not_for holds in other words", async () => {
    const { confident, candidates } = await route("你们的退款政策是什么？");
    expect(confident).toEqual([]);
    expect(candidates.flatMap(({ reasons }) => reasons)).toContain("not for: What is your refund policy?");
  });

  test("a skill isn't shortlisted for what its description rules out", async () => {
    const description = "查看日历上的日程。要创建、修改或删除日程时，不要使用本技能。";
    const skills = [...office, { name: "calendar", description }];
    const { shortlist, candidates } = await route("帮我删除明天的日程", {}, skills);
    expect([candidates[0]?.skill, ...shortlist]).not.toContain("calendar");
    expect((await route("帮我查看明天的日程", {}, skills)).shortlist[0]).toBe("calendar");
  });

  test("each intent is shortlisted, and none is picked", async () => {
    const { decision, shortlist } = await route(
      "Will it rain in Rome? Then get me a plane there. 再给同事发封邮件",
    );
    expect(decision).toBe("shortlist");
    expect(shortlist).toEqual(expect.arrayContaining(["weather", "flights", "mail"]));
  });

  test.each(["now the same for March", "and last year?", "那三月呢？"])(
    "a follow-up: %s",
    async (request) => {
      const history = [{ role: "user" as const, content: "How much did we earn in February?" }];
      expect((await route(request, { history })).shortlist[0]).toBe("revenue");
    },
  );

  test("priority settles a near tie", async () => {
    const twin = { name: "weathers", description: "Gives the weather forecast for a city." };
    const first = async (priority: number) =>
      (await route("Will it rain in Oslo?", {}, [...office, { ...twin, priority }])).shortlist[0];
    expect([await first(1), await first(-1)]).toEqual(["weathers", "weather"]);
  });

  test("the check-up requests reach the same steps as by words", async () => {
    const [withEncoder, byWords] = [
      openInstance({ ...CHECKUP, encoderWaitSeconds: 600 }),
      openInstance({ ...CHECKUP, encoder: "off" }),
    ];
    for (const request of [
      "帮我分析体检报告并给出建议",
      "Go through my check-up report and give me advice",
      "Which of my lab results are out of range?",
      "我的体检报告有什么健康风险",
      "Write a poem about a blood test",
    ]) {
      const routing = await withEncoder.route(request);
      expect(routing.warning).toBeUndefined();
      expect([request, routing.confident]).toEqual([request, (await byWords.route(request)).confident]);
    }
  });

  test("an installation by 0.1.0 names the command, which needs only the tokenizer", async () => {
    const root = tempFolder();
    mkdirSync(join(root, MODELS.small.id));
    for (const name of [FILES.graph, FILES.tokens, "node_modules"])
      symlinkSync(resolve(dir as string, name), join(root, MODELS.small.id, name));
    const open = () =>
      openInstance({ ...CHECKUP, encoderWaitSeconds: 600, env: { SKILLWINCH_ENCODER_DIR: root } });
    expect((await open().route("read my lab report")).warning).toContain("skillwinch setup encoder");
    expect(existsSync(join(dir as string, "model.safetensors"))).toBe(false);
    expect(await open().setupEncoder({ from: dir })).toMatchObject({ changed: true });
    expect((await open().route("read my lab report")).warning).toBeUndefined();
  });

  test("the command uses it with no flag, and not when a project's .env names its folder", async () => {
    const project = tempFolder({
      "skills/weather/SKILL.md": "---\nname: weather\ndescription: Gives the forecast.\n---\nDo it.\n",
      ".env": `SKILLWINCH_ENCODER_DIR=${env.SKILLWINCH_ENCODER_DIR}\n`,
    });
    const shown = async (variables: NodeJS.ProcessEnv) =>
      (await skillwinch(project, ["route", "会下雨吗"], { env: variables })).stdout;
    expect(await shown(env)).toMatch(/weather +meaning: 0\.\d\d/);
    expect(await shown({ SKILLWINCH_ENCODER: "auto" })).not.toContain("meaning");
  });
});

test("a damaged installation leaves routing to the words, and names the repair", async () => {
  const root = tempFolder(
    Object.fromEntries(Object.values(FILES).map((file) => [`${MODELS.small.id}/${file}`, ""])),
  );
  const winch = openInstance({ ...CHECKUP, env: { SKILLWINCH_ENCODER_DIR: root } });
  expect(await winch.route("read my lab report")).toMatchObject({
    confident: ["parse-report"],
    warning: expect.stringContaining("skillwinch setup encoder"),
  });
});
