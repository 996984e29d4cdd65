import { resolve } from "node:path";
import type { Command } from "commander";
import { shellWord } from "../base/shell-word.ts";
import type { SettingsOptions } from "../config/settings.ts";
import type { Skillwinch } from "../coordinator/skillwinch.ts";
import { EXIT, print, printJson } from "./output.ts";

export interface GlobalFlags {
  json?: boolean;
  skills?: string[];
  home?: string;
  project?: string;
  role?: string;
  user?: string;
  tenant?: string;
  /** `true` where the flag has no name after it. */
  model?: string | true;
  baseUrl?: string;
}

/** Declares commands. It runs at every start, so each action imports its own work. */
export type CommandGroup = (program: Command, cli: Invocation) => void;

/** What the commands of one process share. */
export class Invocation {
  readonly flags: GlobalFlags;
  status: number = EXIT.done;
  #opened?: Skillwinch;

  constructor(flags: GlobalFlags) {
    this.flags = flags;
  }

  get json(): boolean {
    return this.flags.json === true;
  }

  /** Whether a person is there to answer. */
  get interactive(): boolean {
    return !this.json && Boolean(process.stdin.isTTY && process.stderr.isTTY);
  }

  get options(): SettingsOptions {
    const { json: _json, project, home, skills, model, ...rest } = this.flags;
    // A folder that was typed starts where it was typed, not at the project.
    return {
      ...rest,
      model: model === true ? undefined : model,
      projectDir: project,
      home: home && resolve(home),
      skills: skills?.map((dir) => resolve(dir)),
    };
  }

  async open(): Promise<Skillwinch> {
    const { createSkillwinch } = await import("../coordinator/skillwinch.ts");
    const onUnconfined = async () =>
      (await import("./warn-unconfined.ts")).warnUnconfined(
        (await this.open()).settings.home,
        this.command("setup sandbox"),
      );
    this.#opened ??= createSkillwinch({ ...this.options, onUnconfined });
    return this.#opened;
  }

  /** Prints a command's result, as JSON or for people. */
  show<T>(document: T, asText: (document: T) => string): void {
    if (this.json) printJson(document);
    else print(asText(document));
  }

  /** A command to type next, with the flags that make it see the same project. */
  command(words: string, instead: GlobalFlags = {}): string {
    const { json: _json, baseUrl, ...rest } = { ...this.flags, ...instead };
    const flags = Object.entries({ ...rest, "base-url": baseUrl }).flatMap(([name, values]) =>
      [values].flat().flatMap((value) => (typeof value === "string" ? `--${name} ${shellWord(value)}` : [])),
    );
    const throughNpm = ["exec", "start"].includes(process.env.npm_command ?? "");
    return [throughNpm ? "npx skillwinch" : "skillwinch", words, ...flags].join(" ");
  }

  async close(): Promise<void> {
    await this.#opened?.close();
  }
}
