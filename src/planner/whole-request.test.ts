// Every part of a request is done or named, and the answer says only what the results bear out.
import { describe, expect, test } from "vitest";
import { counted, openInstance, planOf, takes } from "../../test/support/instance.ts";
import { scriptedModel } from "../testing.ts";

const skus = (count: number) => Array.from({ length: count }, (_, index) => `A${100 + index}`);
const stepFor = (sku: string) => ({ skill: "stock", params: { sku } });

function open(script?, planning?) {
  const skills = {
    stock: counted({
      name: "stock",
      description: "Checks the stock of an item.",
      triggers: ["stock", "check"],
      input_schema: takes({ sku: "string" }),
      run: ({ sku }) => ({ sku, units: sku === "A100" ? 120 : 310 }),
    }),
    price: counted({
      name: "price",
      description: "Gives an item's price.",
      triggers: { intent_patterns: ["price of (?<sku>[A-Z]\\d+)"] },
      input_schema: takes({ sku: "string" }),
    }),
    labels: counted({
      name: "labels",
      description: "Prints labels.",
      triggers: ["labels"],
      input_schema: takes({ skus: { type: "array", items: { type: "string" } } }),
    }),
    lease: counted({
      name: "lease",
      description: "Reads a lease and lists its terms.",
      triggers: ["lease"],
    }),
    weather: counted({
      name: "weather",
      description: "Gives the weather. 查询城市的天气。",
      triggers: { keywords: ["天气", "天気"], intent_patterns: ["weather in (?<city>[A-Z][a-z]+)"] },
      input_schema: takes({ city: "string" }),
      run: () => ({ degrees: 21 }),
    }),
  };
  const model = script && scriptedModel({ answer: "Done.", ...script });
  const winch = openInstance({ model, planning, define: Object.values(skills).map(({ skill }) => skill) });
  return { winch, model, ...skills };
}

function expectNotDone(run, parts: string[]) {
  expect(run).toMatchObject({ status: "error", error: { code: "REQUEST_INCOMPLETE" } });
  expect(run.error.details.not_done).toEqual(parts);
  for (const part of parts) expect(run.answer).toContain(part);
}

