import { h } from "../dom.js";
import { facts } from "../parts.js";

type Side = [label: string, text: string];

/** One value over the other. */
export function comparison([first, ours]: Side, [second, theirs]: Side): HTMLElement {
  const sides = facts("down", [
    [first, against(ours, theirs)],
    [second, against(theirs, ours)],
  ]);
  sides.classList.add("comparison");
  return sides;
}

/** The stretch that differs is marked. The case of an address's checksum is no difference. */
function against(text: string, other: string): HTMLElement {
  // Values of two lengths do not line up, and their difference is plain to see.
  if (text.length !== other.length) return h("code", "", text);
  const isHex = /^0x[0-9a-f]*$/i.test(text);
  const [ours = "", theirs = ""] = [text, other].map((it) => (isHex ? it.toLowerCase() : it));
  const differing = [...ours.split("").keys()].filter((index) => ours[index] !== theirs[index]);
  const [start = 0, end = 0] = [differing[0], (differing.at(-1) ?? -1) + 1];
  const marked = end > start && h("mark", "", text.slice(start, end));
  return h("code", "", text.slice(0, start), marked, text.slice(end));
}
