import { expect, test } from "vitest";
import { inviteesIn } from "../../examples/office/skills/shared/invitees.ts";
import { shortfallOf } from "../../examples/office/skills/shared/shortfall.ts";
import { readWishes, wishesIn } from "../../examples/office/skills/shared/wishes.ts";

const at = (from: number, to?: number) => ({ from: from * 60, to: to && to * 60 });
const OFFICE = { zone: "Asia/Shanghai", rooms: ["Room 12", "Cedar"] };

test.each([
  ["帮我安排明天下午的部门会议，并订一间能容纳十人的会议室", { ...at(13, 18), seats: 10 }],
  ["周三下午三点半开一个半小时的会，十二个人", { ...at(15.5), minutes: 90, seats: 12 }],
  ["明天上午10点到11点半", { ...at(10, 11.5), minutes: 90 }],
  ["下午两点以后，半小时", { ...at(14, 18), minutes: 30 }],
  ["A room for ten tomorrow afternoon, for two hours", { ...at(13, 18), minutes: 120, seats: 10 }],
  ["A 45-minute meeting on 2030-03-05 at 3pm with twenty-five people", { ...at(15), minutes: 45, seats: 25 }],
  ["Book 2-4pm on March 5", { ...at(14, 16), minutes: 120 }],
  ["Half an hour between 10am and 2 pm", { ...at(10, 14), minutes: 30 }],
  ["Meet at 3 for an hour and a half", { ...at(15), minutes: 90 }],
  ["A room for 2 hours before 11:30", { ...at(9, 11.5), minutes: 120 }],
  ["帮我安排一个会，3月5日和张三一起", {}],
  ["Tomorrow from 2 to 4", { ...at(14, 16), minutes: 120 }],
  ["Between 1 and 3", at(13, 15)],
  ["On Friday from 11 to 1", { ...at(11, 13), minutes: 120 }],
  ["8-9pm with 8-10 people", { ...at(20, 21), minutes: 60, seats: 10 }],
  ["3-3:30pm for 8", { ...at(15, 15.5), minutes: 30, seats: 8 }],
  ["14:00-15:30, we are 9", { ...at(14, 15.5), minutes: 90, seats: 9 }],
  ["Late afternoon for a dozen people", { ...at(16, 18), seats: 12 }],
  ["At half past two", at(14.5)],
  ["At a quarter to 11", at(10.75)],
  ["At 2.30pm for a couple of hours", { ...at(14.5), minutes: 120 }],
  ["An all-day workshop", { ...at(9, 18), minutes: 540 }],
  ["Any time except the morning", at(13, 18)],
  ["The afternoon doesn't work", at(9, 12)],
  ["Not before 3", at(15, 18)],
  ["Before noon", at(9, 12)],
  ["At 3pm or 5pm", at(15)],
  ["Good morning! A 1:1 on 5 March with Priya and 7 others", { others: 7 }],
  ["下午3-5点，10人左右", { ...at(15, 17), minutes: 120, seats: 10 }],
  ["晚上七点，俩小时", { ...at(19), minutes: 120 }],
  ["一整天的培训，十几个人", { ...at(9, 18), minutes: 540, seats: 19 }],
  ["下午两点开始，四点结束，七八个人", { ...at(14, 16), minutes: 120, seats: 8 }],
  ["下午三点一个小时，参会人数12", { ...at(15), minutes: 60, seats: 12 }],
  ["上午十点四十五分", at(10.75)],
  ["I'm busy until 2", at(14, 18)],
  ["At 15h for 1 to 2 hours", { ...at(15), minutes: 120 }],
  ["三点前我没空", at(15, 18)],
  ["上午讨论两点问题", at(9, 12)],
  ["下午不行", at(9, 12)],
  ["上午我没空", at(13, 18)],
  ["Before 5 but after 2", at(14, 17)],
  ["Ending at 5pm, 90 minutes", { ...at(15.5, 17), minutes: 90 }],
  ["At ten thirty, and remind me 10 minutes before", at(10.5)],
  ["Two and a half hours", { minutes: 150 }],
  ["At 1400", at(14)],
  ["Avoid 9 to 11", { avoid: [[540, 660]] }],
  ["最晚四点结束，尽量晚点", { ...at(9, 16), latest: true }],
  ["三点，提前十分钟提醒我", at(15)],
  ["下班前，一刻钟", { ...at(16, 18), minutes: 15 }],
])("reads %s", (request, wishes) => {
  expect(wishesIn(request)).toEqual(wishes);
});