describe("with no model", () => {
  test.each(["the price of A100 and the price of A200", "the price of A100 and A200"])(
    "%s",
    async (request) => {
      const { winch, price } = open();
      expect((await winch.ask(request)).status).toBe("success");
      expect(price.calls).toEqual([{ sku: "A100" }, { sku: "A200" }]);
    },
  );

  test.each([
    ["weather in Oslo, Lima and New York", ["Lima", "New York"]],
    ["the price of A100. What about A200?", ["What about A200"]],
    ["the price of A100 and order a pizza", ["order a pizza"]],
    ["the price of A100, book me a flight", ["book me a flight"]],
    ["the price of A100, email it to Bob", ["email it to Bob"]],
    ["the price of A100 & call a taxi", ["call a taxi"]],
    ["if the price of A100 is under 5, buy it", ["buy it"]],
    ["the price of A100 and change the price", ["change the price"]],
    ["the price of A100 along with its weight", ["its weight"]],
    ["the price of A100-A105", ["A100-A105"]],
    ["weather in Oslo, Lima, Rome", ["Lima", "Rome"]],
    ["weather in Oslo and in Lima", ["Lima"]],
    ["weather in Oslo. And Lima?", ["And Lima"]],
    ["weather in Oslo or Lima", ["Lima"]],
    ["weather in Oslo, Lima or Rome", ["Lima", "Rome"]],
    ["weather in Oslo + Lima", ["Lima"]],
    ["the price of A100 or B200", ["B200"]],
    ["the price of A100 — and do it", ["do it"]],
  ])("%s", async (request, parts) => expectNotDone(await open().winch.ask(request), parts));

  test.each([
    ["my lease, summarised", "summarised"],
    ["read my lease in French", "French"],
    ["weather in Oslo tomorrow", "tomorrow"],
    ["weather in Portland, Oregon", "Oregon"],
    ["weather in Oslo followed by Lima", "followed, Lima"],
    ["the price of A100 in euros", "euros"],
    ["wholesale price of A100 please", "wholesale"],
    ["price of A100 refurbished?", "refurbished"],
    ["the price of A100 without tax", "without tax"],
    ["the price of A100 for 5,000 units", "5,000 units"],
    ["the price of A100, water the plants", "water the plants"],
    ["the price of A100 while dimming the lights", "dimming the lights"],
  ])("what no step used is named: %s", async (request, words) =>
    expect((await open().winch.ask(request)).answer).toContain(`No step used: ${words}.`),
  );

  test("a skill doesn't run for another action on its subject", async () => {
    const { winch, lease } = open();
    const { status, answer } = await winch.ask("renew my lease");
    expect([status, lease.calls]).toEqual(["no_skill", []]);
    expect(answer).toContain("The nearest: lease");
  });

  test.each([
    "Could you please quickly look up the weather in Oslo for me? Thanks!",
    "Hey, I was wondering about the weather in Oslo right now",
    "Excuse me, do you happen to know the price of A100?",
    "price of A100 when you get a chance",
    "go ahead and pull up the price of A100. Much appreciated.",
  ])("the way of asking isn't named: %s", async (request) => {
    const { status, answer } = await open().winch.ask(request);
    expect([status, answer.includes("No step used")]).toEqual(["success", false]);
  });

  test.each([
    `with my key sk-ant-api03-${"Zq7x".repeat(10)}--_${"Zq7x".repeat(12)}`,
    `\n-----BEGIN PRIVATE KEY-----\n${"Zq7x".repeat(8)}+/${"Zq7x".repeat(7)}\n${"xZq7".repeat(16)}\n-----END PRIVATE KEY-----`,
  ])("no piece of a typed key is named or stored: %#", async (rest) => {
    const { winch } = open();
    const run = await winch.ask(`the price of A100 ${rest}`);
    expect(run.steps).toHaveLength(1);
    expect(JSON.stringify([run, await winch.trace(run.run_id)])).not.toMatch(/zq7/i);
  });

  test("a second day is a value of a skill that reads its days from the request", async () => {
    const input_schema = { properties: { date: { type: "string", format: "date" } } };
    const { skill } = counted({
      name: "diary",
      description: "Lists events.",
      triggers: ["my diary"],
      input_schema,
    });
    const ask = (reads_request: boolean) =>
      openInstance({ define: [{ ...skill, reads_request }] }).ask("Show my diary for Wednesday and Friday");
    expect((await ask(true)).status).toBe("success");
    expect((await ask(false)).waiting).toMatchObject([{ param: "date" }]);
  });

  test("a skill that reads the request may have used any of its words", async () => {
    const { skill } = open().price;
    const { answer } = await openInstance({ define: [{ ...skill, reads_request: true }] }).ask(
      "price of A100 in euros",
    );
    expect(answer).not.toContain("euros");
  });

  test.each([
    "weather in Paris, France",
    "weather in Austin, Texas, USA",
    "My sister lives there and I was wondering about the weather in Perth.",
    "Good morning, would you mind if I get the weather in Zurich? Thanks!",
    "Email is down, send me the price of A100",
    "the price of A100, don't get the price of A200",
    "Hi! The price of A100, please. My name is Bob.",
  ])("nothing is left of: %s", async (request) =>
    expect(await open().winch.ask(request)).toMatchObject({ status: "success", steps: [{}] }),
  );
});

describe("a write that is offered a choice", () => {
  const pay = () =>
    counted({
      name: "pay",
      description: "Pays a person.",
      effects: "write",
      approval: "never",
      triggers: { intent_patterns: ["^pay (?<who>[A-Z][a-z]+)", "付钱给(?<who>\\p{Han}{2})"] },
      input_schema: takes({ who: "string" }),
    });

  test.each([
    ["pay Ann or Bob", "Bob"],
    ["付钱给张三或者李四", "李四"],
  ])("asks which is meant: %s", async (request, who) => {
    const { skill, calls } = pay();
    const winch = openInstance({ define: [skill] });
    const asked = await winch.ask(request);
    expect([asked.status, calls]).toEqual(["waiting", []]);
    const run = await winch.resume(asked.run_id, { params: { who } });
    expect([run.status, calls]).toEqual(["success", [{ who }]]);
  });

  test("asks once, though a small model takes both", async () => {
    const { skill, calls } = pay();
    const model = scriptedModel({ plan: { json: { calls: [{ who: "Ann" }, { who: "Bob" }] } } });
    const run = await openInstance({ define: [skill], model, planning: "guided" }).ask(
      "pay Ann, Bob or Carl",
    );
    expect([run.waiting.length, calls]).toEqual([1, []]);
  });
});

test("a word is named as unused where only a skill's examples have the request's language", async () => {
  const examples = ["这个月用了多少电", "看看上周的用电量"];
  const power = counted({ name: "power", description: "Gives the electricity used.", examples });
  const winch = openInstance({ define: [power.skill] });
  expect((await winch.ask("看看上周的燃气用电量")).answer).toContain("燃气");
  expect((await winch.ask("看看上周的用电量")).answer).not.toContain("用电量");
});

