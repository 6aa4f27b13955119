import type { TracedFile } from "../../../debug/whole-trace.js";
import { type Child, h, styled } from "../dom.js";
import { drawPieces, highlight, type Piece } from "../highlight.js";
import { Rows } from "../rows.js";

/** How a line stands out: a class for its row, what its margin holds, and words after it. */
export type Mark = { kind?: string; margin?: Child; remark?: Child };
export type Marker = (line: number) => Mark | undefined;

const highlighted = new WeakMap<TracedFile, Piece[][]>();

export function listLines(file: TracedFile): Piece[][] {
  const lines = highlighted.get(file) ?? highlight(file.content);
  highlighted.set(file, lines);
  return lines;
}

/** Lines count from 1. */
export function drawLine(file: TracedFile, line: number, mark: Mark = {}): HTMLElement {
  return h(
    "div",
    { class: `line ${mark.kind ?? ""}`, "data-line": line },
    h("span", "gutter", h("span", "number", `${line}`), h("span", "margin", mark.margin)),
    h("code", "", drawPieces(listLines(file)[line - 1] ?? [])),
    mark.remark && h("span", "remark", mark.remark),
  );
}

/** A source file with line numbers, drawn as it comes into view. */
export class Listing {
  readonly element: HTMLElement;
  readonly #rows: Rows;
  #file: TracedFile = { path: "", content: "" };
  #marker: Marker = () => undefined;

  constructor(label: string) {
    this.#rows = new Rows({ class: "listing", role: "group", "aria-label": label }, (index) =>
      drawLine(this.#file, index + 1, this.#marker(index + 1)),
    );
    this.element = this.#rows.element;
  }

  /** Without a line, it stays where it is scrolled to. */
  show(file: TracedFile, marker: Marker, line?: number): void {
    if (file !== this.#file) {
      const widths = file.content.split("\n").map((it) => it.replaceAll("\t", "    ").length);
      styled(this.#rows.sheet, { "--columns": widths.reduce((a, b) => Math.max(a, b)) });
      this.element.scrollLeft = 0;
    }
    this.#file = file;
    this.#marker = marker;
    this.#rows.redraw(listLines(file).length);
    if (line !== undefined) this.#rows.centre(line - 1);
  }
}
