import type { Readable, Writable } from "node:stream";
import type { Failure } from "../../base/errors.ts";
import type { Program } from "../types.ts";
import { boundedLog, oneLine } from "../worker/guest-input.ts";
import { type Confined, describeExit, letGo } from "./launch.ts";

export function programOf({ child, ended, relay, kill }: Confined, log: (message: string) => void): Program {
  const say = boundedLog(log);
  let printed = "";
  let refused: Failure | undefined;
  relay.onRefusal = (refusal) => {
    refused = refusal;
    say(refusal.message);
  };
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    printed = (printed + text).slice(-300);
    say(text.replace(/\n$/, ""));
  });
  letGo(child);
  return {
    stdin: child.stdin as Writable,
    stdout: child.stdout as Readable,
    ended: ended.then((ending) => oneLine(describeExit(ending, printed))),
    get refused() {
      return refused;
    },
    kill,
  };
}
