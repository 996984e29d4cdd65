import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, onTestFinished, test, vi } from "vitest";
import { agentWith, read, results, skillFile } from "../../test/support/agent.ts";
import { tempFolder } from "../../test/support/folders.ts";
import { lacks } from "../../test/support/programs.ts";
import { openProject } from "../../test/support/releases.ts";
import { installedDir } from "../library/lock.ts";
import { filesIn, hashOfFiles } from "./files.ts";
import { unpack } from "./sources/archive.ts";

const noGit = lacks("git", "apt install git");

/** Makes git take these folders for GitHub's repositories of `acme`. */
function onGitHub(repositories: Record<string, Record<string, string>>): string {
  const files = Object.entries(repositories).flatMap(([repo, own]) =>
    Object.entries(own).map(([name, text]) => [`acme/${repo}.git/${name}`, text]),
  );
  const host = tempFolder(Object.fromEntries(files));
  const commit = "git init -qb release/v1 && git add -A && git -c user.name=a -c user.email=a@b commit -qm a";
  for (const repo of Object.keys(repositories))
    execFileSync("sh", ["-c", commit], { cwd: join(host, `acme/${repo}.git`) });
  vi.stubEnv("GIT_CONFIG_COUNT", "1");
  vi.stubEnv("GIT_CONFIG_KEY_0", `url.file://${host}/.insteadOf`);
  vi.stubEnv("GIT_CONFIG_VALUE_0", "https://github.com/");
  onTestFinished(() => void vi.unstubAllEnvs());
  return host;
}

const market = {
  ".claude-plugin/marketplace.json": JSON.stringify({
    plugins: [
      { name: "office", source: "./office" },
      { name: "tickets", source: "./tickets" },
      { name: "far", source: { source: "github", repo: "acme/far" } },
    ],
  }),
  "office/hooks/hooks.json": "{}",
  "office/scripts/sum.sh": "echo 3",
  "office/skills/memo/SKILL.md": skillFile(
    "memo",
    "Fill [it](../forms/form.md). See ../gone.md. Run $CLAUDE_PLUGIN_ROOT/scripts/sum.sh",
  ),
  "office/skills/forms/SKILL.md": skillFile("forms", "Forms."),
  "office/skills/forms/form.md": "The form. See ../../../tools/x.md",
  "office/skills/broken/SKILL.md": skillFile("broken", "No.", "permissions: 3"),
  "tickets/.mcp.json": JSON.stringify({
    desk: {
      type: "http",
      url: "https://desk.example/mcp",
      headers: { Authorization: "{{ env.DESK_TOKEN }}" },
    },
  }),
  "template/SKILL.md": skillFile("template", "Fill me in."),
  "tools/x.md": "The tool.",
};

test.skipIf(noGit)("owner/repo installs a marketplace's plugins, and lists what it leaves", async () => {
  onGitHub({ market, far: { "SKILL.md": "---\ndescription: Has no name.\n---\nGo." } });
  const { winch, lockText } = openProject();
  const report = await winch.add("acme/market", { yes: true });
  expect(report.skills.map(({ skill, action, asks }) => [skill, action, asks])).toEqual([
    ["forms", "installed", []],
    ["memo", "installed", []],
    ["tickets", "installed", ["network desk.example", "variable DESK_TOKEN"]],
  ]);
  expect(report.not_taken).toEqual([
    "the hooks of office",
    "../gone.md, which memo links to and the source lacks",
    expect.stringContaining("--plugin far"),
    expect.stringMatching(/^broken in .* is no usable skill/),
  ]);
  expect((await winch.add("acme/market", { plugins: ["far"] })).skills).toMatchObject([{ skill: "far" }]);
  expect(JSON.parse(lockText()).skills.far.source).toBe("https://github.com/acme/far.git");
});

test.skipIf(noGit)(
  "a skill from a tree address brings what it links to, and its plugin's scripts",
  async () => {
    onGitHub({ market });
    vi.stubEnv("HOME", tempFolder());
    const script = [
      read("../forms/form.md"),
      read("../../../tools/x.md"),
      read(".plugin/scripts/sum.sh"),
      "ok",
    ];
    const { winch, model } = agentWith(script);
    await winch.add("https://github.com/acme/market/tree/release/v1/office/skills/memo");
    await winch.ask("/memo");
    expect(results(model)).toEqual([market["office/skills/forms/form.md"], "The tool.", "echo 3"]);
    await expect(winch.add("acme/market/none")).rejects.toThrow("names no folder");
  },
);

test("a skill brings the folder that it includes", async () => {
  const source = tempFolder({
    "sum/SKILL.md": "---\nname: sum\ndescription: Adds.\ninclude: [../shared]\n---\nRead shared/rules.md.",
    "shared/rules.md": "Carry the one.",
  });
  const { winch, model } = agentWith([read("shared/rules.md"), "ok"]);
  await expect(winch.add(join(source, "sum"))).rejects.toThrow("includes ../shared, which its source lacks");
  await winch.add(source);
  await winch.ask("/sum");
  expect(results(model)).toEqual(["Carry the one."]);
});

test("a lock file with the hash of a skill's folder alone still syncs", async () => {
  const source = tempFolder(market);
  const { winch, projectDir } = openProject();
  const hash = hashOfFiles(filesIn(join(source, "office/skills/memo")).files);
  const gate = { verdict: "untested", passed: 0, failed: 0, not_judged: 0 };
  const skills = { memo: { source, version: null, hash, gate } };
  writeFileSync(join(projectDir, "skillwinch.lock"), JSON.stringify({ format: 1, skills }));
  expect((await winch.sync()).skills).toMatchObject([{ action: "installed" }]);
  expect(readFileSync(join(installedDir(winch.settings.home, "memo", hash), "SKILL.md"), "utf8")).toContain(
    "Fill",
  );
});

test.each([
  ["模板.txt", "c4a3b0e5", ""],
  ["résu.txt", "72827375", ""],
  ["見本.txt", "8ca9967b", "Use 見本.txt."],
])("a zip from Windows keeps the name %s", async (name, hex, prose) => {
  const zip = Buffer.from(zipSync({ "SKILL.md": Buffer.from(prose), "NAME.txt": Buffer.from("x") }));
  for (const _place of ["header", "listing"]) zip.write(hex, zip.indexOf("NAME"), "hex");
  expect((await unpack(zip, "it")).map((file) => file.name)).toEqual(["SKILL.md", name]);
});
