// Sets aside the protected paths that a run's commands have made and that the run hasn't looked at yet, because it
// was killed or they are still running. Every process does this before it loads settings or skills.
import type { ChildProcess } from "node:child_process";
import * as fs from "node:fs";
import { resolve } from "node:path";
import { packagePath } from "../base/package.ts";
import { isInside, realPathOf, statOf } from "../base/paths.ts";
import { unlessFailing } from "../base/unless-failing.ts";
import { resolveSettings, type Settings, type SettingsOptions } from "../config/settings.ts";
import { SETTINGS } from "../config/table.ts";
import { afterHostDies } from "../sandbox/process/temp-root.ts";
import { allOpenWork, LAST_MOMENTS_MS, type OpenWork } from "./open-work.ts";
import { Protection, type ProtectionOptions } from "./protected.ts";
import { writeWhole } from "./whole-files.ts";

/** A busy machine may miss several heartbeats before a kill. What is set aside wrongly is only moved. */
const AFTER_HEARTBEAT_MS = 300;

type Noted = ProtectionOptions & { known: string[] };
type ReportList = "reports" | "warnings";

export function noteProtected(work: OpenWork, options: ProtectionOptions, known: Set<string>): void {
  const { folder, home, projectDir, trustedRoots, setAsideIn } = options;
  const noted: Noted = { folder, home, projectDir, trustedRoots, setAsideIn, known: [...known] };
  writeWhole(work.pathOf("protected"), JSON.stringify(noted));
}

function notedIn(work: OpenWork): Noted | undefined {
  return unlessFailing(() => JSON.parse(fs.readFileSync(work.pathOf("protected"), "utf8")));
}

export function keepReports(work: OpenWork, list: ReportList, reports: string[]): void {
  // The run may end meanwhile, and take its folder with it.
  for (const report of reports) unlessFailing(() => fs.appendFileSync(work.pathOf(list), `${report}\0`));
}

export function takeReports(work: OpenWork, list: ReportList = "reports"): string[] {
  const path = work.pathOf(list);
  if (!fs.existsSync(path)) return [];
  const reports = unlessFailing(() => fs.readFileSync(path, "utf8").split("\0").slice(0, -1)) ?? [];
  fs.rmSync(path, { force: true });
  return reports;
}

/** Gives a sentence about each path, and keeps those for the run. `concerns` picks the folders to look at. */
export function setAsideLeftBy(work: OpenWork, concerns = (_noted: Noted) => true): string[] {
  const { aliveAt } = work;
  const noted = aliveAt && notedIn(work);
  if (!noted || !concerns(noted)) return [];
  const earlier = takeReports(work, "warnings");
  const until = aliveAt + AFTER_HEARTBEAT_MS;
  if ((statOf(work.pathOf("checked"))?.mtimeMs ?? 0) > until) return earlier;
  const isOver = Date.now() > until;
  const reports = new Protection(noted, new Set(noted.known)).setAside(until);
  keepReports(work, "reports", reports);
  if (isOver) unlessFailing(() => fs.writeFileSync(work.pathOf("checked"), ""));
  return [...earlier, ...reports];
}

/** Has `setAsideAfterKill` called if this process dies. Kill the process that this returns to call it off. */
export function guardAgainstKill(work: OpenWork): ChildProcess {
  const program = packagePath("dist", "after-kill.mjs");
  return afterHostDies('exec "$0" "$@"', process.execPath, program, work.folder);
}

/** Nobody is there to read a warning, so the next process gives it. */
export function setAsideAfterKill(work: OpenWork, diedAt: number): void {
  const noted = work.aliveAt && notedIn(work);
  if (!noted) return;
  const reports = new Protection(noted, new Set(noted.known)).setAside(diedAt + LAST_MOMENTS_MS);
  for (const list of ["reports", "warnings"] as const) keepReports(work, list, reports);
}

/** Says whether anything was set aside. */
export function setAsideUnchecked(projectDir: string, home: string): boolean {
  const concerns = ({ folder, home: theirs }: Noted) =>
    theirs === home || isInside(folder, realPathOf(projectDir)) || isInside(realPathOf(projectDir), folder);
  const reports = allOpenWork(home).flatMap((work) => setAsideLeftBy(work, concerns));
  for (const report of reports) process.emitWarning(report);
  return reports.length > 0;
}

/** The settings, without any file that a command has made. Such a file may name another state folder, so the usual one comes first. */
export function checkedSettings(options: SettingsOptions): Settings {
  const projectDir = resolve(options.projectDir ?? ".");
  const named = options.home ?? (options.env ?? process.env).SKILLWINCH_HOME;
  const usual = resolve(projectDir, typeof named === "string" && named ? named : SETTINGS.home.default);
  setAsideUnchecked(projectDir, usual);
  const settings = resolveSettings(options);
  const isStale = settings.home !== usual && setAsideUnchecked(projectDir, settings.home);
  return isStale ? resolveSettings(options) : settings;
}
