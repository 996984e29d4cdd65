import { hashJson, sha256 } from "../../src/base/hash.ts";
import type { JsonObject } from "../../src/base/json.ts";
import type { Snapshot } from "../../src/library/types.ts";
import { skillFrom } from "../../src/skill/fields.ts";
import type { Skill } from "../../src/skill/manifest.ts";

/** A snapshot of instruction skills, each given as its manifest fields and a `body`. */
export function snapshotOf(manifests: JsonObject[]): Snapshot {
  const skills = manifests.map(({ body = "", ...fields }) => {
    const { skill, problems } = skillFrom(fields, {
      path: "",
      root: "",
      domain: [],
      entry: { kind: "instructions" },
      body: String(body),
      fingerprint: hashJson([fields, body]),
    });
    if (!skill) throw new Error(`${fields.name}: ${problems[0]?.message}`);
    return skill;
  });
  const byName = new Map(skills.map((skill) => [skill.name, skill]));
  return {
    id: sha256(skills.map((skill) => skill.fingerprint).join()),
    cards: skills,
    problems: [],
    find: (name) => byName.get(name),
    load: (card) => card as Skill,
    peek: (card) => card as Skill,
  };
}
