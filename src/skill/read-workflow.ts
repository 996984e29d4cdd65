import { basename, dirname } from "node:path";
import { domainOf, locateIn, schemaFilesIn } from "./documents.ts";
import { skillFrom } from "./fields.ts";
import { problemOf, type ReadResult, SourceFiles, Unreadable } from "./source-files.ts";
import { withSpellings } from "./spellings.ts";
import { parseYaml } from "./yaml.ts";

/** Blanks the parts that plan/ reads. Their unquoted placeholders aren't YAML until it has. */
function withoutSteps(source: string): string {
  let skipping = false;
  const lines = source.split("\n").map((line) => {
    if (/^[^\s#\]}-]/.test(line)) skipping = /^(steps|output|schedule|on_event) *:/.test(line);
    return skipping ? "" : line;
  });
  return lines.join("\n");
}

function readFile(files: SourceFiles, path: string, root: string): Omit<ReadResult, "sources"> {
  const source = files.read(basename(path));
  if (source === undefined) throw new Unreadable({ path }, "The file doesn't exist.", "Check the path.");
  const document = parseYaml(withoutSteps(source), path);
  const {
    workflow,
    steps: _steps,
    output: _output,
    schedule: _schedule,
    on_event: _event,
    name: title,
    ...values
  } = withSpellings(document.values);
  if (typeof workflow !== "string" || !workflow.trim()) {
    throw new Unreadable({ path, line: 1 }, "The workflow has no name.", 'Add a line "workflow: NAME".');
  }
  const { skill, problems } = skillFrom(
    { ...values, id: workflow, name: title ?? null },
    {
      path,
      root,
      domain: domainOf(path, root),
      entry: { kind: "workflow", source },
      body: "",
      fingerprint: "",
      locate: locateIn([document], path),
      schemaFile: schemaFilesIn(files),
    },
  );
  if (skill) skill.fingerprint = files.fingerprint(`${path}\0${root}`);
  const about = { skill: workflow.trim(), roles: skill?.roles };
  return {
    skill,
    problems: [...document.warnings.map((warning) => ({ ...warning, ...about })), ...problems],
  };
}

/** Reads a workflow file as a skill, without looking at its steps. It never throws. */
export function readWorkflow(path: string, root: string): ReadResult {
  const files = new SourceFiles(dirname(path), root);
  try {
    return { ...readFile(files, path, root), sources: files.sources };
  } catch (error) {
    const skill = basename(path).replace(/(\.workflow)?\.ya?ml$/i, "");
    return { problems: [{ ...problemOf(error, path), skill }], sources: files.sources };
  }
}
