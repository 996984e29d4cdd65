// The library as one scan found it, which later edits don't change.
import { sha256 } from "../base/hash.ts";
import { didYouMean } from "../base/suggest.ts";
import type { SkillSettings } from "../skill/manifest.ts";
import { type Problem, rolesOfAll, type Skill, type SkillCard } from "../skill/manifest.ts";
import type { HostToolEffects } from "../skill/tools.ts";
import { sortDependencies } from "./dependencies.ts";
import { cardOf, type Folder } from "./folder.ts";
import { type Consent, holderOf, isGranted, versionOf } from "./grants/consent.ts";
import { applyGrants } from "./grants/grants.ts";
import { goneError, outlineOf, rereadSkill, rootOf } from "./manifests.ts";
import { type Names, resolveNames } from "./names.ts";
import { type RootOptions, resolvePath, trustTest } from "./roots.ts";
import type { Scan } from "./scan.ts";
import type { Snapshot, Trial } from "./types.ts";

export interface SnapshotOptions extends RootOptions {
  settings: Record<string, SkillSettings>;
  /** Skills defined in code. They win over folders with the same name. */
  defined: Skill[];
  hostTools?: HostToolEffects;
  trial?: Trial;
}

export interface Mounted {
  skills: Skill[];
  problems: Problem[];
}

/** What a snapshot rests on beside the scan. */
export interface State {
  consent: Consent;
  mounted?: Mounted;
  /** The folders of installed skills. */
  singles: ReadonlySet<string>;
  /** Last good versions, by the folder that is now broken. */
  standIns: ReadonlyMap<string, Skill[]>;
  hashOf(skill: Skill): string;
}

/** Manifests that a scan has just read, by fingerprint, so that they needn't be read a second time. */
export interface ManifestCache {
  skills: Map<string, Skill>;
  /** Whether a manifest stays after it has been handed out. */
  lasting: boolean;
}

function settingsByName({ settings, projectDir }: SnapshotOptions, names: Names, problems: Problem[]) {
  const byName = new Map<string, SkillSettings>();
  for (const [name, own] of Object.entries(settings)) {
    const card = names.find(name);
    if (card) byName.set(card.name, { ...byName.get(card.name), ...own });
    else {
      const known = names.cards.flatMap((other) => (other.roles ? [] : other.name));
      const message = `The settings name a skill "${name}" that is not in the library.`;
      const fix = didYouMean(name, known).trim() || "Add the skill, or remove its settings.";
      problems.push({ path: projectDir, severity: "warning", message, fix, skill: name });
    }
  }
  return byName;
}

function standInProblem({ path, name, roles }: Skill): Problem {
  const message = `The last good version of "${name}" stays live, because its files now have an error.`;
  return { path, severity: "warning", message, fix: "Mend the error.", skill: name, roles };
}

export function snapshotOf(
  scan: Scan,
  held: ManifestCache,
  state: State,
  options: SnapshotOptions,
): Snapshot {
  const { consent, singles } = state;
  const folders = [...scan.folders.values()];
  const standIns = [...state.standIns.values()].flat().map((skill): Skill => ({ ...skill, stands_in: true }));
  const cardsIn = ({ path, cards = [] }: Folder) =>
    state.standIns.has(path) ? [...cards, ...(state.standIns.get(path) ?? []).map(cardOf)] : cards;
  const inCode = [...options.defined, ...(state.mounted?.skills ?? [])];
  const names = resolveNames([...inCode.map(cardOf), ...folders.flatMap(cardsIn)]);
  const { order, withheld, problems: unmet } = sortDependencies(names, scan.folders);
  const cards = withheld.size > 0 ? names.cards.filter(({ name }) => !withheld.has(name)) : names.cards;
  const ownProblems = ({ path, problems = [] }: Folder) => {
    const roles = rolesOfAll(state.standIns.get(path) ?? []);
    return roles ? problems.map((problem) => ({ roles, ...problem })) : problems;
  };
  const problems = [
    ...folders.flatMap((folder) => (folder.problems ? ownProblems(folder) : [])),
    ...standIns.map(standInProblem),
    ...scan.problems,
    ...(state.mounted?.problems ?? []),
    ...names.problems,
    ...unmet,
  ];
  const settings = settingsByName(options, names, problems);
  const defined = new Map(inCode.toReversed().map((skill) => [skill.name, skill]));
  const isTrusted = trustTest({ ...options, trust: [...options.trust, ...consent.trusted] });
  const hasGrants = new Set(consent.grants.map(({ skill }) => skill));
  const loaded = new Map<string, { plain: Skill; granted?: Skill }>();
  const withAccess = new WeakMap<Skill, Skill>();

  function read(card: SkillCard): { plain: Skill; granted?: Skill } | undefined {
    const skill =
      defined.get(card.name) ??
      standIns.find(({ fingerprint }) => fingerprint === card.fingerprint) ??
      held.skills.get(card.fingerprint) ??
      rereadSkill(card, rootOf(card, scan.folders));
    if (!held.lasting) held.skills.delete(card.fingerprint);
    if (!skill) return undefined;
    const onTrial = options.trial?.folders.includes(skill.path) === true;
    const withGrants = (granted: boolean): Skill => ({
      ...applyGrants(skill, {
        trusted: defined.has(card.name) || (!singles.has(skill.root) && isTrusted(skill.path, skill.root)),
        granted,
        hostTools: options.hostTools,
        settings: settings.get(card.name),
        resolvePath: (path) => resolvePath(path, options),
      }),
      depends_on: card.depends_on,
    });
    const plain = withGrants(onTrial && options.trial?.granted === true);
    return { plain, granted: plain.requested && hasGrants.has(card.name) ? withGrants(true) : undefined };
  }

  function loadGranted(card: SkillCard): Skill {
    const versions = loaded.get(card.name) ?? read(card);
    if (!versions) throw goneError(card);
    loaded.set(card.name, versions);
    if (!versions.granted) return versions.plain;
    // An edit to a script makes no new snapshot, yet it ends a grant.
    const hash = state.hashOf(versions.plain);
    if (!isGranted(consent, card.name, hash)) return versions.plain;
    if (versions.granted.granted_for !== hash) versions.granted = { ...versions.granted, granted_for: hash };
    return versions.granted;
  }

  function load(card: SkillCard): Skill {
    const skill = loadGranted(card);
    const kept = consent.access.filter((each) => each.skill === holderOf(skill));
    if (kept.length === 0) return skill;
    const hash = versionOf(skill, state.hashOf);
    const access = kept.find((each) => each.hash === hash)?.access;
    if (!access) return skill;
    if (withAccess.get(skill)?.granted_for !== hash)
      withAccess.set(skill, { ...skill, access, granted_for: hash });
    return withAccess.get(skill) ?? skill;
  }

  return Object.freeze({
    id: sha256(cards.map((card) => `${card.name}\0${card.fingerprint}`).join("\0")),
    ...(options.tenant && { tenant: options.tenant }),
    cards: Object.freeze(cards),
    problems: Object.freeze(problems),
    order: Object.freeze(order),
    find(name: string) {
      const card = names.find(name);
      return card && withheld.has(card.name) ? undefined : card;
    },
    peek: (card: SkillCard) =>
      (loaded.get(card.name) ?? read(card))?.plain ?? outlineOf(card, rootOf(card, scan.folders)),
    load,
  });
}
