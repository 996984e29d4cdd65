// Asks for a parameter's value in words that a customer follows.
import type { Language } from "./detect.ts";

interface Parameter {
  param: string;
  title?: string;
  description?: string;
}

/** `order_id` and `orderId` as `order id`. */
export const spoken = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_.-]+/g, " ")
    .trim()
    .toLowerCase();

/** Parameters are named in English even by Chinese authors. These names mean the same in any skill. */
const CHINESE_NAMES = new Map(
  Object.entries({
    address: "地址",
    amount: "金额",
    city: "城市",
    country: "国家",
    currency: "币种",
    date: "日期",
    description: "描述",
    duration: "时长",
    email: "邮箱地址",
    "end date": "结束日期",
    file: "文件",
    language: "语言",
    location: "地点",
    "order id": "订单号",
    path: "路径",
    phone: "电话号码",
    price: "价格",
    quantity: "数量",
    query: "搜索内容",
    reason: "原因",
    "start date": "开始日期",
    subject: "主题",
    text: "文本",
    time: "时间",
    title: "标题",
    topic: "主题",
    url: "网址",
  }),
);

/** Leaves a word such as IBAN as it is. */
const midSentence = (text: string) => text.replace(/^[A-Z](?![A-Z])/, (letter) => letter.toLowerCase());

export function questionFor({ param, title, description = "" }: Parameter, language: Language): string {
  const written = [title, description].find((text) => /[?？]$/.test(text?.trim() ?? ""));
  if (written) return written.trim();
  const about = description.trim().replace(/[.。]$/, "");
  if (language === "zh") {
    if (!title && /\p{sc=Han}/u.test(about)) return `请提供：${about}。`;
    const name = title ?? CHINESE_NAMES.get(spoken(param)) ?? `“${spoken(param)}”的值`;
    return `请提供${name}${about && `（${about}）`}。`;
  }
  if (!title && /^(the|your) [^.;:]+$/i.test(about)) return `What is ${midSentence(about)}?`;
  const label = title ? midSentence(title).replace(/^the /, "") : spoken(param);
  const thing = /^(.+) id$/i.exec(label)?.[1];
  return `${thing ? `Which ${thing} is it?` : `What is the ${label}?`}${about && ` (${about})`}`;
}
