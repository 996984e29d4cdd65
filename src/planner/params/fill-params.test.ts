import { expect, test } from "vitest";
import type { Skill } from "../../skill/manifest.ts";
import { fillFromText } from "./fill-params.ts";

const skill = {
  intent_patterns: [],
  input_schema: { properties: { url: { type: "string" }, date: { type: "string" } } },
} as Skill;
const environment = { role: undefined, now: new Date("2027-03-10T04:00:00Z"), zone: "Asia/Shanghai" };
const filled = (text: string) =>
  fillFromText({ id: "s", skill: "s", params: {} }, skill, text, environment).params;

test.each([
  ["北京明天天气", "2027-03-11"],
  ["我大后天出发", "2027-03-13"],
  ["帮我查一下前天的订单", "2027-03-08"],
  ["预订后天下午的会议室", "2027-03-12"],
  ["查今天的", "2027-03-10"],
  ["on Friday, Sept. 3, 2027", "2027-09-03"],
  ["5 February 2027", "2027-02-05"],
  ["the day after tomorrow", "2027-03-12"],
  ["day before yesterday", "2027-03-08"],
  ["tomorrow at 9am for 2 hours", "2027-03-11"],
  ["订2027年3月5日周五的票", "2027-03-05"],
  ["明天下午3点到5点", "2027-03-11"],
  ["tomorrow from 3pm to 5pm", "2027-03-11"],
  ["on 2027-03-05", "2027-03-05"],
  ["2027-03-05 to 2027-03-08", undefined],
  ["2027-02-30", undefined],
  ["a week from today", undefined],
  ["01/02/2027", undefined],
  ["move today's 3pm to tomorrow", undefined],
  ["3 nights from tomorrow", undefined],
  ["do it now", undefined],
  ["下午开会", undefined],
  ["北京当前天气", undefined],
  ["请说明天气情况", undefined],
  ["以后天气会变冷吗", undefined],
  ["the market 5, 2027 report", undefined],
  ["move today's meeting to March 15", undefined],
  ["today, book it for 01/02/2027", undefined],
  ["把今天的会改到周五", undefined],
  ["安排周五下午的会", undefined],
  ["星期一上午出发", undefined],
  ["把今天的会改到3月15号", undefined],
])("the date in %s", (text, date) => expect(filled(text).date).toBe(date));

test.each([
  ["总结https://example.com/p/123这篇文章", "https://example.com/p/123"],
  ["看看https://example.com/a.html,然后总结", "https://example.com/a.html"],
  ["【https://example.com/a】", "https://example.com/a"],
  ["总结 https://example.com/wiki/北京 吧", "https://example.com/wiki/北京"],
  ["https://example.com/wiki/2008年奥运会", "https://example.com/wiki/2008年奥运会"],
])("the URL in %s", (text, url) => expect(filled(text).url).toBe(url));

test("a very long request is read in one pass", () => {
  const url = `https://example.com/${".".repeat(500_000)}x`;
  expect(filled(`${url} ${"today ".repeat(100_000)}`)).toEqual({ url, date: "2027-03-10" });
});

test("no date is taken from a request that is too long to search for a second one", () => {
  expect(filled(`today ${"and so on ".repeat(2000)} or tomorrow`)).toEqual({});
});
