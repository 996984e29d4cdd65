// Tells what a sentence starts from and what it ends with: "PDF to Word" has the same words as "Word to PDF".

const INFINITIVE =
  /\b(?:wants?|needs?|how|like|able|going|have|trying|skill|tool|use[sd]?(?: it| this)?) to\b/gi;
/** The captured words lead into a source, and the others into a target. */
const MARKER =
  /\b(?:(from)|to|into|as)\b|(从|根据|输入)|→|->|转换?[成为到]?|[换变改译写理][成为]|[生做]成|导[出入][为成到]?|输出|[到至]/i;
const BOTH_WAYS =
  /\b(?:between|vice versa|and back|both (?:ways|directions)|bi-?directional|two-way|to and from|and from)\b|↔|<->|互|双向|之间|反之/i;

export const goesBothWays = (text: string): boolean => BOTH_WAYS.test(text);

/** Both are empty for a sentence that names no direction. */
export function sidesOf(sentence: string): { source: string; target: string } {
  const markers = [
    ...sentence.replace(INFINITIVE, (found) => " ".repeat(found.length)).matchAll(new RegExp(MARKER, "gi")),
  ];
  const sides = { source: "", target: "" };
  const sideAfter = ([, english, chinese]: RegExpMatchArray) => (english || chinese ? "source" : "target");
  for (const [at, marker] of markers.entries())
    sides[sideAfter(marker)] += ` ${sentence.slice(marker.index + marker[0].length, markers[at + 1]?.index)}`;
  // What stands before the first marker is the side that no marker names: "a chart from a table", "a table to a chart".
  if (markers.length > 0) sides[sides.source ? "target" : "source"] ||= sentence.slice(0, markers[0]?.index);
  return sides;
}
