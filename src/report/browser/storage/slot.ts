// A storage slot drawn to scale: 32 bytes, the highest on the left, as the word is written.
import { groupBy } from "../../../primitives/group-by.js";
import type { Cell } from "../../../verify/storage/cells.js";
import { nameEntry } from "../../storage.js";
import { type Child, h, styled } from "../dom.js";

const BYTES = 32;

/** The cells of each slot, by its hash. */
export function getSlots(cells: Cell[]): Map<string, Cell[]> {
  return groupBy(cells, ({ hashedSlot }) => hashedSlot);
}

function placed(element: HTMLElement, [offset, size]: Cell["spans"][number]): HTMLElement {
  return styled(element, { "grid-column": `${BYTES - offset - size + 1} / span ${size}` });
}

/** Small enough for a row: which bytes of its slot a value takes. */
export function slotBar({ spans }: Cell): HTMLElement {
  const parts = spans.map((span) => placed(h("i"), span));
  return h("span", { class: "slot-bar", "aria-hidden": true }, parts);
}

export function bytesText({ spans }: Cell): string {
  const range = ([offset, size]: Cell["spans"][number]): string =>
    size === 1 ? `${offset}` : `${offset}–${offset + size - 1}`;
  return spans.map(range).join(", ");
}

/** The word with a box for each value. A box may be too small for a name, so a key follows. */
export function drawSlot(cells: Cell[], selected?: Cell): HTMLElement {
  const digits = cells[0]?.word.slice(2) ?? "";
  const bytes = Array.from({ length: BYTES }, (_, index) =>
    h("code", "byte", digits.slice(2 * index, 2 * index + 2)),
  );
  const ordered = cells.toSorted((a, b) => (b.spans[0]?.[0] ?? 0) - (a.spans[0]?.[0] ?? 0));
  const getLook = (cell: Cell, index: number): string =>
    `shade-${index % 6} ${cell.state ?? ""} ${cell === selected ? "selected" : ""}`;
  const label = (cell: Cell): string => cell.variable?.split(".").at(-1) ?? "no variable";
  const boxes = ordered.flatMap((cell, index) =>
    cell.spans.map((span) => {
      const attributes = { class: `field ${getLook(cell, index)}`, title: nameEntry(cell) };
      const number = cells.length > 1 && `${index + 1} `;
      const box = h("span", attributes, number, (!number || span[1] > 2) && label(cell));
      return placed(box, span);
    }),
  );
  const key = ordered.map((cell, index): Child => {
    const number = h("span", `field ${getLook(cell, index)}`, `${index + 1}`);
    return h("li", "", number, " ", h("code", "", h("b", "", label(cell)), ` = ${cell.text}`));
  });
  return h("div", "slot", h("div", "word", bytes, boxes), cells.length > 1 && h("ul", "key", key));
}
