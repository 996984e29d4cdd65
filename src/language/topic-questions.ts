// Tells a question about a topic from a request for a task. "How does a refund work?" has the words of "refund this".

const FOR_EXPLANATION = new RegExp(
  [
    String.raw`(?:^|[.!?,] )(?:(?:but|and|so) )?(?:why (?!not|don['’]t|can['’]t|won['’]t)|how (?:does|is|are|long does)\b)`,
    String.raw`\bdifferences? between\b|\bwhat (?:does|do) .{1,40}\b(?:mean|stand for)\b|\bany (?:tips|advice)\b`,
    "为什么|为啥|为何|区别|有什么不同|原理|什么意思|是怎么.{1,8}的[?？]?$|影响.{0,8}吗|注意什么",
  ].join("|"),
  "i",
);
const QUESTION =
  /^(?:what|which|who|when|where|how|is|are|does|should|will)\b(?! about| if| to\b)|什么|哪[个款种些家]|[算会是].{1,12}吗/i;
/** A question with one of these may be a polite order, or tell of the user's own trouble. */
const PERSONAL =
  /\b(?:i|me|my|we|us|our|you|your|this|these|please|possible|there|available)\b|\d|[我咱你您帮请这能]/i;
const THEN_ORDERS = /[?？]\s*\S|[,，;；]\s*(?:please|can you|could you|[请帮给把])/i;

export function asksAboutTopic(text: string): boolean {
  return (
    (FOR_EXPLANATION.test(text) || QUESTION.test(text)) && !PERSONAL.test(text) && !THEN_ORDERS.test(text)
  );
}

/** A skill that has one of these words may well be meant for questions. */
export const ANSWERS =
  /explain|answer|question|faq|advi[cs]|guid|help|report|quer[iy]|summar|chart|search|calculat|analy|解[答释]|咨询|问[答题]|介绍|建议|指南|报[告表]|分析|[查搜算]/i;
