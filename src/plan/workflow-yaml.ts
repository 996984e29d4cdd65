import { messageOf } from "../base/errors.ts";
import { type Json, leaves } from "../base/json.ts";
import { eventsOf, loadBounded } from "../skill/yaml.ts";
import { treeOf, type YamlNode } from "../skill/yaml-tree.ts";
import { setAside } from "./set-aside.ts";

export interface Located {
  value: Json;
  /** The line of the deepest part of the path that exists. */
  lineOf(at: (string | number)[]): number;
}

const MAX_VALUES = 100_000;

function lineFinder(text: string, root: YamlNode | undefined): Located["lineOf"] {
  const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  return (at) => {
    let [node, offset] = [root, 0];
    for (const part of at) {
      node = node?.children[0]?.key
        ? node.children.find(({ key }) => key?.text === String(part))
        : node?.children[Number(part)];
      if (node) offset = Math.max(offset, node.offset, node.key?.offset ?? 0);
    }
    return starts.findLastIndex((start) => start <= offset) + 1;
  };
}

/** Reads placeholders and unquoted conditions as they were meant. */
export function parseWorkflowYaml(source: string): Located | { problem: string; line: number } {
  const { text, restore } = setAside(source);
  try {
    const events = eventsOf(text);
    const value = loadBounded(text, events, restore);
    if ([...leaves(value)].length > MAX_VALUES)
      return { problem: `A workflow may hold up to ${MAX_VALUES} values. Move data to a file.`, line: 1 };
    return { value, lineOf: lineFinder(text, treeOf(text, events)) };
  } catch (error) {
    const { reason, mark } = error as { reason?: string; mark?: { line: number } };
    const line = Math.min((mark?.line ?? 0) + 1, text.trimEnd().split("\n").length);
    return { problem: reason ? `The syntax is invalid: ${reason}.` : messageOf(error), line };
  }
}
