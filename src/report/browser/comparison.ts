import { h } from "./dom.js";
import { facts } from "./parts.js";

type Side = [label: string, text: string];

/** One value over the other. */
export function comparison([first, ours]: Side, [second, theirs]: Side): HTMLElement {
  const sides = facts(
    [
      [first, against(ours, theirs)],
      [second, against(theirs, ours)],
    ],
    "down",
  );
  sides.classList.add("comparison");
  return sides;
}

/** The characters that differ are marked. The case of an address's checksum is no difference. */
function against(text: string, other: string): HTMLElement {
  // Values of two lengths do not line up, and their difference is plain to see.
  if (text.length !== other.length) return h("code", "", text);
  const isHex = /^0x[0-9a-f]*$/i.test(text);
  const [ours = "", theirs = ""] = [text, other].map((it) => (isHex ? it.toLowerCase() : it));
  const runs: { text: string; differs: boolean }[] = [];
  for (let index = 0; index < text.length; index++) {
    const differs = ours[index] !== theirs[index];
    const last = runs.at(-1);
    if (last?.differs === differs) last.text += text.charAt(index);
    else runs.push({ text: text.charAt(index), differs });
  }
  const parts = runs.map((run) => (run.differs ? h("mark", "", run.text) : run.text));
  return h("code", "", parts);
}
