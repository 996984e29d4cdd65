import { cpSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import ICAL from "ical.js";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createSkillwinch } from "../../src/index.ts";
import { testClock } from "../../src/testing.ts";
import { type Started, startCommand } from "../support/command.ts";
import { writeFiles } from "../support/folders.ts";
import { lacks } from "../support/programs.ts";
import { copyOf, runReadme } from "./as-a-user.ts";
import { exampleProject, icalendarOf, listen, sampleServers } from "./project.ts";

const missing =
  lacks("radicale", "apt install radicale") || lacks("mailpit", "conda install -c conda-forge mailpit");

describe.skipIf(missing)("the office example", () => {
  const servers = sampleServers();
  const office = exampleProject("office");

  /** Runs once in place of passing on a server's reply that matches, so the write is made but never confirmed. */
  let trap: { reply: RegExp; spring(client: Socket): void } | undefined;
  const proxies = (["dav", "smtp"] as const).map((name) =>
    createServer((client) => {
      const server = connect(servers.ports[name], "127.0.0.1");
      client
        .on("error", () => {})
        .on("close", () => server.destroy())
        .pipe(server);
      server.on("error", () => {}).on("end", () => client.end());
      server.on("data", (reply) => {
        if (!trap?.reply.test(String(reply))) return client.write(reply);
        server.removeAllListeners("data").removeAllListeners("end");
        trap.spring(client);
        trap = undefined;
      });
    }),
  );
  beforeAll(async () => {
    const [dav, smtp] = await Promise.all(proxies.map(listen));
    const grant = (port: number, effects: string) => ({
      permissions: { network: { allow: [`127.0.0.1:${port}`] } },
      effects,
    });
    const skill_settings = {
      list_events: grant(dav, "read"),
      search_contacts: grant(dav, "read"),
      search_available_rooms: grant(dav, "read"),
      create_event: grant(dav, "write"),
      send_email: grant(smtp, "write"),
    };
    const home = `http://127.0.0.1:${dav}/demo`;
    writeFiles(office.dir, {
      "skillwinch.yaml": JSON.stringify({ zone: "Asia/Shanghai", skill_settings }),
      ".env": `CALDAV_URL=${home}/calendar\nCARDDAV_URL=${home}/contacts\nSMTP_PORT=${smtp}\n`,
    });
  });
  afterAll(() => {
    for (const proxy of proxies) proxy.close();
  });

  async function eventsCalled(title: string) {
    const events = ICAL.Component.fromString(await servers.calendar()).getAllSubcomponents("vevent");
    return events.filter((event) => event.getFirstPropertyValue("summary") === title);
  }
  const left = async (title: string) => ({
    events: (await eventsCalled(title)).length,
    mails: (await servers.mails(title)).length,
  });

  let week = 0;
  /** On a Tuesday of its own. The sample's Tuesday mornings are full, so every step runs. */
  function arrange(id: string): Started {
    const date = new Date(Date.UTC(2041, 0, 1 + 7 * week++)).toISOString().slice(0, 10);
    const input = JSON.stringify({ title: id, date, people: ["Priya"], papers: ["agenda.md"] });
    return startCommand(office.dir, ["run", "arrange_meeting", "--input", input, "--run-id", id]);
  }

  test("passes its own cases", () => office.expectCasesToPass(24));

  test("the README's commands run in a copy that init never saw", async () => {
    const dir = copyOf("office");
    for (const file of ["skillwinch.yaml", ".env"]) cpSync(join(office.dir, file), join(dir, file));
    const [meeting, week, report] = await runReadme(dir);
    expect(meeting.output.mailed).toHaveLength(2);
    expect([week.answer, report.answer]).toEqual([
      expect.stringContaining("## Events"),
      expect.stringContaining("会议："),
    ]);
  }, 120_000);

  test("books the morning if it can, and keeps names and subjects as text", async () => {
    const title = '评审; "A", B\\C\nATTENDEE:mailto:other@example.com';
    const input = {
      title,
      date: "2040-04-04",
      people: ["王芳", "maria"],
      papers: ["agenda.md"],
      note: "请先读材料",
    };
    const run = await office.run("arrange_meeting", input);
    expect(run.output).toMatchObject({ room: "Harbour", start: "2040-04-04T09:00:00+08:00" });

    const [event] = await eventsCalled(title);
    expect(String(event.getFirstPropertyValue("dtstart"))).toBe("2040-04-04T01:00:00Z");
    expect(event.getAllProperties("attendee").map((each) => each.getParameter("cn"))).toEqual([
      "王芳",
      "María García",
    ]);
    const [mail] = await servers.mails(title.replace("\n", " "));
    expect(mail.To.map(({ Address }) => Address)).toEqual([
      "wang.fang@example.com",
      "maria.garcia@example.com",
    ]);
    expect(mail.Attachments.map(({ FileName }) => FileName)).toEqual(
      expect.arrayContaining(["agenda.md", "invite.ics"]),
    );
    expect(mail.Text).toContain("请先读材料");
  });

  test("tries the afternoon, and then avoids what it has booked", async () => {
    const input = { title: "Plans", date: "2040-04-03", people: ["Priya"] };
    expect((await office.run("arrange_meeting", input)).output).toMatchObject({
      room: "Cedar",
      start: "2040-04-03T13:00:00+08:00",
    });
    expect((await office.run("arrange_meeting", input)).output.start).toBe("2040-04-03T14:00:00+08:00");
  });

  const wish = (request: string, title: string) =>
    office.json([
      "ask",
      `/arrange_meeting ${request}`,
      "--yes",
      "--param",
      `title=${title}`,
      "--param",
      'people=["Priya"]',
    ]);

  test("books the time of day, the length and the seats that were asked for", async () => {
    await wish("帮我安排2040-04-11下午的部门会议，一个半小时，并订一间能容纳十人的会议室", "部门会");
    const [event] = await eventsCalled("部门会");
    expect(["dtstart", "dtend", "location"].map((name) => String(event.getFirstPropertyValue(name)))).toEqual(
      ["2040-04-11T05:00:00Z", "2040-04-11T06:30:00Z", "Harbour"],
    );
  });

  test("writes nothing when a wish can't be met", async () => {
    expect((await wish("on 2040-04-12 for 90 people", "Crowd")).error.code).toBe("NO_ROOM_AVAILABLE");
    expect((await wish("on 2040-04-12 with a projector", "Crowd")).answer).toContain(
      "can't arrange this: with a projector",
    );
    expect(await left("Crowd")).toEqual({ events: 0, mails: 0 });
  });

  test("books and invites as a request is typed, with no model", async () => {
    const clock = testClock("2040-05-08T10:00:00+08:00");
    const winch = createSkillwinch({ projectDir: office.dir, skills: ["skills"], clock });
    const ask = (request: string) => winch.ask(request, { yes: true });
    try {
      expect((await ask("帮我看看明天下午有哪些空会议室")).answer).toContain(
        "2040-05-09 13:00–14:00，空闲至 18:00",
      );
      const chinese = await ask("帮我安排明天下午的部门会议，并订一间能容纳十人的会议室");
      expect(chinese.answer).toContain("部门会议 · 2040-05-09 13:00–14:00 (Asia/Shanghai) · Harbour");
      const english = await ask(
        "Arrange a budget meeting with Priya tomorrow afternoon, and book a room for ten people",
      );
      expect(english.answer).toContain("budget meeting · 2040-05-09 14:00–15:00 (Asia/Shanghai) · Harbour");
      expect([chinese.status, await left("部门会议")]).toEqual(["success", { events: 1, mails: 0 }]);
      expect(await servers.mails("budget meeting")).toMatchObject([
        { To: [{ Address: "priya.raman@example.com" }] },
      ]);

      expect((await ask("Arrange a sales meeting with Bob tomorrow")).error?.code).toBe("CONTACT_NOT_FOUND");
      expect(
        (await ask("Arrange a sales meeting with Priya tomorrow, and send her the agenda")).answer,
      ).toContain("can't arrange this: send her the agenda");
      expect(await left("sales meeting")).toEqual({ events: 0, mails: 0 });

      expect(await ask("帮我安排后天下午的项目会议，和王芳")).toMatchObject({
        status: "success",
        answer: expect.stringContaining("wang.fang@example.com"),
      });
      expect(
        await ask(
          "Arrange a late meeting tomorrow at 7pm, not in Cedar. It should start then and last 90 minutes",
        ),
      ).toMatchObject({
        status: "success",
        answer: expect.stringContaining("19:00–20:30 (Asia/Shanghai) · Harbour"),
      });
      for (const request of [
        "Arrange a budget meeting on 2040-06-12 with Priya and 7 others",
        "帮我安排2040年6月13日的预算会议，然后订个十人间",
      ])
        expect(await ask(request)).toMatchObject({
          status: "success",
          answer: expect.stringContaining("Harbour"),
        });
      const dentist = await winch.ask("/create_event at 8am for 30 minutes", {
        yes: true,
        params: { title: "Dentist", start: "2040-05-11" },
      });
      expect(dentist.answer).toContain("2040-05-11 08:00–08:30");
    } finally {
      await winch.close();
    }
  });

  test("takes the day from the request's words or from a reply, with no model", async () => {
    const clock = testClock("2040-07-02T08:00:00+08:00");
    const winch = createSkillwinch({ projectDir: office.dir, skills: ["skills"], clock });
    const ask = (request: string) =>
      winch.ask(request, { yes: true, thread: request.includes("retro") ? "retro" : undefined });
    try {
      expect((await ask("明天下午有什么会")).answer).toMatch(/仅 12:00–18:00：\s+- .*新员工培训 · Harbour$/);
      expect((await ask("What meetings do I have with Priya on Wednesday?")).answer).toMatch(
        /^## Events 2040-07-04 .*Not taken into account: Priya$/s,
      );
      expect((await ask("帮我安排周五下午的选题会议，尽量晚点")).answer).toContain(
        "选题会议 · 2040-07-06 17:00–18:00",
      );

      const asked = await ask(
        "Schedule a retro meeting with Priya any day but tomorrow, and don't send invitations",
      );
      expect(asked.answer).toContain("Which day?");
      const booked = await winch.ask("Thursday at 3pm", { yes: true, thread: "retro" });
      expect(booked.answer).toContain("retro meeting · 2040-07-05 15:00–16:00");
      expect(await left("retro meeting")).toEqual({ events: 1, mails: 0 });
      expect((await ask("Add a dentist appointment to my calendar tomorrow afternoon")).answer).toContain(
        "At what time?",
      );
    } finally {
      await winch.close();
    }
  });

  test("never books a room twice", async () => {
    const params = { title: "Race", start: "2040-04-07T10:00", room: "Cedar" };
    const results = await Promise.all([1, 2, 3].map(() => office.call("create_event", params)));
    const booked = results.filter(({ status }) => status === "success").length;
    expect(booked).toBeLessThan(2);
    expect(results.filter(({ error }) => error?.code === "ROOM_TAKEN")).toHaveLength(3 - booked);
    expect(await eventsCalled("Race")).toHaveLength(booked);
  });

  test("finds occurrences that the server's own search can miss", async () => {
    const series = "SUMMARY:Audit DTSTART:20200106T090000Z DURATION:PT1H RRULE:FREQ=WEEKLY;COUNT=3";
    const moved = "SUMMARY:Late RECURRENCE-ID:20200113T090000Z DTSTART:20200607T090000Z DURATION:PT1H";
    const long = "SUMMARY:Long DTSTART:20200101T000000Z DURATION:P20D RRULE:FREQ=MONTHLY;COUNT=9";
    await servers.calendar("moved.ics", icalendarOf(series, moved));
    await servers.calendar("long.ics", icalendarOf(long).replace("UID:one", "UID:two"));
    const { data } = await office.call("list_events", { date: "2020-06-07" });
    expect(data.events).toMatchObject([{ title: "Long" }, { title: "Late" }]);
  });

  test("a wrong password is an error, not an empty calendar", async () => {
    const result = await office.json(["call", "list_events"], { env: { DAV_PASSWORD: "not-the-password" } });
    expect(result.error.code).toBe("DAV_DENIED");
  });

  test.each([
    ["What is on my calendar on 2030-03-14?", "21:00–22:00 Call with New York"],
    ["帮我看看2040-04-18下午有哪些空会议室", "13:00–14:00"],
    ["查一下王芳的邮箱", "wang.fang@example.com"],
    ["帮我写本周的周报", "会议："],
  ])("answers %s with no model", async (request, words) => {
    expect((await office.json(["ask", request])).answer).toContain(words);
  });

  test.each(["look.people", "look.morning", "afternoon", "book", "mail"])(
    "killed after %s and resumed, it leaves one event and one email",
    async (step) => {
      const id = `after-${step.replace(".", "-")}`;
      const { child, output, ended } = arrange(id);
      child.stderr.on("data", () => output.stderr.includes(`✓ ${step}`) && child.kill("SIGKILL"));
      expect((await ended).stderr).toContain(`✓ ${step}`);
      let run = await office.json(["resume", id]);
      // The kill may have caught the mail's step, and then a person looks in the inbox.
      if (run.status === "waiting")
        run = await office.json(["resume", id, (await left(id)).mails ? "--happened" : "--did-not-happen"]);
      expect([run.status, await left(id)]).toEqual(["success", { events: 1, mails: 1 }]);
    },
  );

  test("reminds people before a meeting, and mails the weekly report on Friday", async () => {
    const meeting =
      "SUMMARY:Budget DTSTART:20500107T060000Z DTEND:20500107T070000Z ATTENDEE:mailto:ann@example.com";
    await servers.calendar("budget.ics", icalendarOf(meeting).replace("UID:one", "UID:budget"));
    const clock = testClock("2050-01-06T23:00:00+08:00");
    const winch = createSkillwinch({ projectDir: office.dir, skills: ["skills"], clock });
    const after = async (duration: string) => {
      clock.advance(duration);
      return (await winch.tick()).runs;
    };
    const reminders = async () =>
      (await servers.mails("Reminder 提醒: Budget")).map(({ To }) => To[0].Address);
    try {
      await winch.tick();
      expect(await after("1h")).toMatchObject([{ status: "waiting" }]);
      expect([await after("13h40m").then(reminders), await after("5m").then(reminders)]).toEqual([
        [],
        ["ann@example.com"],
      ]);
      const weekly = (await after("4h")).find(({ plan }) => plan?.intent === "mail_weekly_report");
      const { subject } = (weekly?.output ?? {}) as { subject: string };
      expect(await servers.mails(subject)).toMatchObject([{ Text: expect.stringContaining("Budget") }]);
    } finally {
      await winch.close();
    }
  });

  test("killed while booking, it books no second event", async () => {
    const { child, ended } = arrange("booking");
    trap = { reply: /^HTTP\S+ 201/, spring: () => child.kill("SIGKILL") };
    await ended;
    expect(await left("booking")).toEqual({ events: 1, mails: 0 });
    expect((await office.json(["resume", "booking"])).status).toBe("success");
    expect(await left("booking")).toEqual({ events: 1, mails: 1 });
  });

  test.each(["killed", "disconnected"])("%s while mailing, it waits for a person", async (id) => {
    const { child, ended } = arrange(id);
    trap = {
      reply: /queued/,
      spring: (client) => (id === "killed" ? child.kill("SIGKILL") : client.destroy()),
    };
    await ended;
    expect((await office.json(["resume", id])).status).toBe("waiting");
    expect((await office.json(["resume", id, "--happened"])).status).toBe("success");
    expect(await left(id)).toEqual({ events: 1, mails: 1 });
  });
});
