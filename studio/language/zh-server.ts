// Chinese for the server's sentences that have no code: a workflow's problems, wrong values and routing reasons.
import { PROBLEMS } from "./zh-problems.ts";

/**
 * In the English, `{}` is kept as it is, `{*}` is itself translated, and `{,}` is a list of names.
 * The Chinese takes them by number.
 */
const SENTENCES: [english: string, chinese: string][] = [
  ["In the condition {}: {*}.", "条件 {0} 有误：{1}。"],
  ["In the condition {}: {*}", "条件 {0} 有误：{1}"],
  ["Invalid parameters for {}: {*}.", "{0} 的参数有误：{1}。"],
  ["The schedule's input doesn't fit: {*}.", "定时运行的输入有误：{0}。"],
  ["For {}, {*}.", "{0} 的参数有误：{1}。"],
  ['{*} Did you mean "{}"?', "{0}是不是想写“{1}”？"],
  ["{*} It takes {}.", "{0}它的参数有：{1}。"],
  ["{*} It has an error, which `skillwinch check` shows.", "{0}它有错误，可用 skillwinch check 查看。"],
  ["{*} It has {}.", "{0}它的字段有：{1}。"],
  ["{*} It is {*}.", "{0}它{1}。"],
  ["a draft, which only call and eval run", "是草稿，只能用 call 和 eval 运行"],
  ["deprecated", "已弃用"],
  ["In a workflow that it calls: {*}", "在它调用的工作流中：{0}"],
  ["{*}; {*}", "{0}；{1}"],

  ["The workflow has no name.", "工作流还没有名称。"],
  ["A workflow needs `steps`, a list of at least one.", "工作流至少需要一个步骤。"],
  ["The syntax is invalid: {}.", "语法有误（{0}）。"],
  [
    "Close brackets and quotes, indent with spaces, and quote values that hold a colon.",
    "请闭合括号和引号，用空格缩进，并给含冒号的值加上引号。",
  ],
  [
    "Only the server's administrator can save a workflow that has schedule or on_event.",
    "只有服务器的管理员才能保存定时启动或由事件启动的工作流。",
  ],
  ["A step needs one of {}, or a sub_task for an agent.", "步骤需要 {0} 之一，或交给智能体的任务。"],
  ["A step with no skill needs a sub_task.", "不用技能的步骤需要填写任务。"],
  [
    "A step has no skill, and such steps are off for this caller. The setting general_assistant turns them on.",
    "有一个步骤不用技能，而此调用方不能运行这类步骤。可用设置 general_assistant 开启。",
  ],
  ["sub_task is plain text. Put its placeholder in params.", "任务是纯文本，请把占位符放在参数里。"],
  [
    "with and text_only are for instruction skills and steps with no skill, not for {}.",
    "with 和 text_only 只适用于指令技能和不用技能的步骤，不适用于 {0}。",
  ],
  ["This step needs an `id`.", "这个步骤需要 ID。"],
  ['"{}" is no step id: use letters, digits, _ and -.', "“{0}”不能用作步骤 ID，请使用文字、数字、_ 和 -。"],
  ['"{}" is a reserved word. Choose another id.', "“{0}”是保留字，请换一个 ID。"],
  ['Two steps have the id "{}".', "有两个步骤的 ID 都是“{0}”。"],
  ['Step "{}" can never run: every way jumps over it.', "步骤“{0}”永远不会运行：每条路径都跳过了它。"],
  [
    "A branch or a loop's step can't jump. Put `next` on the step that holds it.",
    "分支和循环体不能跳转，请把 next 写在外层步骤上。",
  ],
  ['There is no skill "{}".', "没有名为“{0}”的技能。"],
  ['{} has no parameter "{}".', "{0} 没有参数“{1}”。"],
  ['"{}" doesn\'t belong in a {} step.', "{1} 步骤里不能有“{0}”。"],
  ['"{}" doesn\'t belong in {}.', "{1} 里不能有“{0}”。"],
  [
    'schedule needs a cron expression such as "0 9 * * MON", and {*}.',
    "定时需要 cron 表达式，例如“0 9 * * MON”，而{0}。",
  ],
  ["there is none", "这里没有填写"],
  ["it holds a colon", "这里含有冒号"],
  ["no day has such a date", "这样的日期不存在"],
  [
    'schedule needs a cron expression such as "0 9 * * MON", and {}.',
    "定时需要 cron 表达式，例如“0 9 * * MON”（{0}）。",
  ],
  ["schedule needs a zone, an IANA time zone such as Asia/Shanghai.", "定时需要时区，例如 Asia/Shanghai。"],
  ["{} needs an event, {*}.", "{0} 需要事件名称，{1}。"],
  ["a name of up to 128 letters, digits and _ . : -", "最多 128 个文字、数字或 _ . : -"],
  ["approval takes only a timeout, {*}.", "审批只能设置时限，应为{0}。"],
  [
    "{} is no placeholder. One holds a path, or alternatives joined by ??.",
    "{0} 不是占位符。占位符里应是一个路径，或用 ?? 连接的多个备选。",
  ],
  ["{} of {} takes {*}, not {*} as {} gives.", "{1} 的 {0} 应为{2}，而 {4} 给出的是{3}。"],
  ["A workflow may have up to {} steps.", "工作流最多只能有 {0} 个步骤。"],
  [
    "A workflow may hold up to {} values. Move data to a file.",
    "工作流最多只能包含 {0} 个值，请把数据移到文件中。",
  ],
  ["Steps may be nested up to {} deep.", "步骤最多只能嵌套 {0} 层。"],
  [
    "A case has a `condition` and a `next`, and nothing else.",
    "每个条件只能有 condition 和 next，且两者都要有。",
  ],
  ["These workflows {*}: {}.", "这些工作流{0}：{1}。"],
  ["call one another in a cycle", "循环地相互调用"],
  ["are nested over {} deep", "嵌套超过 {0} 层"],
  [
    "for_each is empty. Give it a list, or a placeholder for one.",
    "for_each 是空的。请填写列表，或代表列表的占位符。",
  ],
  [
    "for_each takes a list or one placeholder, not the text {}.",
    "for_each 需要列表或单个占位符，而不是文本 {0}。",
  ],
  ["for_each takes {*}.", "for_each 需要{0}。"],
  ["A tenant's name is {*}.", "租户的名称应为{0}。"],
  [
    "up to 64 letters, digits and _ . @ -, beginning with a letter or digit",
    "最多 64 个字母、数字或 _ . @ -，并以字母或数字开头",
  ],
  ["A workflow in the folder of {} can't start runs for {}.", "{0} 的文件夹中的工作流不能为 {1} 启动运行。"],
  [
    "A workflow saved from here can't name the file {}. Take it as an input.",
    "从这里保存的工作流不能指定文件 {0}，请把它作为输入。",
  ],
  [
    "A workflow that names a file on the server calls this one, so it can't be saved from here.",
    "有一个指定了服务器上文件的工作流会调用它，因此不能从这里保存。",
  ],
  ["No step of this run has a result.", "这次运行的步骤都没有结果。"],
  ["No result of this run holds {}.", "这次运行的结果中都没有 {0}。"],
  ["no step with this name had succeeded before it", "在它之前，没有这个名称的步骤成功过"],
  ["{} ran {} times; name a step's id instead", "{0} 运行了 {1} 次，请改用步骤 ID"],
  // These follow the name of the key or the placeholder that they concern.
  ["{}: {*}", "{0}：{1}"],
  ["this step has no built-in tools, so it can't call {}.", "这个步骤没有内置工具，因此不能调用 {0}。"],
  ["an earlier result is written {{steps.ID.data.FIELD}}.", "之前的结果应写成 {{steps.ID.data.FIELD}}。"],
  ["The schema is invalid: {}", "schema 无效（{0}）"],
  ['there is no step "{}".', "没有步骤“{0}”。"],
  [
    '"{}" comes earlier, which makes a cycle. Jumps go forward.',
    "“{0}”在前面，会形成循环。只能向后面的步骤跳转。",
  ],
  ['step "{}" hasn\'t finished by then.', "那时步骤“{0}”还没有完成。"],
  [
    'step "{}" may not have run by then. Give an alternative with ??.',
    "那时步骤“{0}”可能没有运行过，请用 ?? 给出备选。",
  ],
  ['{} is {*}, so it has no field "{}".', "{0} 是{1}，没有字段“{2}”。"],
  ['the input has no field "{}".', "输入里没有字段“{0}”。"],
  ['{} has no field "{}".', "{0} 没有字段“{1}”。"],
  ["{*}.", "{0}。"],

  [
    "it must be one comparison, or several joined with && and ||",
    "应是一个比较，或用 && 和 || 连接的多个比较",
  ],
  ['write "{}" if it is text, or {} if it is a variable', '如果是文本请写 "{0}"，如果是变量请写 {1}'],
  ["{} has no field {,}", "{0} 没有字段 {1}"],
  ["it is over {} characters", "它超过了 {0} 个字符"],
  ["{} is not allowed; use one of {}", "不能使用 {0}，可用的有 {1}"],
  ["{} takes {} values", "{0} 需要 {1} 个值"],
  ["join a placeholder to other text with +", "请用 + 连接占位符和其他文本"],
  ["a field must be a name or a fixed position", "字段应为名称或固定的位置"],
  ["Expected expression after {}", "{0} 后面缺少内容"],
  ["it gives {*}, not true or false", "它的结果是{0}，而不是真或假"],
  ["{} can't mix {*} and {*}", "{0} 不能混用{1}和{2}"],
  ["{} can't mix {*}", "{0} 不能混用{1}"],
  ["{} of {} takes {*} as {} gives.", "{1} 的 {0} 需要{2}（来自 {3}）。"],
  ["{} takes {*}, not {*}", "{0} 需要{1}，而不是{2}"],
  ["{} is required", "{0} 必填"],
  ["{} couldn't be read", "无法读出 {0}"],
  ["{} is not a known field", "{0} 不是已知的字段"],
  ["{} must be one of {}", "{0} 应为 {1} 之一"],
  ["{} must be <{}", "{0} 应 <{1}"],
  ["{} must be >{}", "{0} 应 >{1}"],
  ["{} must NOT have fewer than {} items", "{0} 至少要有 {1} 项"],
  ["{} must NOT have more than {} items", "{0} 最多只能有 {1} 项"],
  ["{} must NOT have fewer than {} characters", "{0} 至少要有 {1} 个字符"],
  ["{} must NOT have more than {} characters", "{0} 最多只能有 {1} 个字符"],
  ["{} must match pattern {}", "{0} 应符合模式 {1}"],
  ["{} must match format {}", "{0} 应符合格式 {1}"],
  ["{} must be {*}", "{0} 应为{1}"],
  [
    "a duration such as 90s, 10m, 1h30m or 2d, up to 100 years",
    "一段时长，例如 90s、10m、1h30m 或 2d，最长 100 年",
  ],
  ["a time such as {} or {}", "一个时刻，例如 {0} 或 {1}"],
  ["a list of at least one", "至少有一项的列表"],
  ["a number of seconds", "秒数"],
  ["a whole number", "整数"],
  ["a name", "名称"],
  ["a name, written as text", "以文本写出的名称"],
  ["a mapping", "一组字段"],
  ["a JSON Schema", "一份 JSON Schema"],
  ["a list of skill names", "技能名称的列表"],
  ["a list of step ids", "步骤 ID 的列表"],
  ["a list of parameter names", "参数名称的列表"],
  ["a list or a placeholder", "列表或占位符"],
  ["continue or fail", "“continue”或“fail”"],
  ["true or false", "“true”或“false”"],
  ["true or false, other, or {timeout: DURATION}", "“true”“false”“other”或 {timeout: 时长}"],
  ["text of 1 to 1,000 characters, or a number", "长度为 1 到 1,000 个字符的文本，或数字"],
  ["an array of {*}", "列表，其元素为{0}"],
  ["an object whose {} is {*}", "一组字段，其中 {0} 为{1}"],
  ["{*}, not {*}", "{0}，而不是{1}"],
  ["text", "文本"],
  ["{*} or {*}", "{0}或{1}"],
  ["string", "文本"],
  ["number", "数字"],
  ["integer", "整数"],
  ["boolean", "真或假"],
  ["array", "列表"],
  ["object", "一组字段"],
  ["null", "空值"],

  ["rest of the request, {*}", "请求的其余部分，{0}"],
  ["earlier turn, {*}", "之前的对话，{0}"],
  ["words: {}", "词语：{0}"],
  ["keyword: {}", "关键词：{0}"],
  ["pattern: {}", "模式：{0}"],
  ["meaning: {}", "语义相似度：{0}"],
  ["priority: {}", "优先级：{0}"],
  ["not for: {}", "不适用于：{0}"],
  ["near miss: something that it rules out", "看似匹配，但请求的是它明确不做的事"],
  ["near miss: the opposite action", "看似匹配，但操作相反"],
  ["near miss: the other direction", "看似匹配，但方向相反"],
  ["near miss: another product", "看似匹配，但请求的是另一个产品"],
  ["best for: {}", "最适合：{0}"],
  ["one of its examples", "它的一个示例"],
  ["only common words or parts of words", "只有常用词或词的一部分"],
  ["no match", "不匹配"],
];

