// What an agent may not read or change in the user's folder, because it holds keys or decides what runs there later.
import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isInside, realPathOf, statOf } from "../base/paths.ts";
import { unlessFailing } from "../base/unless-failing.ts";
import { SETTINGS_FILE } from "../config/files.ts";
import { wayTo } from "./changes.ts";
import { pathFrom, refuse } from "./files.ts";
import { gitControlPaths, runsNothing } from "./git-paths.ts";
import { isCache, isEnvName } from "./left-out.ts";
import { childOf, leftOutOf, lstatOf, type Tree } from "./tree.ts";

const REASONS = {
  env: "is a .env file, which may hold keys",
  state: "is Skillwinch's state folder",
  settings: "holds Skillwinch's settings",
  skills: "is a folder of trusted skills",
  git: "is among git's hooks and configuration",
};
type Kind = keyof typeof REASONS;
const isHidden = (kind: Kind) => kind === "env" || kind === "state";

export interface ProtectionOptions {
  folder: string;
  home: string;
  projectDir: string;
  trustedRoots: string[];
  /** Where what a command has made of these is moved to. */
  setAsideIn: string;
}

const SPECIAL_NAME = /^(\.env|\.git$|\.?skillwinch)/i;

/** These count at any depth, since any folder becomes a project when the command is run in it. */
function kindByName(host: string): Kind | undefined {
  const name = basename(host).toLowerCase();
  if (isEnvName(name)) return statOf(host)?.isDirectory() ? undefined : "env";
  if (name === ".skillwinch") return "state";
  return name === SETTINGS_FILE || name === "skillwinch.lock" ? "settings" : undefined;
}

/** Resolves the links on the way to a path that may not exist. */
function realWayTo(path: string): string {
  if (fs.existsSync(path) || dirname(path) === path) return realPathOf(path);
  const target = unlessFailing(() => fs.readlinkSync(path));
  const folder = realWayTo(dirname(path));
  return target ? resolve(folder, target) : join(folder, basename(path));
}

/** The files that `.env` links lead to, which hold the same keys. */
export function envLinkTargets(folder: string, tree: Tree): string[] {
  const links = [".env", ...leftOutOf(tree)].filter((path) => isEnvName(basename(path)));
  return links.map((path) => realPathOf(join(folder, path))).filter((host) => statOf(host)?.isFile());
}

/** A path is still the one that the user had while its folder is, even if that has been moved. */
function identityOf(host: string): string {
  return `${statOf(dirname(host))?.ino}/${basename(host)}/${unlessFailing(() => fs.readlinkSync(host))}`;
}

export class Protection {
  readonly #options: ProtectionOptions;
  /** What each folder held when it was last listed, so that only changed folders are listed again. */
  readonly #listed = new Map<string, { changedAt: number; folders: string[]; special: string[] }>();
  /** The identities of the protected paths that are the user's. */
  #known: Set<string> | undefined;
  /** Those that commands have made and that may stay while they run nothing. They are looked at again each time. */
  #tolerated = new Set<string>();
  /** The hooks and configuration that git would load if they existed. A sandbox can't make a missing path read-only. */
  #missingOfGit: string[] = [];

  constructor(options: ProtectionOptions, known?: Set<string>) {
    this.#options = options;
    this.#known = known;
  }

