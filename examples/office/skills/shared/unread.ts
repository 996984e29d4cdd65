// Names the words of a request that no reader took, so that no wish is passed over in silence.
import { markdown } from "./text.ts";

const r = String.raw;

/** Words that any request to these skills may hold. None rules a thing out or orders two things in time. */
const PLAIN_ENGLISH = `a an the this that it its there here i me my we us our you them her him he she they all any some anything
  is are am be was were do does did have has had got can could would will should shall may must let lets need needs want wants like
  please pls thanks thank hi hello hey kindly just also too then and but so if plus to of for in on at from with between into up
  what whats which who when where how many much tell show list see check look looks find get give make put add create know help
  arrange schedule scheduled set organise organize book booked reserve plan planned hold invite inviting including send out
  meet meeting meetings event events appointment appointments calendar agenda invitation invitations invites call called titled
  room rooms conference space free available open vacant empty busy people seats seat fit fits come attend join sure ish least about around roughly
  time times slot day days start starts starting begin begins beginning end ends ending finish finishes finished done last lasts lasting long
  sometime anytime anywhere sharp works fine ok okay ideally preferably possible maybe quick short coming happening going`;
const PLAIN_CHINESE = `请问 请 麻烦 帮忙 帮 给 我们 咱们 大家 他们 我 你好 你 他 她 想要 想 需要 要 能够 能 可以 可用 谢谢 一下 一起 然后 并且 并 再 顺便 同时 还有 还 也 都 就 把 将 为
  安排 组织 召开 举行 预订 预定 预约 订 定 约 开会 开始 结束 开完 开 新建 创建 添加 加到 加 查询 查看 查 看看 看 找 列出 显示 告诉 邀请 叫上 叫 通知 发送 发 参加 参会
  会议室 会议 日程 日历 行程 房间 活动 事情 事 会 空闲 空着 空 有没有 是否 有 是 哪些 哪个 哪间 什么 啥 几个 多少 容纳 坐下 坐 人员 人 时间 时长 时候 持续 用
  大概 大约 左右 至少 以上 之间 最好 预计 一共 总共 共 一个 一间 一场 一次 个 间 场 的 了 吗 呢 吧 啊 在 从 到 至 于 和 跟 与 及 里 整`;

const choiceOf = (words: string) =>
  words
    .split(/\s+/)
    .sort((a, b) => b.length - a.length)
    .join("|");
const PLAIN = new RegExp(
  r`\b(?:big|large) enough\b|\bnew (?=event|meeting)|\b(?:${choiceOf(PLAIN_ENGLISH)})(?:['’](?:s|d|m|ll|re|ve))?(?![\w'’])|${choiceOf(PLAIN_CHINESE)}|[^\p{L}\p{N}]`,
  "gu",
);
/** What a meeting is about is no wish. */
const SUBJECT =
  /\b(?:to (?:discuss|review|go over|talk about|plan|cover)|about(?= [a-z])|regarding)\b.*?(?= (?:and|but|in|with|at|near|by) |$)|(?:讨论|聊聊?|评审|关于|主题是|议题是).*?(?=需要|[要并请别不在]|$)/;

/** The phrases of `rest`, which the readers have left of `words`, that hold more than plain words. */
export function unreadIn(rest: string, words: string): string[] {
  return rest
    .split(/ {2,}|[,;!?。、]|\.(?!\w)/)
    .flatMap((whole) => {
      const phrase = whole.replace(SUBJECT, "");
      const marked = phrase.replace(PLAIN, (word) => " ".repeat(word.length));
      const core = marked.trim() && phrase.slice(marked.search(/\S/), marked.trimEnd().length);
      // A bare number says little without the words around it.
      return /^[\d两]+$/.test(core) ? phrase.trim() : core || [];
    })
    .map((phrase) => {
      const at = words.toLowerCase().indexOf(phrase);
      return at < 0 ? phrase : words.slice(at, at + phrase.length);
    });
}

/** A closing paragraph that names the unread phrases, if there are any. */
export function unreadNote(phrases: string[], language: string): string {
  if (phrases.length === 0) return "";
  const lead = language === "zh" ? "未考虑：" : "Not taken into account: ";
  return `\n\n${lead}${phrases.map(markdown).join("; ")}`;
}
