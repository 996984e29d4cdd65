// The bundled libraries that are loaded on first use, from code that can't await. The build gives each a file.
import { packagePath, requireNow } from "./package.ts";

export const LAZY_LIBRARIES = [
  "ajv",
  "ajv/dist/2020.js",
  "ajv-formats",
  "chrono-node/en",
  "chrono-node/zh/hans",
  "croner",
  "decimal.js",
  "dotenv",
  "jsep",
  "jsonrepair",
  "liquidjs",
  "re2js",
] as const;

export type LazyLibrary = (typeof LAZY_LIBRARIES)[number];

export const fileNameOf = (name: LazyLibrary): string => name.replace(/\W/g, "-");

const IS_BUILT = !import.meta.url.endsWith(".ts");

export function loadLibrary<Exports>(name: LazyLibrary): Exports {
  return requireNow(IS_BUILT ? packagePath("dist/libraries", `${fileNameOf(name)}.cjs`) : name);
}