  /** The snapshot's listings spare a second walk. */
  learnListings(tree: Tree): void {
    for (const [folder, { changedAt, folders, names }] of tree)
      this.#listed.set(folder, {
        changedAt,
        folders,
        special: names.filter((name) => SPECIAL_NAME.test(name)),
      });
  }

  #special(folder: string, found: string[]): string[] {
    const host = join(this.#options.folder, folder);
    const changedAt = lstatOf(host)?.ctimeMs ?? Number.NaN;
    let listing = this.#listed.get(folder);
    if (listing?.changedAt !== changedAt) {
      const entries = unlessFailing(() => fs.readdirSync(host, { withFileTypes: true })) ?? [];
      const isEntered = (name: string) =>
        ![".git", ".skillwinch"].includes(name) &&
        join(host, name) !== realPathOf(this.#options.home) &&
        (listing?.folders.includes(name) || !isCache(join(host, name)));
      listing = {
        changedAt: Date.now() - changedAt > 2000 ? changedAt : Number.NaN,
        folders: entries
          .filter((entry) => entry.isDirectory() && isEntered(entry.name))
          .map(({ name }) => name),
        special: entries.map(({ name }) => name).filter((name) => SPECIAL_NAME.test(name)),
      };
      this.#listed.set(folder, listing);
    }
    for (const name of listing.special) found.push(join(host, name));
    for (const name of listing.folders) this.#special(childOf(folder, name), found);
    return found;
  }

  /** The protected paths that bear on the workspace, whether or not they exist, and where links among them lead. */
  #find(): Map<string, Kind> {
    const { folder, home, projectDir, trustedRoots } = this.#options;
    const found = new Map<string, Kind>();
    const add = (host: string, kind: Kind) => {
      for (const path of [host, realWayTo(host)]) {
        const around = kind === "skills" && isInside(path, folder);
        if ((around || isInside(folder, path)) && !found.has(path)) found.set(around ? folder : path, kind);
      }
    };
    const addWithLinks = (host: string, kind: Kind) => {
      add(host, kind);
      for (const entry of unlessFailing(() => fs.readdirSync(host, { withFileTypes: true })) ?? [])
        if (entry.isSymbolicLink()) add(realWayTo(join(host, entry.name)), kind);
    };
    add(resolve(home), "state");
    const ofProject = [".env", SETTINGS_FILE, "skillwinch.lock"].map((name) => resolve(projectDir, name));
    const above = wayTo(folder)
      .slice(0, -1)
      .map((path) => join(path || "/", ".git"))
      .filter(lstatOf);
    for (const host of [...ofProject, ...above, ...this.#special("", [])]) {
      const kind = kindByName(host);
      if (kind) add(host, kind);
      else if (basename(host).toLowerCase() === ".git")
        for (const path of gitControlPaths(host)) addWithLinks(path, "git");
    }
    for (const root of trustedRoots) addWithLinks(resolve(projectDir, root), "skills");
    return found;
  }

  /** `adopt` says that no command can have made what is new, so it is the user's. `known` is given when it has grown. */
  restrictions({ adopt }: { adopt: boolean }): { hidden: string[]; readOnly: string[]; known?: Set<string> } {
    const all = [...this.#find()];
    const found = all.filter(([host]) => lstatOf(host));
    this.#missingOfGit = all.flatMap(([host, kind]) => (kind === "git" && !lstatOf(host) ? host : []));
    const fresh = (adopt ? found.map(([host]) => identityOf(host)) : []).filter(
      (identity) => !this.#known?.has(identity) && !this.#tolerated.has(identity),
    );
    const hasGrown = !this.#known || fresh.length > 0;
    if (hasGrown) this.#known = new Set([...(this.#known ?? []), ...fresh]);
    const there = found.filter(([host]) => fs.existsSync(host) && realPathOf(host) === host);
    const hidden = there.filter(([, kind]) => isHidden(kind)).map(([host]) => host);
    const isOpen = (host: string) => !hidden.some((other) => isInside(other, host));
    const readOnly = there.map(([host]) => host).filter(isOpen);
    return { hidden, readOnly, known: hasGrown ? this.#known : undefined };
  }

  /** Gives the check of a file tool's path. Case is ignored, as some file systems ignore it. */
  guard(access: "read" | "write"): (path: string) => void {
    const { folder } = this.#options;
    const found = new Map([...this.#find()].map(([host, kind]) => [host.toLowerCase(), kind]));
    return (path) => {
      for (const step of ["", ...wayTo(path)]) {
        const host = join(folder, step);
        const ofGit = /(^|\/)\.git(\/(hooks|config|config\.worktree|commondir))?$/i.exec(step);
        const byName = ofGit && (ofGit[2] || step === path) ? "git" : step ? kindByName(host) : undefined;
        const kind = found.get(host.toLowerCase()) ?? byName;
        if (!kind || (access === "read" && !isHidden(kind))) continue;
        const subject = step === path ? "it" : step || "the workspace";
        throw refuse(
          `${path} can't be ${access === "read" ? "read" : "changed"}: ${subject} ${REASONS[kind]}.`,
        );
      }
    };
  }

  /** Moves the protected paths that aren't the user's, and were made by the time `until`. Gives a sentence about each. */
  setAside(until = Number.POSITIVE_INFINITY): string[] {
    return this.#setAside(this.#known ? [...this.#find()] : [], until);
  }

  /** Looks only at the repositories that were there before the command, and so is cheap enough to do while it runs. */
  setAsideInRepositories(commandMayHaveWorked: () => boolean): string[] {
    const made = this.#missingOfGit.filter(lstatOf).map((host): [string, Kind] => [host, "git"]);
    return made.length > 0 && commandMayHaveWorked() ? this.#setAside(made, Number.POSITIVE_INFINITY) : [];
  }

  #setAside(paths: [string, Kind][], until: number): string[] {
    const { folder, home, setAsideIn: destination } = this.#options;
    const known = this.#known;
    const reports: string[] = [];
    for (const [host, kind] of paths) {
      const stats = lstatOf(host);
      if (host === folder || !stats || stats.ctimeMs > until || known?.has(identityOf(host))) continue;
      if (isInside(host, realPathOf(home)) || (kind === "git" && runsNothing(host, folder))) {
        this.#tolerated.add(identityOf(host));
        continue;
      }
      // Where a link leads to it, the link is moved, since what it leads to may be outside the workspace.
      const way = wayTo(pathFrom(folder, host));
      const path =
        way.find((step) => lstatOf(join(folder, step))?.isSymbolicLink()) ?? (way.at(-1) as string);
      fs.mkdirSync(destination, { recursive: true, mode: 0o700 });
      const kept = join(fs.mkdtempSync(join(destination, "item-")), basename(path));
      move(join(folder, path), kept);
      reports.push(`${path} ${REASONS[kind]}, so a command may not make it. It was moved to ${kept}.`);
    }
    return reports;
  }
}

function move(from: string, to: string): void {
  try {
    fs.renameSync(from, to);
  } catch (error) {
    // Another process has just set it aside.
    if (!lstatOf(from)) return;
    if ((error as NodeJS.ErrnoException).code !== "EXDEV") throw error;
    fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    fs.rmSync(from, { recursive: true });
  }
}
