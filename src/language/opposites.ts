// Actions that undo each other. Neither shared words nor an encoder tell them apart, since all else is the same.

/** An English action is given by the start of its forms, so `merg` stands for "merges" and "merging" too. */
const PAIRS = [
  [
    "add creat install enabl activat grant start launch publish deploy mount book reserv invit turn.on switch.on 添加 新增 创建 新建 安装 启用 开启 开通 授予 授权 启动 发布 部署 挂载 订阅 预订 预约 邀请 绑定 上架 加入 打开",
    "remov delet eras strip uninstall disabl deactivat revok stop terminat cancel withdraw roll.?back tear.down turn.off switch.off 删 去除 去掉 移除 移出 清除 卸载 禁用 停用 关闭 关掉 停止 撤 取消 注销 解散 退订 解绑 解除 下架 下线 回滚",
  ],
  ["merg combin join concatenat 合并 拼接", "split separat 拆分 分割 切分"],
  ["encrypt encod 加密 编码", "decrypt decod 解密 解码"],
  ["compress zip minif 压缩", "decompress unzip extract beautif prettif 解压"],
  ["back(?:s|ing)?.?up 备份", "restor recover 恢复 还原"],
  ["import 导入", "export 导出"],
  ["upload 上传", "download 下载"],
  ["buy purchas 买", "sell 卖"],
  ["deposit 存入 存款 充值", "withdraw 取出 取款 提现"],
  [
    "increas rais upgrad enlarg scal\\w*.(?:up|out) 提高 调高 升级 放大 扩容",
    "decreas lower reduc downgrad shrink scal\\w*.(?:down|in) 降低 调低 降级 缩小 缩容",
  ],
  ["approv accept 批准 同意 接受", "reject declin deny 拒绝 驳回"],
  ["paus suspend 暂停 冻结", "resum 恢复 解冻"],
];

const ENDING = String.raw`(?:[ey]|i?e?s|[a-z]?(?:ed|er|ing)|(?:at)?ion|ment|al)?\b`;
const patternOf = (side: string) =>
  new RegExp(
    side
      .split(" ")
      .map((action) => (/^\w/.test(action) ? `\\b${action}${ENDING}` : action))
      .join("|"),
    "i",
  );
const OPPOSITES = PAIRS.map((pair) => pair.map(patternOf)).flatMap((pair) => [pair, pair.toReversed()]);

/** Undoes whatever a skill orders, books or sets, although no list has all of those verbs. */
const CALLS_OFF = /\b(?:cancel|call off|turn off|switch off)\b|取消|撤[回销]|退[掉了订]|关掉/i;
const MAY_CALL_OFF =
  /cancel|delet|remov|stop|(?:turn\w*|or|and) off\b|refund|manag(?!er)|control|handl|toggl|switch|取消|[撤退关删停]|管理|控制|处理/i;

/**
 * Whether a request asks for the opposite of a skill's `purpose`, and nothing in `everything` that it says offers that too.
 * Where the request has both, as in "unzip this zip", the first is its action.
 */
export function asksForOpposite(request: string, purpose: string, everything: string): boolean {
  const placeOf = (action: RegExp) => action.exec(request)?.index ?? request.length;
  return (
    (CALLS_OFF.test(request) && !MAY_CALL_OFF.test(everything)) ||
    OPPOSITES.some(
      ([asked, offered]) =>
        asked &&
        offered &&
        placeOf(asked) < placeOf(offered) &&
        offered.test(purpose) &&
        !asked.test(everything),
    )
  );
}

/** The verb that undoes this one, or that this one undoes: "unfreeze" and "freeze". */
export const reverseOf = (verb: string): string => (verb.startsWith("un") ? verb.slice(2) : `un${verb}`);
