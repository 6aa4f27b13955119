// Storage as a tree of variables, with the selected one's slot drawn below it.

import { grouped, groupedCount } from "../../../primitives/wording.js";
import type { Cell } from "../../../verify/storage/cells.js";
import { nameEntry } from "../../storage.js";
import { type Child, fill, h } from "../dom.js";
import { badge, code, facts, hint, muted, type Tone } from "../parts.js";
import { Tree } from "../tree.js";
import { abridged } from "../words.js";
import { bytesText, drawSlot, getSlots, slotBar } from "./slot.js";

type Branch = { name: string; cell?: Cell; children: Map<string, Branch> };
type Row = { depth: number; name: string; path: string; cell?: Cell; size: number; faults: number };

const MAX_PACKED = 24;
const UNNAMED = "(no variable)";
/** A quoted key, or whatever stands between dots. */
const STEP = /"(?:[^"\\]|\\.)*"[^.]*|[^.]+/g;
const STATES: Record<NonNullable<Cell["state"]>, [Tone, string]> = {
  holds: ["good", "as asserted"],
  differs: ["bad", "differs"],
  unasserted: ["bad", "not asserted"],
};

function getRows(cells: Cell[]): Row[] {
  const root: Branch = { name: "", children: new Map() };
  for (const cell of cells) {
    let branch = root;
    for (const name of cell.variable?.match(STEP) ?? [UNNAMED, nameEntry(cell)]) {
      const child = branch.children.get(name) ?? { name, children: new Map() };
      branch.children.set(name, child);
      branch = child;
    }
    // Two values of one name must both be seen.
    if (!branch.cell) branch.cell = cell;
    else branch.children.set(cell.hashedSlot, { name: branch.name, cell, children: new Map() });
  }
  const rows: Row[] = [];
  const list = ({ name, cell, children }: Branch, depth: number, path: string): Row => {
    const faults = cell?.state === "differs" || cell?.state === "unasserted" ? 1 : 0;
    const row = { depth, name, path, cell, size: cell ? 1 : 0, faults };
    rows.push(row);
    for (const child of children.values()) {
      const below = list(child, depth + 1, `${path}.${child.name}`);
      row.size += below.size;
      row.faults += below.faults;
    }
    return row;
  };
  for (const branch of root.children.values()) list(branch, 0, branch.name);
  return rows;
}

function getState(cell: Cell): Child {
  return cell.state && badge(...STATES[cell.state]);
}

function drawRow({ name, cell, size, faults }: Row, isWhole: boolean): Child {
  const isAddress = /^0x[0-9a-f]{40}$/i.test(name);
  const label = h("b", "name", isWhole || isAddress ? name : abridged(name));
  if (!cell) {
    const faulty = faults > 0 && badge("bad", `${grouped(faults)} to look at`);
    return [
      label,
      h("span", "value muted", groupedCount(size, "value")),
      h("span", "state summed", faulty),
    ];
  }
  return [
    label,
    h("span", "value", cell.text),
    h("span", "type muted", cell.type),
    h("span", "place muted", abridged(cell.slot ?? "unknown")),
    slotBar(cell),
    h("span", "state", getState(cell)),
  ];
}

function describe({ path, cell, size }: Row, slots: Map<string, Cell[]>): Child {
  if (!cell)
    return facts("down", [["Variable", [code(path), muted(` ${groupedCount(size, "value")}`)]]]);
  const slot = cell.slot === undefined ? ["unknown; its hash is ", code(cell.hashedSlot)] : [];
  return [
    facts("down", [
      ["Variable", [code(nameEntry(cell)), " ", muted(cell.type), " ", getState(cell)]],
      ["Value", code(cell.text)],
      ["Slot", [code(cell.slot), slot, muted(`, bytes ${bytesText(cell)} from the right`)]],
    ]),
    drawSlot(slots.get(cell.hashedSlot) ?? [], cell),
  ];
}

export function variableTree(cells: Cell[]): HTMLElement {
  const slots = getSlots(cells);
  const rows = getRows(cells);
  const detail = h("div", { class: "detail", role: "group", "aria-label": "Selected variable" });
  const headings = { name: "Variable", value: "Value", type: "Type", place: "Slot" };
  const head = Object.entries({ ...headings, "slot-head": "Bytes", state: "" });
  const columns = head.map(([kind, title]) => h("span", kind, title));
  const tree = new Tree({
    label: "Variables",
    rows,
    draw: drawRow,
    toPlainText: ({ path, name, cell }) => (cell ? [path, cell.text, cell.slot].join(" ") : name),
    onSelect: (row) => fill(detail, describe(row, slots)),
    head: h("p", "caption columns", columns),
  });
  const firstFault = rows.findIndex(({ cell, faults }) => cell && faults > 0);
  tree.reveal(Math.max(0, firstFault));
  const isJudged = cells.some(({ state }) => state);
  return h("div", `pane variables ${isJudged ? "judged" : ""}`, tree.element, detail);
}

/** Each slot that holds several values. Nothing if there is none. */
export function packedSlots(cells: Cell[]): Child {
  const packed = [...getSlots(cells).values()].filter((slot) => slot.length > 1);
  if (packed.length === 0) return undefined;
  const figures = packed.slice(0, MAX_PACKED).map((slot) => {
    const { variable = "", ...place } = slot[0] as Cell;
    const owner = variable.match(STEP)?.slice(0, -1).join(".");
    const caption = h("figcaption", "", code(nameEntry(place)), owner && [" of ", code(owner)]);
    return h("figure", "", caption, drawSlot(slot));
  });
  const cut = `The first ${MAX_PACKED} of ${grouped(packed.length)}. Select a variable above to see its slot.`;
  return [packed.length > MAX_PACKED && hint(cut), figures];
}
