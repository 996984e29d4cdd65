// The support example as `init` makes it, driven in a browser by customers and reviewers of both shops.
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import { npmEnv, startProgram } from "../support/command.ts";
import { tempFolder } from "../support/folders.ts";
import { lacks } from "../support/programs.ts";
import { copyOf } from "./as-a-user.ts";
import { EXAMPLES, exampleProject } from "./project.ts";

async function addressOfServerIn(dir: string): Promise<string> {
  const env = { PORT: "0", DEMO_PASSWORD: "sesame" };
  const { output } = startProgram(dir, [process.execPath, "app/server.mjs"], { env });
  await expect
    .poll(() => output, { timeout: 60_000 })
    .toMatchObject({ stdout: expect.stringContaining("Open ") });
  return /http:\S+/.exec(output.stdout)?.[0] ?? "";
}

describe.skipIf(lacks("chromium", "apt-get install chromium"))("the support example", () => {
  const { dir } = exampleProject("support");

  test("the README's commands run in a copy that init never saw", async () => {
    const copy = copyOf("support");
    // The lock file lets npm take from its cache what init has just fetched.
    cpSync(join(dir, "app/package-lock.json"), join(copy, "app/package-lock.json"));
    // The package without its scripts, because npm would otherwise rebuild dist/ under the other tests.
    const manifest = JSON.parse(readFileSync(join(EXAMPLES, "../package.json"), "utf8"));
    const library = tempFolder({ "package.json": JSON.stringify({ ...manifest, scripts: {}, bin: {} }) });
    symlinkSync(join(EXAMPLES, "../dist"), join(library, "dist"));
    const install = ["npm", "install", library, "--prefer-offline", "--no-audit"];
    expect(await startProgram(join(copy, "app"), install, { env: npmEnv() }).ended).toMatchObject({
      status: 0,
    });

    const url = await addressOfServerIn(copy);
    const body = new URLSearchParams({ name: "ann@acme", password: "sesame" });
    const { headers } = await fetch(`${url}/login`, { method: "POST", body, redirect: "manual" });
    const reply = await fetch(`${url}/api/v1/runs`, {
      method: "POST",
      headers: { "content-type": "application/json", cookie: headers.get("set-cookie").split(";")[0] },
      body: JSON.stringify({ request: "What is your refund policy?" }),
    });
    expect(await reply.text()).toContain("Acme refunds any order within 30 days");
  }, 120_000);

  test("serves two shops, and a refund needs a reviewer of its own shop who didn't ask for it", async () => {
    const url = await addressOfServerIn(dir);
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const faults: string[] = [];
    async function signIn(name: string, password = "sesame") {
      const page = await browser.newPage({ locale: "en-US", viewport: { width: 760, height: 760 } });
      page.on("pageerror", ({ message }) => faults.push(message));
      await page.goto(url);
      await page.getByLabel("Name").fill(name);
      await page.getByLabel("Password").fill(password);
      await page.getByRole("button", { name: "Sign in" }).click();
      const sees = (text: string) =>
        expect.poll(() => page.locator("main").innerText(), { timeout: 30_000 }).toContain(text);
      async function asks(text: string, answer: string) {
        await page.getByLabel("Message").fill(text);
        await page.getByRole("button", { name: "Send" }).click();
        await sees(answer);
      }
      return { page, sees, asks };
    }

    const stranger = await signIn("ann@acme", "wrong");
    await stranger.sees("That name or password is wrong.");
    expect((await stranger.page.request.get(`${url}/api/v1/ui/chat/support/stream`)).status()).toBe(401);

    const ann = await signIn("ann@acme");
    await ann.asks("Where is order 1003?", "You have no order 1003.");
    await ann.asks("What is your refund policy?", "Acme refunds any order within 30 days");
    await ann.asks("I want a refund", "Which order is it?");
    await ann.asks("1001", "This needs approval");

    const bob = await signIn("bob@globex");
    await bob.asks("Where is order 1001?", "Order 1001 (Rain jacket, $90) has been shipped.");
    await bob.asks("退款政策是什么", "Globex 的订单在送达后 14 天内");

    const rita = await signIn("rita@acme");
    await rita.asks("Refund order 1003", "A colleague must decide");
    const { runs } = await (await rita.page.request.get(`${url}/api/v1/runs?status=waiting`)).json();
    const approve = async ({ page }: typeof ann, owner: string) => {
      const { run_id } = runs.find(({ user }) => user === owner);
      return (await page.request.post(`${url}/api/v1/runs/${run_id}/approve`, { data: {} })).status();
    };
    const gus = await signIn("gus@globex");
    await gus.sees("Nothing is waiting.");
    expect([await approve(ann, "ann"), await approve(gus, "ann"), await approve(rita, "rita")]).toEqual([
      403, 404, 403,
    ]);

    await rita.sees("ann asks for a refund of order 1001");
    await rita.page.getByRole("button", { name: "Approve" }).click();
    await ann.sees("Order 1001 is refunded: $39.");
    await ann.page.reload();
    await ann.sees("Order 1001 is refunded: $39.");
    await ann.asks("Where is order 1001?", "has been refunded");
    expect(faults).toEqual([]);
  });
});