test("a skill that only reads doesn't serve a request to delete", async () => {
  const lease = {
    name: "lease",
    description: "The terms of a lease.",
    triggers: ["lease"],
    effects: "read",
    run: () => ({}),
  };
  const winch = openInstance({ define: [lease] });
  expectNotDone(await winch.ask("delete my lease"), ["delete my lease"]);
  expect((await winch.ask("read my lease")).status).toBe("success");
});

describe("a whole plan", () => {
  test.each([
    ["renew my lease", 0],
    ["read my lease", 1],
  ])("is asked for when one word may change the task: %s", async (request, calls) => {
    const { winch, lease } = open({ plan: planOf() });
    await winch.ask(request);
    expect(lease.calls).toHaveLength(calls);
  });

  test.each([
    ["forward the lease risks to my lawyer", 0],
    ["rate the lease risks", 1],
  ])("and for a chain of skills that read the request: %s", async (request, calls) => {
    const lease = counted({ name: "lease", description: "Reads a lease." });
    const risks = counted({
      name: "risks",
      description: "Rates the risks of a lease.",
      triggers: ["lease risks"],
      depends_on: ["lease"],
      reads_request: true,
    });
    const model = scriptedModel({ answer: "Done.", plan: planOf() });
    await openInstance({ model, define: [lease.skill, risks.skill] }).ask(request);
    expect(risks.calls).toHaveLength(calls);
  });

  const request = `Check the stock of ${skus(25).join(", ")}`;

  test("has room for every item", async () => {
    const { winch, stock, model } = open({ plan: planOf(...skus(25).map(stepFor)) });
    expect((await winch.ask(request)).status).toBe("success");
    expect(stock.calls).toHaveLength(25);
    expect(model.requests[0].schema.schema.properties.steps.maxItems).toBeGreaterThan(25);
  });

  test("names the items that the model left out", async () => {
    const { winch } = open({ plan: planOf(...skus(20).map(stepFor)) });
    expectNotDone(await winch.ask(request), skus(25).slice(20));
    const short = open({ plan: planOf({ skill: "labels", params: { skus: skus(100) } }) });
    expectNotDone(await short.winch.ask(`Print labels for:\n${skus(130).join("\n")}`), skus(130).slice(100));
  });

  test("names a task with no step, whether or not the model does", async () => {
    const { json } = planOf(stepFor("A100"));
    const said = open({ plan: { json: { ...json, not_done: ["water the plants"] } } });
    expectNotDone(await said.winch.ask("Check A100 and water the plants"), ["water the plants"]);
    const confirmed = { json: { not_done: ["Then book me a flight"] } };
    const { winch } = open({ plan: [{ json }, confirmed, { json }] });
    expectNotDone(await winch.ask("Check A100. Then book me a flight."), ["Then book me a flight"]);
    expect((await winch.ask("Check A100, then tell me if it is enough for a wedding.")).status).toBe(
      "success",
    );
  });

  test.each([
    ["Check the stock of A100 or bolts", "bolts"],
    ["Check the stock of A100, water the plants", "water the plants"],
    ["Check the stock of A100 and its weight", "weight"],
  ])("is asked about what it passed over in silence: %s", async (request, part) => {
    const { winch, model } = open({ plan: [planOf(stepFor("A100")), { json: { not_done: [part] } }] });
    expectNotDone(await winch.ask(request), [part]);
    expect(model.requests[1].messages[0].content).toContain('"params":{"sku":"A100"}');
  });

  test("takes over from the rules when words are left", async () => {
    const { winch, model } = open({ plan: planOf({ skill: "price", params: { sku: "A100" } }) });
    expect((await winch.ask("the price of A100 in euros")).status).toBe("success");
    expect(model.requests.map(({ purpose }) => purpose)).toEqual(["plan", "answer"]);
  });

  test("is not called incomplete on its wording alone", async () => {
    const { winch } = open({ plan: [planOf(stepFor("A100")), { json: { not_done: [] } }] });
    const run = await winch.ask("Check A100. Then put the figure in a haiku.");
    expect(run).toMatchObject({ status: "success", answer: "Done." });
  });
});

