import { expect, test } from "vitest";
import { snapshotOf } from "../../test/support/snapshot.ts";
import type { JsonObject } from "../base/json.ts";
import { createRouter } from "./router.ts";

const OTHERS = [
  { name: "weather", description: "Gives the weather forecast for a city." },
  { name: "recipes", description: "推荐家常菜的做法。" },
];
const amongOthers = (fields: JsonObject, request: string) =>
  createRouter().route(snapshotOf([{ name: "tool", ...fields }, ...OTHERS]), request);
const route = (description: string, request: string) => amongOthers({ description }, request);

test.each([
  ["Encrypts files in a folder with a password.", "encrypt the files in a folder with a password", "decrypt"],
  ["Adds members to a team mailing list.", "add members to the team mailing list", "remove"],
  ["Freezes a customer's bank card.", "freeze the customer's bank card", "unfreeze"],
  ["用密码加密文件夹里的文件。", "用密码加密文件夹里的文件", "解密"],
])("the opposite action doesn't make a skill confident: %s", async (description, wanted, opposite) => {
  expect(await route(description, wanted)).toMatchObject({ decision: "pick", confident: ["tool"] });
  const unwanted = wanted.replace(/^\w+|加密/, opposite);
  expect(await route(description, unwanted)).toMatchObject({
    confident: [],
    shortlist: expect.arrayContaining(["tool"]),
  });
});

test.each([
  [
    "Converts PDF files to Word documents.",
    "convert PDF files to Word documents",
    "convert Word documents to PDF files",
  ],
  ["Draws a chart from a table.", "draw a chart from a table", "draw a table from a chart"],
  ["把简体中文转换成繁体中文。", "把简体中文转换成繁体中文", "把繁体中文转换成简体中文"],
])("nor does the other direction: %s", async (description, wanted, reversed) => {
  expect(await route(description, wanted)).toMatchObject({ decision: "pick", confident: ["tool"] });
  expect((await route(description, reversed)).confident).toEqual([]);
});

test.each([
  ["Converts PDF files to Word documents, and back.", "convert Word documents to PDF files"],
  [
    "Converts PDF files to Word documents. Also converts Word documents to PDF files.",
    "convert Word documents to PDF files",
  ],
  ["Converts PDF files to Word documents.", "I want to convert PDF files to Word documents"],
  ["Encrypts files with a password. It also decrypts them.", "decrypt the files with a password"],
  ["简体中文与繁体中文互相转换。", "把繁体中文转换成简体中文"],
])("a skill that does offer it stays confident: %s", async (description, request) => {
  expect((await route(description, request)).confident).toEqual(["tool"]);
});

test.each([
  [
    "Checks the consumer lag of Kafka topics.",
    "check the consumer lag of Kafka topics",
    "check the consumer lag of Pulsar topics",
  ],
  ["Deletes merged local git branches.", "delete merged local git branches", "delete merged local git tags"],
  ["统计网站每天的访问人数。", "统计网站今天的访问人数", "统计网站每天的付费人数"],
])("one other word leaves a short request to a model: %s", async (description, wanted, other) => {
  expect((await route(description, wanted)).decision).toBe("pick");
  expect(await route(description, other)).toMatchObject({
    decision: "shortlist",
    shortlist: expect.arrayContaining(["tool"]),
  });
});

test.each([
  [
    "Triages Sentry issues by reading stack traces, grouping duplicates and ranking by affected users.",
    "Triage the Sentry issues by reading their stack traces, grouping the duplicates and ranking by affected users",
    (request: string) => request.replace("Sentry", "Rollbar"),
  ],
  [
    "将本地 Markdown 文档转换为 Confluence 页面，保留代码块、图片附件和表格。",
    "将本地 Markdown 文档转换为 Confluence 页面，保留代码块、图片附件和表格",
    (request: string) => request.replace(/(本地 Markdown 文档)转换为( Confluence 页面)/, "$2转换为$1"),
  ],
])("so does another product or direction in a long one: %s", async (description, wanted, altered) => {
  expect((await route(description, wanted)).decision).toBe("pick");
  expect((await route(description, altered(wanted))).decision).toBe("shortlist");
});

