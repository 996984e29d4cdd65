import { type ChildProcess, spawn } from "node:child_process";
import { lstatSync, mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { once } from "../../base/package.ts";
import { unlessFailing } from "../../base/unless-failing.ts";
import { removeTree } from "./process-folders.ts";

const made = new Map<string, ChildProcess | undefined>();
const removeAtExit = once(() => process.on("exit", () => [...made.keys()].forEach(remove)));

/** Runs a shell command when the host dies, which closes the pipe that this waits on. Kill it to call that off. */
export function afterHostDies(command: string, ...args: string[]): ChildProcess {
  const guard = spawn("/bin/sh", ["-c", `read _; ${command}`, ...args], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    cwd: "/",
    env: { PATH: process.env.PATH },
  });
  guard.on("error", () => {}).unref();
  (guard.stdin as Socket | null)?.unref();
  return guard;
}

/** Holds the temporary files of all this user's processes, so that one cover hides them all from a skill. */
export function tempParent(): string {
  const uid = process.getuid?.();
  const path = join(realpathSync(tmpdir()), `skillwinch-${uid ?? "user"}`);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const stats = lstatSync(path);
  if (uid === undefined || (stats.isDirectory() && stats.uid === uid)) return path;
  throw new Error(`${path} belongs to another user. Remove it, or set TMPDIR`);
}

function remove(path: string): void {
  // Tidying up must not fail a call that has its result. What is left is private to the user.
  unlessFailing(() => removeTree(path));
  made.get(path)?.kill("SIGKILL");
  made.delete(path);
}

/** A private folder for one sandbox's files, made on first use. */
export function tempRoot(): { path(): string; remove(): void } {
  let path: string | undefined;
  return {
    path() {
      if (path) return path;
      path = mkdtempSync(join(tempParent(), "host-"));
      // The pause lets the workers die first.
      const tidy = 'sleep 1; chmod -R u+rwX "$0"; rm -rf "$0"';
      made.set(path, process.platform === "win32" ? undefined : afterHostDies(tidy, path));
      removeAtExit();
      return path;
    },
    remove() {
      if (path && made.has(path)) remove(path);
    },
  };
}