describe("guided planning", () => {
  test("serves every item, though the model stops early", async () => {
    const plan = [{ json: { sku: "A100" } }, { json: { calls: skus(20).map((sku) => ({ sku })) } }];
    const { winch, stock } = open({ plan }, "guided");
    expect((await winch.ask(`Check the stock of ${skus(25).join(", ")}`)).status).toBe("success");
    expect(stock.calls).toEqual(skus(25).map((sku) => ({ sku })));
  });

  test("fills a list of 130", async () => {
    const { winch, labels, model } = open({ plan: { json: { skus: skus(100) } } }, "guided");
    expect((await winch.ask(`Print labels for ${skus(130).join(", ")}`)).status).toBe("success");
    expect(labels.calls).toEqual([{ skus: skus(130) }]);
    expect(model.requests[0].schema.schema.properties.skus.maxItems).toBeGreaterThanOrEqual(130);
  });

  test("goes on from the value that a pattern took", async () => {
    const cities = [{ city: "Oslo" }, { city: "Lima" }, { city: "Rome" }];
    const { winch, weather } = open({ plan: { json: { calls: cities } } }, "guided");
    expect((await winch.ask("weather in Oslo, Lima and Rome")).status).toBe("success");
    expect(weather.calls).toEqual(cities);
  });

  test.each([
    ["查询北京天气。把文档转换为PDF。", { city: "北京" }, "把文档转换为PDF"],
    ["查北京天气，订一张机票", { city: "北京" }, "订一张机票"],
    ["查完北京天气就给老板发邮件", { city: "北京" }, "给老板发邮件"],
    ["北京天气怎么样，上海呢", { city: "北京" }, "上海呢"],
    ["查上海和北京的天气", { city: "北京" }, "上海"],
    ["上海或北京的天气", { city: "北京" }, "上海"],
    ["上海 北京天气", { city: "北京" }, "上海"],
    ["查询北京、上海的天气", { city: "北京" }, "上海"],
    ["Check A100. Then book me a flight.", { sku: "A100" }, "Then book me a flight"],
    ["Check A100. The plants need water.", { sku: "A100" }, "The plants need water"],
  ])("%s", async (request, json, part) => {
    expectNotDone(await open({ plan: { json } }, "guided").winch.ask(request), [part]);
  });

  test.each([
    ["上海北京的天气", "上海"],
    ["查一下上海，北京的天气", "上海"],
    ["明天北京的天气", "明天"],
  ])("names what no step used: %s", async (request, words) => {
    const { answer } = await open({ plan: { json: { city: "北京" } } }, "guided").winch.ask(request);
    expect(answer).toMatch(new RegExp(`(没有步骤用到|未完成)：.*${words}`));
  });
});

describe("the answer", () => {
  async function answered(...answer: string[]) {
    const { winch } = open({ plan: planOf(stepFor("A100"), stepFor("A200")), answer });
    const stream = winch.stream("Check the stock of A100 and A200");
    let shown = "";
    for await (const event of stream) if (event.type === "answer_text") shown += event.text;
    return { shown, run: await stream.run };
  }

  test("may do arithmetic", async () => {
    const text = "In all, 120 + 310 = 430 units.";
    expect(await answered(text)).toMatchObject({ shown: text, run: { answer: text } });
  });

  test("has a wrong number corrected before any of it is streamed", async () => {
    const text = "In all, 120 + 310 = 430 units.";
    expect(await answered("In all, 120 + 310 = 4300 units.", text)).toMatchObject({
      shown: text,
      run: { answer: text },
    });
  });

  test("has a wrong number in words corrected too", async () => {
    const text = "There are three hundred and ten units.";
    expect((await answered("There are three hundred and ninety units.", text)).shown).toBe(text);
  });

  test("is the results themselves when the number stays wrong", async () => {
    const { shown, run } = await answered("There are 85 units.", "There are 86 units.");
    expect(shown + run.answer).not.toMatch(/8[56]/);
    expect(run.answer).toMatch(/120.*310/s);
  });

  test.each([
    ["東京の天気を教えてください", "language of the request", "Not done"],
    ["東京の天気", "language of the request", "Not done"],
    ["서울 天気 알려줘", "language of the request", "Not done"],
    ["Quel temps fait-il ? (天気)", "language of the request", "Not done"],
    ["请查「さっぽろ」的天气", "用中文", "未完成"],
  ])("to %s", async (request, instruction, line) => {
    const { json } = planOf({ skill: "weather", params: { city: "Tokyo" } });
    const { winch, model } = open({ plan: { json: { ...json, not_done: ["x"] } } });
    expect((await winch.ask(request)).answer).toContain(line);
    expect(model.requests.at(-1).messages[0].content).toContain(instruction);
  });
});

test("our own lines are in English for a request in Japanese", async () => {
  const { answer } = await openInstance().ask("東京の天気を教えてください");
  expect(answer).toMatch(/^No skill/);
});