test("another product's name is only a value to a skill that takes one", async () => {
  const scanner = { name: "big-keys", description: "Scans Redis for big keys and hot keys." };
  const confident = async (fields: JsonObject, request: string) =>
    (await createRouter().route(snapshotOf([{ ...scanner, ...fields }, ...OTHERS]), request)).confident;
  const input_schema = { type: "object", properties: { server: { type: "string" } } };
  expect(await confident({}, "scan Redis for big keys and hot keys")).toEqual(["big-keys"]);
  expect(await confident({}, "scan Memcached for big keys and hot keys")).toEqual([]);
  expect(await confident({ input_schema }, "scan Staging for big keys and hot keys")).toEqual(["big-keys"]);
});

test.each([
  ["Encrypts files.", "decrypt these files", "the opposite action"],
  ["Converts PDF to Word.", "convert Word to PDF", "the other direction"],
  ["Scans Redis for big keys.", "scan Memcached for big keys", "another product"],
  [
    "Lists events. Deleting them belongs to calendar-edit.",
    "delete my events",
    "something that it rules out",
  ],
])("the doubt is named, and an author's example overrules it: %s", async (description, request, doubt) => {
  const { confident, candidates } = await route(description, request);
  expect([confident, candidates[0]?.reasons.at(-1)]).toEqual([[], `near miss: ${doubt}`]);
  const snapshot = snapshotOf([{ name: "tool", description, examples: [request] }, ...OTHERS]);
  expect((await createRouter().route(snapshot, request)).confident).toEqual(["tool"]);
});

test.each<[JsonObject, string, string]>([
  [
    { description: "Creates a reminder.", triggers: ["remind", "reminder"] },
    "remind me to cancel my subscription",
    "cancel my reminder about the subscription",
  ],
  [{ description: "创建一条提醒。", triggers: ["提醒"] }, "提醒我取消健身房的会员", "把健身房的提醒取消"],
  [
    {
      description: "Adds a note.",
      triggers: { keywords: ["note"], intent_patterns: ["^note: (?P<text>.+)"] },
    },
    "note: delete the old note",
    "delete the old note",
  ],
  [
    { description: "Adds a note. Deleting is out of scope.", triggers: ["note"] },
    "add a note to delete the old backups",
    "delete the note about backups",
  ],
])("an action inside the value isn't the one that is asked for: %j", async (fields, wanted, unwanted) => {
  const input_schema = { type: "object", properties: { text: { type: "string" } } };
  const snapshot = snapshotOf([{ name: "tool", input_schema, ...fields }, ...OTHERS]);
  expect((await createRouter().route(snapshot, wanted)).confident).toEqual(["tool"]);
  expect((await createRouter().route(snapshot, unwanted)).confident).toEqual([]);
});

const withKeywords = (description: string, triggers: string[], request: string) => {
  const input_schema = { type: "object", properties: { text: { type: "string" } } };
  return amongOthers({ description, triggers, input_schema }, request);
};

test.each([
  ["Books a hotel room.", "hotel", "Our host cancelled on us, so we need a hotel"],
  ["Starts the robot vacuum.", "vacuum", "I stopped it for a call. Run the vacuum now"],
  ["缴纳电费。水费不在本技能范围内。", "电费", "水费昨天交过了，帮我交电费"],
  ["Resets a password. The old email is not required.", "password", "old email password reset"],
  ["提交请假申请。一天以内的病假不需要证明。", "请假", "明天一天的请假"],
  ["登记家电报修。新机安装不在范围内。", "报修", "洗衣机报修"],
  ["把商品上架到店铺。下架请用 shop-delist。", "上架", "上架一下这款保温杯"],
])(
  "a story, a thing that isn't needed or a shared character is no near miss: %s",
  async (text, keyword, request) =>
    expect((await withKeywords(text, [keyword], request)).confident).toEqual(["tool"]),
);

test.each([
  ["Files a request for time off with a manager.", "PTO", "cancel my PTO"],
  ["Sets a one-off alarm.", "alarm", "I'm awake already, turn off my alarm"],
  ["呼叫网约车。", "叫车", "取消叫车"],
  ["把文件压缩成 zip。", "zip", "解压这个 zip"],
  ["把商品上架到店铺。下架请用 shop-delist。", "商品", "下架这个商品"],
])("a keyword doesn't run a skill for a request to undo its work: %s", async (text, keyword, request) =>
  expect((await withKeywords(text, [keyword], request)).confident).toEqual([]),
);

