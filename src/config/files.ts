import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf } from "../base/errors.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { loadLibrary } from "../base/libraries.ts";
import { MAX_SOURCE_BYTES } from "../skill/source-files.ts";
import { withSpellings } from "../skill/spellings.ts";
import { loadBounded } from "../skill/yaml.ts";

export const SETTINGS_FILE = "skillwinch.yaml";

export function settingsError(message: string): InputError {
  return new InputError("SETTINGS_INVALID", message);
}

function readIfPresent(path: string): string | undefined {
  try {
    if (statSync(path).size > MAX_SOURCE_BYTES) throw new Error("it is over the limit of 4 MB.");
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)).replace(/\r\n?/g, "\n");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // Python users often keep a virtual environment in a folder named .env.
    if (code === "ENOENT" || code === "EISDIR") return undefined;
    if (error instanceof TypeError) throw settingsError(`${path} is not UTF-8 text. Save it as UTF-8.`);
    throw settingsError(`Can't read ${path}: ${messageOf(error)}`);
  }
}

export function readDotEnv(projectDir: string): Record<string, string> {
  const source = readIfPresent(join(projectDir, ".env"));
  // Node.js's own `parseEnv` loses the variable after a line that has no `=`.
  return source ? loadLibrary<typeof import("dotenv")>("dotenv").parse(source) : {};
}

export function readSettingsFile(projectDir: string): JsonObject {
  const source = readIfPresent(join(projectDir, SETTINGS_FILE));
  // A file of comments alone, as `init` writes it, needs no parser.
  if (!source || !/^[ \t]*[^#\s]/m.test(source)) return {};
  let document: unknown;
  try {
    document = loadBounded(source) ?? {};
  } catch (error) {
    throw settingsError(`${SETTINGS_FILE} is not valid YAML: ${messageOf(error).split("\n")[0]}`);
  }
  if (!isObject(document)) throw settingsError(`${SETTINGS_FILE} must hold "key: value" lines.`);
  return withSpellings(document);
}
