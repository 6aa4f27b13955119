// The call tree, with the source of the selected call beside it.
import type { Row, TraceStop, WholeTrace } from "../../../debug/whole-trace.js";
import { button, type Child, fill, h } from "../dom.js";
import { code, hint, muted } from "../parts.js";
import { printed } from "../print.js";
import { drawLine, Listing, listLines, type Mark } from "../storage/listing.js";
import { Tree } from "../tree.js";
import { describeCall, drawCall, hasFailed } from "./call-row.js";

type Place = Pick<TraceStop, "file" | "line">;

const FILTERS = [
  ["log", "Events"],
  ["sstore", "Writes"],
  ["sload", "Reads"],
] as const;
const PRINTED_CONTEXT = 5;
const FAILING: Mark = { kind: "failing", margin: "✕" };
const DECLARED: Mark = { kind: "declared", margin: "▸" };

export class Calls {
  readonly element: HTMLElement;
  readonly #trace: WholeTrace;
  readonly #tree: Tree<Row>;
  readonly #hidden: Set<Row["kind"]>;
  readonly #detail = h("div", { class: "detail", role: "group", "aria-label": "Selected row" });
  readonly #caption = h("p", "caption");
  readonly #listing = new Listing("Source");
  readonly #stops = new Map<TraceStop, HTMLElement>();

  constructor(trace: WholeTrace, { showsReads = false } = {}) {
    this.#hidden = new Set(showsReads ? [] : ["sload"]);
    const { rows, stack } = trace;
    this.#trace = trace;
    this.#tree = new Tree({
      label: "Calls",
      rows,
      draw: drawCall,
      toPlainText: ({ text, outcome, from, to }) => [text, outcome, from, to].join(" "),
      isListed: ({ kind }) => !this.#hidden.has(kind),
      onSelect: (row) => this.#select(row),
      tools: FILTERS.map(([kind, label]) => this.#filter(kind, label)),
      head: h("p", "caption columns", h("span", "", "Call"), h("span", "", "Gas")),
    });
    const stops = stack.map((stop) => h("li", "", this.#stopButton(stop)));
    const failure = stops.length > 0 && [
      h("p", "caption", "Stack, innermost first"),
      h("ol", { class: "stack", "aria-label": "Stack" }, stops),
    ];
    const source = [this.#caption, this.#listing.element, printed(() => this.#excerpt())];
    this.element = h(
      "div",
      trace.files.length > 0 ? "calls" : "calls sourceless",
      h("div", "pane", this.#tree.element),
      h("div", "pane source", failure, source),
      this.#detail,
    );
    this.reveal(Math.max(0, rows.findLastIndex(isFatal)));
  }

  reveal(index: number): void {
    this.#tree.reveal(index);
  }

  #filter(kind: Row["kind"], label: string): Child {
    if (!this.#trace.rows.some((row) => row.kind === kind)) return undefined;
    const box = h("input", { type: "checkbox" });
    box.checked = !this.#hidden.has(kind);
    box.addEventListener("change", () => {
      if (box.checked) this.#hidden.delete(kind);
      else this.#hidden.add(kind);
      this.#tree.filter();
    });
    return h("label", "", box, label);
  }

  #stopButton(stop: TraceStop): HTMLElement {
    const { rows } = this.#trace;
    const go = (): void => {
      this.reveal(rows.findIndex(({ failure }) => failure === stop.failure));
      this.#showStop(stop);
    };
    const name = [stop.contract, stop.function].filter(Boolean).join(".");
    const place = stop.line === undefined ? "no source line" : `${stop.path}:${stop.line}`;
    const element = button("", go, h("b", "", name), " ", muted(place));
    this.#stops.set(stop, element);
    return element;
  }

  #select(row: Row): void {
    const { rows, stack, simulation } = this.#trace;
    fill(this.#detail, describeCall(row, simulation.contracts));
    const isCall = row.status !== undefined;
    // An event or a storage access is shown with the call that made it.
    const index = isCall ? 0 : rows.indexOf(row);
    const call = isCall ? row : rows.findLast((it, at) => at < index && it.depth < row.depth);
    const stop = stack.find((it) => it.failure === call?.failure && it.line !== undefined);
    if (stop) this.#showStop(stop);
    else this.#show(call?.declared ?? {}, DECLARED, "Declared at");
  }

  #showStop(stop: TraceStop): void {
    this.#show(stop, FAILING, stop === this.#trace.stack[0] ? "Failed at" : "Called from");
    this.#stops.get(stop)?.setAttribute("aria-current", "true");
  }

  #show({ file = -1, line }: Place, mark: Mark, words: string): void {
    for (const element of this.#stops.values()) element.removeAttribute("aria-current");
    const source = this.#trace.files[file];
    this.#listing.element.hidden = !source;
    if (source) {
      fill(this.#caption, `${words} `, code(`${source.path}:${line}`));
      this.#listing.show(source, (at) => (at === line ? mark : undefined), line);
    } else fill(this.#caption, "No source line is known for this call.");
  }

  #excerpt(): Child {
    const { file = -1, line = 0 } = this.#trace.stack[0] ?? {};
    const source = this.#trace.files[file];
    if (!source) return undefined;
    const first = Math.max(1, line - PRINTED_CONTEXT);
    const last = Math.min(listLines(source).length, line + PRINTED_CONTEXT);
    const numbers = Array.from({ length: last - first + 1 }, (_, index) => first + index);
    return [
      hint("Failed at ", code(`${source.path}:${line}`)),
      numbers.map((at) => drawLine(source, at, at === line ? FAILING : undefined)),
    ];
  }
}

function isFatal(row: Row): boolean {
  return hasFailed(row) && !row.caught;
}
