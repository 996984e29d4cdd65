// Splits and merges the files in which a manifest is written.
import { join, relative, sep } from "node:path";
import { canonicalJson, type JsonObject } from "../base/json.ts";
import { isInside } from "../base/paths.ts";
import type { ManifestOrigin } from "./fields.ts";
import type { Problem } from "./manifest.ts";
import { type SourceFiles, Unreadable } from "./source-files.ts";
import { withSpellings } from "./spellings.ts";
import { lineAt, lineOf, parseYaml, type YamlDocument } from "./yaml.ts";

export interface Markdown {
  frontMatter?: YamlDocument;
  body: string;
  /** The file's line number for a line of the body. */
  fileLine(bodyLine: number): number;
}

export function splitMarkdown(text: string, path: string): Markdown {
  const opening = /^\s*---[ \t]*\n/.exec(text)?.[0];
  let frontMatter: YamlDocument | undefined;
  let rest = text;
  if (opening) {
    const closing = /^---[ \t]*$/m.exec(text.slice(opening.length));
    if (!closing) {
      const where = { path, line: lineAt(text, opening.length - 1) };
      throw new Unreadable(
        where,
        "The front matter is never closed.",
        'Add a line "---" after its last field.',
      );
    }
    const end = opening.length + closing.index;
    frontMatter = parseYaml(opening.replace(/[^\n]/g, "") + text.slice(opening.length, end), path);
    rest = text.slice(end + closing[0].length);
  }
  const fromBody = rest.replace(/^\s*\n/, "");
  return {
    frontMatter,
    body: fromBody.trimEnd(),
    fileLine: (bodyLine) => lineAt(text, text.length - fromBody.length) + bodyLine - 1,
  };
}

/** The fields of all the documents. Where two give one field, the later wins. */
export function mergeDocuments(documents: YamlDocument[], problems: Problem[]): JsonObject {
  let merged: JsonObject = {};
  for (const { path, text, values: written, warnings } of documents) {
    const values = withSpellings(written);
    problems.push(...warnings);
    for (const key of Object.keys(values).filter((key) => Object.hasOwn(merged, key))) {
      const isTitle = key === "name" && "id" in values;
      if (isTitle || canonicalJson(merged[key]) === canonicalJson(values[key])) continue;
      const message = `"${key}" differs from the front matter's, and replaces it.`;
      const fix = "Keep the field in one of the two files.";
      problems.push({ path, line: lineOf(text, [key]), severity: "warning", message, fix });
    }
    merged = { ...merged, ...values };
  }
  return merged;
}

export function locateIn(
  documents: YamlDocument[],
  fallbackPath: string,
): NonNullable<ManifestOrigin["locate"]> {
  return (at) => {
    const document = documents.findLast(({ values }) => Object.hasOwn(values, at[0] ?? ""));
    return document
      ? { path: document.path, line: lineOf(document.text, at) ?? 1 }
      : { path: documents.at(-1)?.path ?? fallbackPath, line: 1 };
  };
}

export function schemaFilesIn(files: SourceFiles): NonNullable<ManifestOrigin["schemaFile"]> {
  return (name) => {
    const text = files.read(name);
    return text === undefined ? undefined : parseYaml(text, join(files.dir, name)).values;
  };
}

/** The folders between the root and a skill's folder or a workflow's file. */
export function domainOf(path: string, root: string): string[] {
  if (path.startsWith(root + sep))
    return path
      .slice(root.length + 1)
      .split(sep)
      .slice(0, -1);
  return isInside(root, path) ? relative(root, path).split(sep).slice(0, -1) : [];
}
