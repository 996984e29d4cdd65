// What the active skills' scripts import and can't find, so that the model can ask for it all in one approval.
import { memo } from "../base/memo.ts";
import { unlessFailing } from "../base/unless-failing.ts";
import {
  absentModules,
  distributionOf,
  type Imports,
  importsOf,
} from "../sandbox/packages/missing-packages.ts";
import { findPython } from "../sandbox/process/python.ts";
import { type Access, mergeAccess } from "../skill/access.ts";
import type { PinnedSkill } from "../skill/manifest.ts";
import type { Session } from "./session.ts";

/** A pinned skill's files never change, so they are read again only for other granted packages. */
const knownImports = new WeakMap<PinnedSkill, { granted: string; imports: Imports }>();

function importsUnder(skill: PinnedSkill, access: Access): Imports {
  const granted = JSON.stringify(access.packages ?? {});
  const known = knownImports.get(skill);
  if (known?.granted === granted) return known.imports;
  const imports = importsOf({ ...skill, path: skill.dir, access }, []);
  knownImports.set(skill, { granted, imports });
  return imports;
}

async function search({ skills, host }: Session, access: Access): Promise<Access["packages"]> {
  const imports = skills.flatMap(
    (skill) => (skill.dir && unlessFailing(() => importsUnder(skill, access))) || [],
  );
  const modules = imports.flatMap(({ python }) => python);
  // A machine without Python says so itself, when a command needs it.
  const python = modules.length > 0 && (await findPython(host.resources.env).catch(() => undefined));
  const absent = python ? await absentModules(python, modules) : new Set();
  const packages = {
    python: modules.filter((name) => absent.has(name)).map(distributionOf),
    npm: imports.flatMap(({ npm }) => npm),
  };
  return mergeAccess([{ packages }]).packages;
}

/** A session has a new `access` whenever its skills or its grants change. */
const searchOnce = memo((session: Session) => memo((access: Access) => search(session, access)));

export const lackingPackages = (session: Session): Promise<Access["packages"]> =>
  searchOnce(session)(session.access);
