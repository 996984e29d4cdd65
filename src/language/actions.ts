// What a request orders, and what a skill's first sentence says that it does, by their verbs.
// Only a listed verb counts on either side, since any other may be a synonym of the skill's own.

/** The verbs with which a description opens. */
const ROLES = {
  reads:
    /^(?:reads?|lists?|shows?|gets?|gives?|looks? up|retrieves?|fetch(?:es)?|search(?:es)?|finds?|returns?|reports?|tracks?|provides?|displays?|summari[sz]es?|checks? (?:whether|if))\b|^(?:查询|查看|查找|读取|获取|列出|显示|检索)/i,
  creates:
    /^(?:creates?|adds?|books?|reserves?|submits?|files?|opens?|posts?|publish(?:es)?|schedules?|records?|registers?|enrolls?|orders?|buys?|purchases?|starts?)\b|^(?:[^，。]{0,16}?)(?:创建|新建|添加|预[订定约]|提交|发布|登记|购买|报名|投保)/i,
  acts: /^(?:cancels?|deletes?|removes?|changes?|updates?|sets?|sends?|deploys?|reverts?|restarts?|renews?|refunds?|pays?|transfers?|applies|resets?|turns?|approves?|re-?runs?)\b|^(?:[^，。]{0,16}?)(?:取消|删除|修改|设[置定]|发送|转账|缴纳|偿还|充值|开[启通关具]|打开|关闭|启动|办理|挂失|续[借费订])/i,
};
type Role = keyof typeof ROLES;

export const roleOf = (sentence: string): Role | undefined =>
  (Object.keys(ROLES) as Role[]).find((role) => ROLES[role].test(sentence.trim()));

const LEAD_IN =
  "(?:(?:hi|hey|ok|so|and|please|just|now|(?:can|could|would) you|help me|let['’]s|(?:I|we)(?: need| want| would like|['’]d like) to),? )*";
/** Such a word is a verb only before the start of an object: "refund my order", but not "refund policy". */
const ALSO_NOUN = "change|edit|move|swap|close|void|decline|refund|sign";
const BEFORE_OBJECT = String.raw`(?<!(?:${ALSO_NOUN}) )|(?:my|our|the|this|that|these|those|an?|all|his|her|their|\w+['’]s)\b`;
const LEAD_IN_ZH = "(?:请|麻烦|帮[我忙]|给我|我想要?|我要)";

/** Any Chinese verb may be a noun too, so it counts only after a lead-in, after its object or before one. */
function orderWith(english: string, chinese: string): RegExp {
  const forms = [
    `${LEAD_IN}(?:${english}) (?:${BEFORE_OBJECT})`,
    `${LEAD_IN_ZH}+(?:${chinese})`,
    `${LEAD_IN_ZH}*[把将][^，。]{1,20}(?:${chinese})(?!的)`,
    `(?:${chinese})(?:一下|我的|[这那])`,
  ];
  return new RegExp(String.raw`^\s*(?:${forms.join("|")})`, "i");
}

/** The ways to alter a thing that exists. A skill that has any word of `offered` may do that. */
const ALTERATIONS = [
  {
    ordered: orderWith(
      "change|edit|modify|amend|reschedule|postpone|move|swap|rename|extend|renew",
      "修改|更改|变更|改[签期到成为]|调整|续[签约期订]|延期",
    ),
    offered:
      /chang|edit|modif|amend|updat|reschedul|postpon|mov|swap|renam|exten|renew|adjust|convert|[改换调续延]|更新/i,
  },
  {
    ordered: orderWith(
      "delete|remove|erase|close|terminate|void|take down",
      "删[除掉了]|移除|作废|注销|终止",
    ),
    offered: /delet|remov|eras|clos|terminat|cancel|void|clean|clear|strip|redact|[删除废销清止]|取消/i,
  },
  {
    ordered: orderWith("approve|reject|decline", "批准|驳回|审批"),
    offered: /(?:approv|reject|declin)(?:e|es|s|ing)?\b|批|驳回|审核/i,
  },
  { ordered: orderWith("refund", "退款|退给"), offered: /refund|a return|退/i },
  { ordered: orderWith("sign", "签署"), offered: /sign|enrol|regist|签/i },
];
/** A skill that says one of these may do anything with its subject, or tell how to. */
const DOES_ALL = /manag(?!er)|control|handl|\bhow\b|steps|instruction|管理|控制|处理|如何|步骤|流程/i;

/** Whether a phrase orders an alteration, and nothing in `everything` that a skill says offers it. */
export function ordersAlteration(phrase: string, everything: string): boolean {
  const { offered } = ALTERATIONS.find(({ ordered }) => ordered.test(phrase)) ?? {};
  return offered !== undefined && !offered.test(everything) && !DOES_ALL.test(everything);
}
