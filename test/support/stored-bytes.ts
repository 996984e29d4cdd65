import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";

/** Reads in another process, since closing a database's file in this one would drop its locks. */
export function storedBytes(home: string): string {
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  const print = "for (const path of process.argv.slice(1)) process.stdout.write(fs.readFileSync(path))";
  return execFileSync(process.execPath, ["-e", print, ...paths], { encoding: "latin1", maxBuffer: 1 << 28 });
}