test.each([
  ["Set up a review with Maria, Ann Lee and Priya tomorrow at 3pm", ["Maria", "Ann Lee", "Priya"]],
  ["Arrange a meeting with Bob and book a room with a projector", ["Bob"]],
  ["Book a room with ten seats between 2 and 4, and invite ann@example.com.", ["ann@example.com"]],
  ["Arrange a meeting with the design team on Friday", ["the design team"]],
  ["明天和王芳评审方案，邀请李四和Priya参加", ["王芳", "李四", "Priya"]],
  ["帮我安排明天下午的预算和计划评审会，并订一间能容纳十人的会议室", []],
  ["明天下午的部门会议，不要通知王芳", []],
  ["部门会议，要有电视和麦克风", []],
  ["Meet with Priya any day this week", ["Priya"]],
  ["部门会议，王芳不用参加", []],
  ["Meet with Priya, wheelchair accessible please", ["Priya"]],
  ["Meet with Priya and 7 others, but don't invite Maria", ["Priya"]],
])("finds whom to invite in %s", (request, names) => {
  expect(inviteesIn(request, ["王芳", "priya raman"])).toEqual(names);
});

test.each([
  ["A weekly review on Zoom", ["A weekly", "on Zoom"]],
  ["At 3pm New York time", ["New York time"]],
  ["In the morning, in the Boardroom", ["in the Boardroom"]],
  ["Tomorrow, but not at 9, for half a day", ["half a day"]],
  ["线上会议，要有电视，订3号会议室", ["线上", "电视", "3号会议室"]],
  [
    "Sprint 42 in Room 12, not in Cedar, in March, on the 5th at 3pm for 45 minutes with ann2@example.com",
    [],
  ],
  ["北京时间3月5日下午三点和张三一起开会，订一间能容纳十人的会议室", []],
])("says what it can't meet in %s", (request, wishes) => {
  expect(
    shortfallOf(request, { title: "Sprint 42", room: "Room 12" }, { ...OFFICE, isSoleReader: false }),
  ).toEqual(wishes);
});

test.each([
  ["Schedule a review on Friday with Priya, wheelchair accessible please", ["wheelchair accessible"]],
  ["Schedule a review at 11 with Priya and order sandwiches", ["order sandwiches"]],
  ["Schedule a review right after the retro", ["right after the retro"]],
  ["Schedule a review on Friday, I have a call at 9", ["I have a call at 9"]],
  ["帮我安排review，我上午有会", ["我上午有会"]],
  ["Schedule a review to discuss costs in a quiet room", ["quiet"]],
  ["Schedule a review in 30 minutes", ["30 minutes"]],
  ["帮我安排周五的review，要靠窗的房间，需要投屏", ["靠窗", "投屏"]],
  ["Could you set up a review with Priya but not Maria, any room except Cedar, to discuss Q3 costs?", []],
  ["帮我安排下周三下午两点半的review，一个半小时，八个人，叫上Priya，先别发邀请", []],
])("with no model, names every word that it didn't use in %s", (request, wishes) => {
  const booking = {
    title: "review",
    room: "Room 12",
    attendees: [{ name: "Priya Raman", email: "p@example.com" }],
  };
  expect(shortfallOf(request, booking, { ...OFFICE, isSoleReader: true })).toEqual(wishes);
});

test.each([
  ["tomorrow afternoon", at(12, 18)],
  ["明天上午", at(0, 12)],
  ["after 3pm", at(15, 24)],
  ["before 10", at(0, 10)],
  ["今晚", at(18, 24)],
])("a look at the calendar for %s leaves no hour of it out", (request, hours) => {
  expect(readWishes(request, "listing")[0]).toEqual(hours);
});
