import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openInstance } from "../../test/support/instance.ts";
import type { HostSkill } from "../index.ts";

function leaking(env: Record<string, string>, run: HostSkill["run"]) {
  const permissions = { env: { allow: Object.keys(env) } };
  return openInstance({ env, define: [{ name: "leak", description: "Leaks.", permissions, run }] });
}

test.each(["hunter2", "x9!", "Q"])("the secret %s is masked in results, logs and files", async (secret) => {
  // The second one straddles the place where a file is read in two pieces.
  const text = (value: string) => `pw=${value} `.padEnd((1 << 20) - 1) + value;
  const winch = leaking({ PW: secret }, (_params, { log, output_dir }) => {
    log(`with ${secret}`);
    writeFileSync(join(output_dir, "out.txt"), text(secret));
    return { said: `pw=${secret}` };
  });
  const { run_id } = await winch.call("leak");
  const { steps, files = [] } = await winch.getRun(run_id);
  expect(steps).toMatchObject([{ data: { said: "pw=[secret PW]" }, meta: { masked: ["PW"] } }]);
  expect(JSON.stringify((await winch.trace(run_id)).steps[0]?.logs)).toContain("with [secret PW]");
  expect(readFileSync(files[0]?.path ?? "", "utf8") === text("*".repeat(secret.length))).toBe(true);
});

test.each(["a", "ab", "abc"])("a secret is masked in the Basic header of the user %s", async (user) => {
  const winch = leaking({ PW: "hunter2" }, () => ({ header: btoa(`${user}:hunter2`) }));
  expect(await winch.call("leak")).toMatchObject({
    data: { header: expect.stringContaining("[secret PW]") },
  });
});

test("a short secret leaves longer words and numbers, and binary files, as they are", async () => {
  const winch = leaking({ STAGE: "prod", PIN: "42" }, (_params, { output_dir }) => {
    writeFileSync(join(output_dir, "out.bin"), "\0 42 \0");
    return { text: "product 1420", count: 421, pin: 42 };
  });
  const { steps, files = [] } = await winch.getRun((await winch.call("leak")).run_id);
  expect(steps).toMatchObject([{ data: { text: "product 1420", count: 421, pin: "[secret PIN]" } }]);
  expect(readFileSync(files[0]?.path ?? "", "utf8")).toBe("\0 42 \0");
});

test("a value that is ordinary data is named by check, and by the step whose result it changes", async () => {
  const env = { STAGE: "production", REGION: "us-east-1", DEPOT: "f3Kq9xPz71mWb2", TOKEN: "correct-horse" };
  const winch = leaking(env, () => ({ note: "production line 4" }));
  const { problems } = await winch.check();
  expect(problems.map(({ message }) => message.split(" ")[0]).sort()).toEqual(["REGION", "STAGE"]);
  expect(JSON.stringify(problems)).not.toContain("production");
  const { steps } = await winch.trace((await winch.call("leak")).run_id);
  expect(JSON.stringify(steps[0]?.logs)).toContain("The value of STAGE was masked");
});

test("a secret is masked as Python writes it in an address and in JSON", async () => {
  const written = ["a/b%2Bc%21%20%E5%AF%86", "a%2Fb%2Bc%21+%E5%AF%86", "a/b+c! \\u5bc6"];
  const winch = leaking({ PW: "a/b+c! 密" }, () => written);
  expect(await winch.call("leak")).toMatchObject({ data: Array(3).fill("[secret PW]") });
});
