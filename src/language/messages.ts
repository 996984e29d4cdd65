// What the runtime itself says to a user, in each language.

import { type Json, stringifyJson } from "../base/json.ts";
import type { Language } from "./detect.ts";

/** A failure is reported in these fixed words, so that no model can talk it away. */
export const MESSAGES = {
  en: {
    and: ", ",
    failed: (step: string, cause: string) => `Step ${step} failed: ${cause}`,
    didNotWork: (cause: string) => `That didn't work. ${cause}`,
    cannotHelp: "Sorry, I can't help with that.",
    more: (count: number) => `${count} more steps failed.`,
    notRun: (steps: string) => `Not run: ${steps}.`,
    dropped: (steps: string) => `Left out as too uncertain: ${steps}.`,
    notDone: (parts: string) => `Not done: ${parts}.`,
    unused: (parts: string) => `No step used: ${parts}.`,
    outOfSteps: "The plan reached its limit on steps, so the task may be unfinished.",
    files: (paths: string) => `Files: ${paths}`,
    noReplan: "The model could not choose what follows, so the task may be unfinished.",
    outOfReplans: "Stopped at the limit on replanning, so the task may be unfinished.",
    unfinished: (task: string, calls: number, last: string | undefined) =>
      `Still unfinished: "${task}". Its work is kept (${calls} tool calls), and resume goes on from there.${last ? ` It had come to: ${last}` : ""}`,
    closePage: "You can close this page and return to the terminal.",
    noSkill: "No skill clearly fits this request.",
    nearest: (names: string) =>
      ` The nearest: ${names}. Call one as /name, or let a model choose: --model provider:name.`,
    onHold: {
      approval: "This needs approval before it can go ahead.",
      later: "This is under way, and will go on by itself.",
      access: "This needs permission before it can go ahead.",
      outcome: "This was interrupted, and somebody has to check whether it went through.",
    },
    several: (form: string) => `You can answer as ${form}`,
    hadNoTools: "The model wrote this with no tools, so it saved no file and ran no command.",
    dryRun: {
      writes: (skill: string, params: Json) =>
        `Dry run: ${skill} was not run. It would write with ${stringifyJson(params)}`,
      needsWrite: (skill: string, params: Json) =>
        `Dry run: ${skill} was not run, because it needs the result of a write. It would run with ${stringifyJson(params)}`,
      choice: (step: string) =>
        `Dry run: the choice at ${step} depends on a write, so each branch that it might take is rehearsed.`,
      loop: (step: string) =>
        `Dry run: the items of ${step} depend on a write, so one item stands for them all.`,
    },
    abandoned: {
      withdrawn: (skills: string, _params: string) =>
        `All right, I have dropped the request for ${skills}. Nothing was run.`,
      other_request: (skills: string, _params: string) =>
        `You asked for something else, so I have dropped the request for ${skills} and run nothing for it. If the new request is still unanswered, send it by itself.`,
      unanswered: (skills: string, params: string) =>
        `I still have no value for ${params}, so I have stopped without running ${skills}. Ask again when you have it.`,
    },
    plan: "The plan, which has not been run:",
  },
  zh: {
    and: "、",
    failed: (step: string, cause: string) => `步骤 ${step} 失败：${cause}`,
    didNotWork: (cause: string) => `没有办成。${cause}`,
    cannotHelp: "抱歉，这件事我帮不上忙。",
    more: (count: number) => `另有 ${count} 个步骤失败。`,
    notRun: (steps: string) => `未执行：${steps}。`,
    dropped: (steps: string) => `因把握不足而略去：${steps}。`,
    notDone: (parts: string) => `未完成：${parts}。`,
    unused: (parts: string) => `没有步骤用到：${parts}。`,
    outOfSteps: "计划已达到步骤数上限，任务可能尚未完成。",
    files: (paths: string) => `文件：${paths}`,
    noReplan: "模型未能确定后续步骤，任务可能尚未完成。",
    outOfReplans: "已达到重新规划的次数上限，任务可能尚未完成。",
    unfinished: (task: string, calls: number, last: string | undefined) =>
      `尚未完成：“${task}”。已做的工作已保留（${calls} 次工具调用），可用 resume 继续。${last ? `最后的进展：${last}` : ""}`,
    closePage: "可以关闭此页面，返回终端。",
    noSkill: "没有明确适合这个请求的技能。",
    nearest: (names: string) =>
      `最接近的是：${names}。可以用 /名称 直接调用，或用 --model provider:name 让模型来选。`,
    onHold: {
      approval: "这项操作需要批准后才能继续。",
      later: "这项操作正在进行，之后会自动继续。",
      access: "这项操作需要获得授权后才能继续。",
      outcome: "这项操作中途中断，需要有人确认它是否已经生效。",
    },
    several: (form: string) => `可以这样回答：${form}`,
    hadNoTools: "以上内容由模型在没有工具的情况下写成，它没有保存任何文件，也没有运行任何命令。",
    dryRun: {
      writes: (skill: string, params: Json) =>
        `试运行：未执行 ${skill}。它将以这些参数写入：${stringifyJson(params)}`,
      needsWrite: (skill: string, params: Json) =>
        `试运行：未执行 ${skill}，因为它需要写入操作的结果。它的参数将是：${stringifyJson(params)}`,
      choice: (step: string) => `试运行：${step} 的走向取决于写入操作，因此演练了每个可能的分支。`,
      loop: (step: string) => `试运行：${step} 的条目取决于写入操作，因此用一个条目代表全部。`,
    },
    abandoned: {
      withdrawn: (skills: string, _params: string) => `好的，已取消 ${skills} 的请求，没有执行任何操作。`,
      other_request: (skills: string, _params: string) =>
        `你提出了另一件事，因此 ${skills} 的请求已结束，没有执行。如果新的请求还没有得到回答，请单独再发一次。`,
      unanswered: (skills: string, params: string) =>
        `仍未得到 ${params}，因此已停止，没有执行 ${skills}。准备好后请重新提出。`,
    },
    plan: "计划如下（尚未执行）：",
  },
} satisfies Record<Language, unknown>;

export const NO_SANDBOX_WARNING = {
  en: (problem: string, command: string) =>
    `warning: Skills run with no sandbox here: ${problem}. Only trusted skills run, and their JavaScript and Python are held to their declared files and hosts. That stops mistakes, not hostile code: programs that they start and native libraries can reach all that you can. To get a sandbox: ${command}`,
  zh: (problem: string, command: string) =>
    `警告：本机没有沙箱（${problem}）。只有受信任的技能会运行，其 JavaScript 和 Python 代码只能访问已声明的文件和主机。这能防止失误，但防不住恶意代码：技能启动的程序和原生库可以访问你能访问的一切。启用沙箱：${command}`,
};

/** Stands in for an error whose own words are not for the reader. */
export const WENT_WRONG: Record<Language, string> = {
  en: "Something went wrong on our side.",
  zh: "我们这边出了点问题。",
};

/** Names no setting or amount, which are the operator's business. */
export const OVER_BUDGET: Record<Language, string> = {
  en: "The usage limit has been reached. Please try again later.",
  zh: "已达到用量上限，请稍后再试。",
};