/** The time to match grows fast with the length, and a skill's own error may be of any length. */
const LONGEST = 600;
const HOLE = /(\{[*,]?\})/;
const NAMES = String.raw`([^\s,]+(?:(?:, | or )[^\s,]+)*)`;

const PATTERNS = [...PROBLEMS, ...SENTENCES].map(([english, chinese]) => {
  const parts = english.split(HOLE);
  // A sentence's subject is one name. Otherwise it could take in any English that comes before.
  const holeAt = (at: number) =>
    parts[at] === "{,}" ? NAMES : at === 1 && english.startsWith("{}") ? "(\\S+)" : "(.*?)";
  const source = parts.map((part, at) => (HOLE.test(part) ? holeAt(at) : part.replace(/[^\w\s]/g, "\\$&")));
  return {
    pattern: new RegExp(`^${source.join("")}$`, "s"),
    holes: parts.filter((part) => HOLE.test(part)),
    chinese,
  };
});

/** Undefined unless the whole of the text is known, so that no sentence is half in each language. */
export function inChinese(text: string, known = new Map<string, string | undefined>()): string | undefined {
  if (text.length > LONGEST || known.has(text)) return known.get(text);
  known.set(text, undefined);
  for (const { pattern, holes, chinese } of PATTERNS) {
    const found = pattern.exec(text)?.slice(1);
    const parts = found?.map((part, at) => {
      if (holes[at] === "{*}") return inChinese(part, known);
      return holes[at] === "{,}" ? part.replace(/, | or /g, "、") : part;
    });
    if (!parts || parts.includes(undefined)) continue;
    known.set(
      text,
      chinese.replace(/\{(\d)\}/g, (_, at: string) => parts[Number(at)] ?? ""),
    );
    break;
  }
  return known.get(text);
}
