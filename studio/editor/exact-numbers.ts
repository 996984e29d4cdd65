import type { ScalarTag, Tags } from "yaml";
import { isLong, LongDecimal } from "../../src/base/numbers.ts";
import { longNumberIn } from "../../src/base/yaml-numbers.ts";

/** The `customTags` with which the `yaml` package reads and writes long numbers. */
export function exactNumberTags(tags: Tags): Tags {
  return tags.map((each) => {
    if (typeof each === "string" || !/:(int|float)$/.test(each.tag)) return each;
    const tag = each as ScalarTag;
    const { stringify = String } = tag;
    return {
      ...tag,
      identify: (value) => value instanceof LongDecimal || Boolean(tag.identify?.(value)),
      resolve: (scalar, ...rest) => longNumberIn(scalar) ?? tag.resolve(scalar, ...rest),
      stringify(node, ...rest) {
        // 00123 may be a postcode, so a number that hasn't changed stays as it was typed.
        if (node.source && Number(node.source) === node.value && !longNumberIn(node.source))
          return node.source;
        return isLong(node.value) ? String(node.value) : stringify(node, ...rest);
      },
    } satisfies ScalarTag;
  });
}
