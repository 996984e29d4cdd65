import { expect, test } from "vitest";
import { snapshotOf } from "../../test/support/snapshot.ts";
import type { JsonObject } from "../base/json.ts";
import { splitExclusions } from "../language/exclusions.ts";
import { confusablePairs } from "./confusable.ts";
import { createRouter } from "./router.ts";
import type { RouteOptions } from "./types.ts";

const route = (skills: JsonObject[], request: string, options?: RouteOptions) =>
  createRouter().route(snapshotOf(skills), request, options);

test.each([
  ["Edits text. Do NOT use for PDFs, slides or draw.io files.", ["PDFs", "slides", "draw.io files"]],
  ["Edits text. DO NOT USE FOR: legal review (use counsel instead).", ["legal review"]],
  ["Edits text. Don't use this skill when translating unless asked.", ["translating"]],
  ["Edits text—not for spreadsheets.", ["spreadsheets"]],
  ["Edits text. For tax returns, use the tax skill instead.", ["tax returns"]],
  ["编辑文本。不要用于表格、幻灯片。", ["表格", "幻灯片"]],
  ["Finds goods that are not for sale. Use it even if they don't use the word.", []],
])("reads what a description rules out: %s", (description, unwanted) => {
  const found = splitExclusions(description);
  expect(found.unwanted).toEqual(unwanted);
  for (const phrase of unwanted) expect(found.wanted).not.toContain(phrase);
});

test.each<JsonObject>([
  { description: "Edits documents. Do not use for spreadsheets or pivot tables." },
  {
    description: "Edits documents.",
    body: "# Steps\nEdit.\n## When not to use\n- spreadsheets\n- pivot tables",
  },
])("what a skill excludes doesn't attract: %#", async (fields) => {
  const sheets = { name: "sheets", description: "Works with cells, formulas and spreadsheets." };
  const { candidates } = await route([{ name: "docs", ...fields }, sheets], "pivot tables in my spreadsheet");
  expect(candidates.map(({ skill, score }) => [skill, score > 0])).toEqual([
    ["sheets", true],
    ["docs", false],
  ]);
});

test("an excluded request can't make its skill confident", async () => {
  const editor = { name: "editor", description: "Edits documents. Not for scanned documents." };
  expect((await route([editor], "edit this document")).confident).toEqual(["editor"]);
  expect(await route([editor], "edit this scanned document")).toMatchObject({
    confident: [],
    candidates: [{ reasons: expect.arrayContaining(["not for: scanned documents"]) }],
  });
});

test("'the same for' goes on with the conversation, whatever its own words match", async () => {
  const skills = [
    { name: "revenue", description: "Reports the revenue of a month." },
    { name: "march", description: "Plays a march." },
  ];
  const history = ["report the revenue of February", "and January?"].map((content) => ({
    role: "user" as const,
    content,
  }));
  const routing = await route(skills, "now the same for March", { history });
  expect([routing.shortlist[0], routing.confident]).toEqual(["revenue", []]);
});

test("a second wish after a comma leaves no pick", async () => {
  const skills = [{ name: "translate", description: "把文档翻译成英文或日文。" }];
  expect((await route(skills, "把文档翻译成英文")).decision).toBe("pick");
  expect((await route(skills, "把文档翻译成英文，字也改大")).decision).toBe("shortlist");
});

test("the shortlist grows to cover each intent", async () => {
  const things = "invoice roster podcast budget recipe contract playlist itinerary".split(" ");
  const skills = [...things, ..."abcdefghij"].map((name) => ({ name, description: `Prepares the ${name}.` }));
  const { shortlist } = await route(skills, things.map((thing) => `Prepare my ${thing}.`).join(" "));
  expect(shortlist.sort()).toEqual(things.sort());
});

test("pairs that say much the same are confusable, unless something keeps them apart", () => {
  const description = "Sends an invoice to a customer by email.";
  const pairs = (fields: JsonObject) =>
    confusablePairs(
      snapshotOf([
        { name: "send-invoice", description, roles: ["sales"] },
        { name: "weather", description: "Gives the forecast for a city." },
        { name: "mail-invoice", description, ...fields },
      ]),
    );
  expect(pairs({})).toMatchObject([
    { skills: ["send-invoice", "mail-invoice"], words: expect.arrayContaining(["invoice"]) },
  ]);
  const apart: JsonObject[] = [
    { priority: 1 },
    { roles: ["legal"] },
    { depends_on: ["send-invoice"] },
    { status: "draft" },
  ];
  expect(apart.flatMap(pairs)).toEqual([]);
});

