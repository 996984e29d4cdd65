import { expect, test } from "vitest";
import { type Ended, skillwinch } from "./support/command.ts";
import { step, workflowFile } from "./support/driver-skills.ts";
import { codeSkill, sampleProject } from "./support/sample-skills.ts";

/** The arguments of each command that was printed and that holds `word`. */
function printed({ stderr }: Ended, word: string): string[][] {
  const commands = [...stderr.matchAll(/^ +skillwinch (.+)$/gm)].map(([, line = ""]) => line.split(" "));
  return commands.filter((words) => words.includes(word));
}

test("the commands printed for two unknown outcomes work, each once", async () => {
  const { dir } = sampleProject({
    ...codeSkill(
      "stall",
      { effects: "write", execution: { timeout_seconds: 1 } },
      "await new Promise((done) => setTimeout(done, 600_000));",
    ),
    ...workflowFile("flow", [{ id: "all", parallel: [step("a", "stall"), step("b", "stall")] }]),
  });
  const cut = await skillwinch(dir, ["run", "flow"]);
  const [first = [], second = []] = printed(cut, "--happened");
  const [, again = []] = printed(cut, "--did-not-happen");
  expect((await skillwinch(dir, first)).status).toBe(3);
  const repeated = await skillwinch(dir, again);
  expect(repeated.status).toBe(3);
  expect(await skillwinch(dir, second)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("closed"),
  });
  expect((await skillwinch(dir, printed(repeated, "--happened")[0] ?? [])).status).toBe(0);
});

test("the commands printed for a question and an approval work, and not for a later wait", async () => {
  const { dir } = sampleProject();
  const [form = []] = printed(await skillwinch(dir, ["ask", "transfer", "--user", "ann"]), "resume");
  const answer = form.map((word) => word.replace("VALUE", "Bo"));
  const answered = await skillwinch(dir, answer);
  expect(await skillwinch(dir, answer)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("closed"),
  });
  expect(await skillwinch(dir, printed(answered, "approve")[0] ?? [])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Sent to Bo"),
  });
  expect(await skillwinch(dir, printed(answered, "deny")[0] ?? [])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("closed"),
  });
});

test("the printed commands name an approver where one is needed, and the project for a grant", async () => {
  const { dir } = sampleProject({
    ...codeSkill("pay", { approval: "other" }, "return {};"),
    ".agents/skills/peek/skill.yaml": "name: peek\ndescription: Peeks.\npermissions: { env: [PIN] }",
    ".agents/skills/peek/main.js": "export function run() { throw new Error('No PIN'); }",
  });
  const [approve = []] = printed(await skillwinch(dir, ["call", "pay", "--user", "ann"]), "approve");
  expect((await skillwinch(dir, approve)).status).toBe(0);
  const { stderr } = await skillwinch(`${dir}/skills`, ["call", "peek", "--project", ".."]);
  expect(stderr).toContain("skillwinch grant peek --project ..");
});
