import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../test/support/folders.ts";
import { InputError } from "../base/errors.ts";
import { resolveSettings } from "./settings.ts";

const read = (files: Parameters<typeof tempFolder>[0], env = {}) =>
  resolveSettings({ projectDir: tempFolder(files), env });

test("an empty folder gives the defaults", () => {
  const settings = read({});
  expect(settings).toMatchObject({ tokenBudget: 32_000, maxReplans: 3, trust: [], skillSettings: {} });
  expect(settings.home).toBe(join(settings.projectDir, ".skillwinch"));
  expect(settings.skills).toBeUndefined();
});

test("options win over variables, variables over .env, and .env over the file", () => {
  const projectDir = tempFolder({
    "skillwinch.yaml": "role: file\nuser: file\nmodel: a:file\nmax_replans: 0\n",
    ".env": "SKILLWINCH_ROLE=dotenv\nSKILLWINCH_USER=dotenv\nSKILLWINCH_MODEL=a:dotenv\nONLY_HERE=1\n",
  });
  const env = { SKILLWINCH_ROLE: "variable", SKILLWINCH_USER: "variable", SKILLWINCH_MODEL: "" };
  expect(resolveSettings({ projectDir, env, role: "option" })).toMatchObject({
    role: "option",
    user: "variable",
    model: "a:dotenv",
    maxReplans: 0,
    env: { ONLY_HERE: "1" },
  });
  expect(resolveSettings({ projectDir }).env.ONLY_HERE).toBe("1");
  expect(process.env.ONLY_HERE).toBeUndefined();
});

test("files as Windows saves them read the same", () => {
  const files = {
    "skillwinch.yaml": "\ufeff# mine\r\nexclude: [a, b]\r\ntrust:\r\n",
    ".env": '\ufeffSKILLWINCH_ROLE="护士"\r\n\r\n# note\r\nexport SKILLWINCH_TOKEN_BUDGET = 900\r\n',
  };
  expect(read(files)).toMatchObject({ exclude: ["a", "b"], trust: [], role: "护士", tokenBudget: 900 });
});

test("lists come from variables, and folders start at the project", () => {
  const settings = read(
    { ".env/bin/python": "" },
    { SKILLWINCH_SKILLS: `a${delimiter}b`, SKILLWINCH_EXCLUDE: "x, y" },
  );
  expect(settings.skills).toEqual([join(settings.projectDir, "a"), join(settings.projectDir, "b")]);
  expect(settings.exclude).toEqual(["x", "y"]);
});

test.each([
  ["skillwinch.yaml", "modle: x", 'Did you mean "model"?'],
  ["skillwinch.yaml", "baseUrl: http://x", 'Did you mean "base_url"?'],
  ["skillwinch.yaml", "role: a\nmodel: [", "not valid YAML"],
  ["skillwinch.yaml", "- a", "key: value"],
  ["skillwinch.yaml", "token_budget: lots", 'token_budget must be a whole number, 1 or more, not "lots"'],
  ["skillwinch.yaml", "base_url: localhost:8080", "http or https"],
  ["skillwinch.yaml", "zone: Mars/Base", "IANA"],
  ["skillwinch.yaml", "api_key: sk-1", "SKILLWINCH_API_KEY"],
  ["skillwinch.yaml", "skill_settings: {mail: {aproval: never}}", 'Did you mean "approval"?'],
  ["skillwinch.yaml", "skill_settings: {mail: {approval: true}}", "always, other, never"],
  [".env", "SKILLWINCH_MODLE=x", "Did you mean SKILLWINCH_MODEL?"],
  [".env", Buffer.from("\ufeffA=1", "utf16le"), "UTF-8"],
])("%s with %s is refused in one line", (name, content, words) => {
  const attempt = () => read({ [name]: content });
  expect(attempt).toThrow(InputError);
  expect(attempt).toThrow(words);
  expect(attempt).toThrow(/^[^\n]+$/);
});

test("a stray line or an open quote in .env takes no other variable with it", () => {
  const { env } = read({ ".env": 'My keys\nA=1\nB="open\nC=3\nD="4"\n' });
  expect(env).toMatchObject({ A: "1", C: "3", D: "4" });
});

test("a name that looks like a number keeps its spelling", () => {
  const settings = read({ "skillwinch.yaml": "user: 007\ntenant: 1.10 # ours\nmax_replans: 2\n" });
  expect(settings).toMatchObject({ user: "007", tenant: "1.10", maxReplans: 2 });
});
