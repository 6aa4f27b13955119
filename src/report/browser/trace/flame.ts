// Gas as a flame graph: a call is as wide as the gas it used, and stands over those it made.
import type { Row } from "../../../debug/whole-trace.js";
import { grouped, groupedCount } from "../../../primitives/wording.js";
import { button, type Child, fill, h, styled } from "../dom.js";
import { hint } from "../parts.js";
import { abridged, percent } from "../words.js";
import { hasFailed } from "./call-row.js";

/** All calls of one function from one caller. */
type Flame = {
  name: string;
  gas: number;
  calls: number;
  failed: number;
  /** The first of them in the call tree. */
  row: number;
  parent: Flame | undefined;
  children: Map<string, Flame>;
};

const MAX_LEVELS = 24;
const NARROWEST_SHARE = 0.003;
const SHADES = 6;

function getFlames(rows: Row[]): Flame | undefined {
  const path: { flame: Flame; times: number }[] = [];
  for (const [index, row] of rows.entries()) {
    if (row.gasUsed === undefined) continue;
    const above = path[row.depth - 1];
    const name = row.text.replace(/\(.*| with (0x.{0,8}).*/s, " $1").trim();
    const key = `${row.to} ${name}`;
    const parent = above?.flame;
    const empty = { name, gas: 0, calls: 0, failed: 0, row: index, parent };
    const flame = parent?.children.get(key) ?? { ...empty, children: new Map() };
    parent?.children.set(key, flame);
    const times = (above?.times ?? 1) * (row.times ?? 1);
    flame.gas += times * Number(row.gasUsed);
    flame.calls += times;
    if (hasFailed(row)) flame.failed += times;
    path[row.depth] = { flame, times };
  }
  return path[0]?.flame;
}

function describe({ name, gas, calls, failed, children }: Flame, total: number): string {
  const own = [...children.values()].reduce((rest, child) => rest - child.gas, gas);
  const failures = failed > 0 ? `, ${grouped(failed)} failed` : "";
  return `${name}: ${grouped(gas)} gas (${percent(gas, total)}), ${grouped(Math.max(0, own))} of it its own, in ${groupedCount(calls, "call")}${failures}`;
}

export function flameGraph(rows: Row[], showRow: (index: number) => void): Child {
  const root = getFlames(rows);
  if (!root || root.gas === 0) return hint("No code ran that used gas.");
  const graph = h("div", { class: "flames", role: "group", "aria-label": "Flame graph of gas" });
  const reading = h("output", "reading");
  const omitted = hint();
  const shades = new Map<string | undefined, number>();
  let focus = root;

  const getShade = (flame: Flame): number => {
    const address = rows[flame.row]?.to;
    if (!shades.has(address)) shades.set(address, shades.size % SHADES);
    return shades.get(address) ?? 0;
  };
  const box = (flame: Flame, level: number, left: number, width: number): HTMLElement => {
    const words = describe(flame, root.gas);
    const attributes = {
      class: `flame shade-${getShade(flame)}${flame.failed > 0 ? " failed" : ""}`,
      "aria-label": words,
      title: words,
    };
    const name = width < 0.2 ? flame.name.replace(/^.*\./, "") : flame.name;
    const label = [flame.failed > 0 && "✕ ", h("b", "", abridged(name))];
    const element = button(attributes, () => zoom(flame).focus(), label, ` ${grouped(flame.gas)}`);
    for (const event of ["mouseenter", "focus"]) {
      element.addEventListener(event, () => fill(reading, words));
    }
    return styled(element, { "--level": level, left: `${100 * left}%`, width: `${100 * width}%` });
  };
  const zoom = (to: Flame): HTMLElement => {
    focus = to;
    const boxes = to.parent ? [box(to.parent, 0, 0, 1)] : [];
    const top = boxes.length;
    let [levels, hidden] = [0, 0];
    const place = (flame: Flame, level: number, left: number, width: number): void => {
      boxes.push(box(flame, level, left, width));
      levels = Math.max(levels, level + 1);
      const children = [...flame.children.values()];
      // A call's stipend can give its callees more gas than it was charged.
      const sum = children.reduce((gas, child) => gas + child.gas, 0);
      let start = left;
      for (const child of children) {
        const share = (width * child.gas) / Math.max(flame.gas, sum, 1);
        if (share < NARROWEST_SHARE || level >= MAX_LEVELS) hidden += child.calls;
        else place(child, level + 1, start, share);
        start += share;
      }
    };
    place(to, top, 0, 1);
    fill(styled(graph, { "--levels": levels }), boxes);
    fill(reading, describe(to, root.gas));
    const cut = `Not drawn: ${groupedCount(hidden, "call")} too thin or too deep, and those under them. Select a caller to enlarge it.`;
    fill(omitted, hidden > 0 && cut);
    return boxes[top] as HTMLElement;
  };
  zoom(root);
  const tools = [
    button("", () => zoom(root), "Whole transaction"),
    button("", () => showRow(focus.row), "Show in the tree"),
    reading,
  ];
  return [
    hint(
      "Width is gas. Calls of one function from one caller are added up. ",
      "The transaction's own base cost and its refund are left out.",
    ),
    h("div", "pane", h("div", "tools", tools), graph),
    omitted,
  ];
}
