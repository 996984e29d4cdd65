import { execFileSync } from "node:child_process";
import { cpSync, existsSync, lstatSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { npmEnv, startProgram } from "./support/command.ts";
import { tempFolder, writeFiles } from "./support/folders.ts";
import { lacks } from "./support/programs.ts";

const ROOT = resolve(import.meta.dirname, "..");
const INSTALL = ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund"];
/** The size in docs/benchmarks.md, with a little room for dependencies' new releases. */
const MAX_INSTALL_MB = 138;

async function succeed(dir: string, ...command: string[]) {
  const ended = await startProgram(dir, command, { env: npmEnv() }).ended;
  expect(ended.status, `${command.join(" ")}\n${ended.stdout}${ended.stderr}`).toBe(0);
  return ended;
}

/** What a clone of the work tree would hold. Building there leaves alone the dist/ that other tests run. */
function freshCopy(): string {
  const dir = tempFolder();
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: ROOT,
    encoding: "utf8",
  });
  for (const file of listed.split("\0")) {
    if (!file || !existsSync(join(ROOT, file))) continue;
    // npm packs no link, and git checks none out on Windows.
    expect(lstatSync(join(ROOT, file)).isSymbolicLink(), file).toBe(false);
    cpSync(join(ROOT, file), join(dir, file));
  }
  return dir;
}

async function expectExampleRuns(command: string): Promise<void> {
  const dir = tempFolder();
  const { stderr } = await succeed(dir, command, "init", ".", "--example", "checkup");
  expect(stderr).not.toContain("warning");
  const request = "Analyze my check-up report and give me advice";
  const run = (await succeed(dir, command, "ask", request, "--file", "report.en.csv", "--json")).json();
  expect(run.steps.map((step: { skill: string }) => step.skill)).toEqual([
    "parse-report",
    "assess-risk",
    "give-advice",
  ]);
  expect(run.answer).toContain("BMI");
}

const CONSUMER = `import { createSkillwinch, type Run, type SkillContext } from "skillwinch";
import { scriptedModel } from "skillwinch/testing";

export const zoneOf = (context: SkillContext): string => context.zone;
const winch = createSkillwinch({ store: "memory", model: scriptedModel(["Hello."]) });
const run: Run = await winch.ask("greeting");
// @ts-expect-error The types are real ones, not any.
run.no_such_field;
console.log(run.answer);
await winch.close();
`;

describe.skipIf(lacks("git", "apt install git"))("outside the checkout", { timeout: 300_000 }, () => {
  test("npm start runs the example in a fresh clone, and what npm pack makes there works", async () => {
    const clone = freshCopy();
    await succeed(clone, "git", "init", "-q");
    await succeed(clone, "git", "add", ".");
    expect((await succeed(clone, "npm", "start")).stdout).toContain("BMI");
    const changed = await succeed(clone, "git", "ls-files", "--modified", "--others", "--exclude-standard");
    expect(changed.stdout).toBe("");
    const app = tempFolder({ "package.json": '{"type": "module"}' });
    await succeed(clone, "npm", "pack", "--pack-destination", app);
    const tarball = readdirSync(app).find((name) => name.endsWith(".tgz"));
    expect((await succeed(app, "tar", "tzf", `${tarball}`)).stdout).not.toMatch(/node_modules|\.skillwinch/);
    await succeed(app, ...INSTALL, `./${tarball}`);
    const size = await succeed(app, "du", "-sm", "node_modules");
    expect(Number.parseInt(size.stdout, 10)).toBeLessThanOrEqual(MAX_INSTALL_MB);
    await expectExampleRuns(join(app, "node_modules/.bin/skillwinch"));

    const compilerOptions = {
      strict: true,
      exactOptionalPropertyTypes: true,
      skipLibCheck: false,
      module: "NodeNext",
      target: "ES2022",
      types: ["node"],
      typeRoots: [join(clone, "node_modules/@types")],
    };
    writeFiles(app, {
      "app.ts": CONSUMER,
      "skills/greeting/SKILL.md":
        "---\nname: greeting\ndescription: Greets.\ntriggers: [greeting]\n---\nGreet.",
      "tsconfig.json": JSON.stringify({ compilerOptions, files: ["app.ts"] }),
    });
    await succeed(app, join(clone, "node_modules/.bin/tsc"));
    expect((await succeed(app, process.execPath, "app.js")).stdout).toBe("Hello.\n");
  });

  test("an install from a git URL builds itself and runs the example", async () => {
    const repository = freshCopy();
    await succeed(repository, "git", "init", "-q");
    await succeed(repository, "git", "add", ".");
    await succeed(
      repository,
      "git",
      "-c",
      "user.name=test",
      "-c",
      "user.email=test@example.com",
      "commit",
      "-qm",
      "All",
    );
    const app = tempFolder({ "package.json": "{}" });
    await succeed(app, ...INSTALL, `git+${pathToFileURL(repository)}`);
    await expectExampleRuns(join(app, "node_modules/.bin/skillwinch"));
  });
});