test("a skill that manages things may cancel them", async () =>
  expect((await withKeywords("Manages orders.", ["order"], "cancel my order")).confident).toEqual(["tool"]));

test("what may be a value or a denied task is left to a model", async () => {
  const decide = async (request: string) =>
    (await withKeywords("Resets a password. Does not reset two-factor devices.", ["reset"], request))
      .decision;
  expect([await decide("reset my password"), await decide("reset my two-factor device")]).toEqual([
    "pick",
    "shortlist",
  ]);
});

test.each<[JsonObject, string, string[]]>([
  [
    { description: "Runs a background check on a rental applicant.", triggers: ["background check"] },
    "Run a background check on the rental applicant Lisa Chen",
    ["Run a background check on the bookkeeper", "The background check on the rental applicant took ages"],
  ],
  [
    { description: "Reruns a failed job in GitHub Actions.", examples: ["Rerun the failed build"] },
    "Rerun the failed job in GitHub Actions",
    ["Rerun the failed Jenkins job", "Rerun the failed backup job"],
  ],
  [
    { description: "Provides the invoice for an order.", triggers: ["invoice"] },
    "the invoice for my two orders of Friday, March 12",
    ["dispute the invoice for my order"],
  ],
  [
    { description: "查询储蓄账户的余额。", triggers: ["余额"], examples: ["还有多少钱"] },
    "查询储蓄账户3月5日的余额",
    ["查询公积金账户的余额", "每到月底看到储蓄账户的余额就想哭"],
  ],
])(
  "a keyword or a few examples pick only what the skill has every word for: %j",
  async (fields, wanted, others) => {
    expect((await amongOthers(fields, wanted)).decision).toBe("pick");
    for (const other of others)
      expect([other, (await amongOthers(fields, other)).decision]).toEqual([other, "shortlist"]);
  },
);

test.each([
  ["Reads a lease and lists its terms.", "lease", "Could you renew my lease?", "another action"],
  ["Searches application logs.", "logs", "delete logs older than 90 days", "another action"],
  ["Files an expense claim for approval.", "expense", "approve Carla's expense claim", "another action"],
  ["查询火车票的余票。", "火车票", "帮我改签火车票", "another action"],
  ["Deploys a service.", "deploy", "how does a canary deploy work?", "a question about its topic"],
  ["为一卡通充值。", "一卡通", "一卡通和饭卡有什么区别", "a question about its topic"],
])(
  "a keyword that is only the topic makes nothing confident: %s",
  async (description, keyword, request, doubt) => {
    const { confident, candidates } = await withKeywords(description, [keyword], request);
    expect([confident, candidates[0]?.reasons.at(-1)]).toEqual([[], `near miss: ${doubt}`]);
  },
);

test.each([
  ["Reads a lease, and renews it on request.", "lease", "renew my lease"],
  ["Reads a lease and lists its terms.", "lease", "go through my lease"],
  ["Reads a lease and lists its terms.", "lease", "why is the lease so long?"],
  ["Books a visit to the garage.", "tire", "change my tire"],
  ["Searches the knowledge base.", "password", "change my password"],
  ["Starts a return of an order.", "order", "refund my order"],
  ["Dims the lights.", "brightness", "change the brightness"],
  ["Looks up the store's rules.", "policy", "refund policy"],
  ["Books a table.", "table", "Is there a table for two?"],
  ["Resets a password.", "password", "why is my password refused?"],
  ["Creates a report of sales.", "sales", "which region leads in sales?"],
  ["查询请假记录。", "请假", "请假审批到哪了"],
])(
  "what may still be the skill's own task stays confident: %s, %s, %s",
  async (description, keyword, request) =>
    expect((await withKeywords(description, [keyword], request)).confident).toEqual(["tool"]),
);

test("among a few skills, many examples don't make a near miss a pick either", async () => {
  const examples = ["my", "our", "the", "this"].flatMap((whose) => [
    `look up ${whose} account balance`,
    `how much is in ${whose} account`,
  ]);
  const decide = async (request: string) =>
    (await amongOthers({ description: "Gives the balance of an account.", examples }, request)).decision;
  expect(await decide("give me the balance of my account")).toBe("pick");
  expect(await decide("give me the balance of my pension account")).toBe("shortlist");
});
