// Takes a request's words apart, so that whatever no reader has taken can be named.
import type { SkillContext } from "skillwinch";

const r = String.raw;

/** Stands where words were taken. Two spaces part what is left into phrases. */
export const GAP = "  ";

/** The step's own task where it has one. What stands in quotes is a title, and no wish. */
export function wordsOf(
  { sub_task, request }: Pick<SkillContext, "sub_task" | "request">,
  reply?: string,
): string {
  // A call or a workflow's run has only its name for a request, and a command starts with one.
  const task = (sub_task || request).replace(/^[\w.-]+$|^\/\S+/, "");
  const words = [task, reply].filter(Boolean).join(", ");
  return words.replace(/"[^"]*"|“[^”]*”|《[^》]*》|「[^」]*」/g, GAP);
}

/** Matches `thing` where it is ruled out: "not in Cedar", "上午我没空". */
export function refusalOf(thing: string): RegExp {
  const before = r`(?:\bnot|\b\w+n['’]t(?: do| make| use| book)?|\b(?:except|excluding|avoid(?:ing)?|other than|apart from|any(?:\w+| \w+) but|busy|away|no)) +(?:(?:in|on|at|from|between|during|for|the|all) +)*|(?:不要|别|不在|除了|避开|不能|不用)(?:安排|[放排订用])?在? *`;
  const after = r` +(?:(?:is|are|does|do|wo)(?:n['’]t| not)(?: work| good| possible)?|(?:is|are) (?:out|bad|no good|busy))| *我?们?都?(?:不行|没空|有事|不方便|不在|不可以|没时间|除外|(?:不要|别)(?:安排|排)(?=$|[,。;]))`;
  return new RegExp(`(?:${before})(?:${thing})(?:[以之]外)?|(?:${thing})(?:${after})`, "gi");
}

/** A request's words, out of which each wish is taken as it is read. */
export class Reader {
  constructor(public text: string) {}

  take(pattern: RegExp): string[] | undefined {
    const found = this.text.match(pattern) ?? undefined;
    this.text = this.text.replace(pattern, GAP);
    return found;
  }

  amount(pattern: RegExp): number {
    return Number(this.take(pattern)?.[1] ?? 0);
  }
}