test.each([
  [
    "查看日历上的日程。要创建、修改或删除日程时，不要使用本技能。",
    "帮我删除明天的日程",
    "帮我查看明天的日程",
  ],
  ["查看日历上的日程。如果需要创建或删除日程，请勿调用此技能", "创建一个日程", "查看日历上的日程"],
  ["查看日历上的日程，不支持删除日程。", "帮我删除明天的日程", "帮我查看明天的日程"],
  ["查看日历上的日程。不要使用本技能删除日程。", "帮我删除明天的日程", "帮我查看明天的日程"],
  [
    "Lists calendar events. To create or delete events, do not use this skill.",
    "delete my calendar events",
    "list my calendar events",
  ],
  ["查看日历上的日程。本技能只读，不能创建、修改或删除日程。", "帮我删除明天的日程", "查看日历上的日程"],
  ["查看日历上的日程。删除日程请用 calendar-edit。", "帮我删除明天的日程", "帮我查看明天的日程"],
  ["Lists calendar events. Never deletes events.", "delete my calendar events", "list my calendar events"],
  [
    "Lists calendar events. To delete events, see calendar-edit.",
    "delete my calendar events",
    "list my calendar events",
  ],
  ["Lists calendar events. It cannot delete events.", "delete my calendar events", "list my calendar events"],
])("a negative sentence keeps a request away: %s", async (description, unwanted, wanted) => {
  const snapshot = snapshotOf([
    { name: "calendar", description },
    { name: "pdf", description: "Merges PDF files." },
  ]);
  const refused = await createRouter().route(snapshot, unwanted);
  expect(refused.confident).toEqual([]);
  expect(refused.shortlist).not.toContain("calendar");
  expect(refused.candidates.flatMap(({ reasons }) => reasons).join()).toContain("not for: ");
  expect((await createRouter().route(snapshot, wanted)).confident).toEqual(["calendar"]);
});

test.each([
  { description: "Lists calendar events. Deleting events is out of scope." },
  { description: "Lists calendar events. Deleting them belongs to calendar-edit." },
  { description: "Lists calendar events, with no way to delete them.", triggers: ["calendar"] },
  { description: "Lists calendar events.", body: "Deleting events isn't something that this skill does." },
])("words that a skill has only in a denial don't prove it: %o", async (fields) => {
  const skills = [
    { name: "calendar", ...fields },
    { name: "pdf", description: "Merges PDF files." },
  ];
  const confident = async (request: string) => (await route(skills, request)).confident;
  expect(await confident("list my calendar events")).toEqual(["calendar"]);
  expect(await confident("delete my calendar events")).toEqual([]);
  expect(await confident("Delete my calendar events. Merge the PDF files.")).toEqual(["pdf"]);
});

test.each([
  "别用它删除日程。",
  "日程的删除不在本技能范围内。",
  "删除日程走 calendar-edit。",
  "删除日程时不触发。",
])("words that a skill has only in a denial don't prove it: %s", async (denial) => {
  const skills = [{ name: "calendar", description: `查看日历上的日程。${denial}` }];
  expect((await route(skills, "查看日历上的日程")).confident).toEqual(["calendar"]);
  expect((await route(skills, "删除日历上的日程")).confident).toEqual([]);
});

test("a negation that describes the user's trouble denies nothing", async () => {
  const skills = [
    { name: "printer", description: "Repairs printers. Use when the printer won't print pages." },
  ];
  expect((await route(skills, "my printer won't print pages")).confident).toEqual(["printer"]);
});

test("a near miss is never a pick", async () => {
  const skill = {
    name: "pdf",
    description: "Merges PDF files.",
    triggers: { intent_patterns: ["merge .* files"] },
  };
  const request = "merge these scanned PDF files";
  const route = (not_for: string[]) => createRouter().route(snapshotOf([{ ...skill, not_for }]), request);
  expect((await route([])).decision).toBe("pick");
  expect(await route(["scanned photographs"])).toMatchObject({ decision: "shortlist", confident: [] });
});

const guide = (name: string, description: string) => ({
  name,
  description,
  body: `${description}\n`.repeat(6),
});
const publishing = [
  guide("post-to-blog", "Posts articles to a blog (博客平台). Takes an article (文章) as HTML or Markdown."),
  guide("markdown-to-html", "Converts Markdown to styled HTML."),
  guide("chat-gif", "Makes animated GIF images for a team chat."),
  guide("ledger", "Keeps the books."),
];

test.each(["delete the animated GIF from our team chat history", "把这篇 Markdown 文章转成博客平台的 HTML"])(
  "a guide that shares only the striking words isn't confident: %s",
  async (request) =>
    expect(await route(publishing, request)).toMatchObject({ decision: "shortlist", confident: [] }),
);

test("a guide that accounts for the request is picked", async () =>
  expect(await route(publishing, "make an animated GIF for our team chat")).toMatchObject({
    decision: "pick",
    confident: ["chat-gif"],
  }));

test("an exclusion that a long request names in passing stops a pick, and leaves its skill first", async () => {
  const skills = [
    { name: "planner", description: "Plans a rollout from an approved specification. Not for coding." },
    { name: "writer", description: "Writes a specification for a rollout." },
  ];
  const request =
    "Plan the rollout of our approved billing specification across three regional teams before coding starts next quarter";
  const { candidates, confident } = await route(skills, request);
  expect([candidates[0]?.skill, confident]).toEqual(["planner", []]);
  expect((await route(skills, "coding the rollout")).candidates[0]?.skill).toBe("writer");
});

test("a body matches Chinese by its pairs of characters, and not by single ones", async () => {
  const skills = [{ name: "ledger", description: "Keeps the books.", body: "每天核对发票，气泡图另存。" }];
  const scoreOf = async (request: string) => (await route(skills, request)).candidates[0]?.score;
  expect(await scoreOf("天气")).toBe(0);
  expect(await scoreOf("发票")).toBeGreaterThan(0);
});
