import { grouped } from "../../primitives/wording.js";
import { button, type Child, h, styled } from "./dom.js";
import { Outline } from "./outline.js";
import { hint } from "./parts.js";
import { printed } from "./print.js";
import { Rows } from "./rows.js";
import { Search } from "./search.js";

/** A tree of up to this many rows starts unfolded. */
const MAX_UNFOLDED = 400;
const MAX_PRINTED = 5000;
/** Deeper rows give their depth as a number. */
const DEEPEST_INDENT = 12;

export type TreeOptions<Row> = {
  label: string;
  rows: Row[];
  /** On paper there is no selecting a row to see it whole, so nothing is abridged. */
  draw(row: Row, isWhole: boolean): Child;
  toPlainText(row: Row): string;
  onSelect(row: Row): void;
  isListed?: (row: Row) => boolean;
  /** Controls beside the search field. */
  tools?: Child;
  head?: Child;
};

let trees = 0;

/** A tree that folds, can be searched, and follows the keys of a desktop's tree view. */
export class Tree<Row extends { depth: number }> {
  readonly element: HTMLElement;
  readonly #options: TreeOptions<Row>;
  readonly #outline: Outline;
  readonly #rows: Rows;
  readonly #search: Search;
  readonly #id = `tree-${++trees}`;
  #texts: string[] | undefined;
  #matches = new Set<number>();
  #selected = 0;

  constructor(options: TreeOptions<Row>) {
    const { label, rows, isListed = () => true } = options;
    this.#options = options;
    this.#outline = new Outline(rows, (index) => isListed(rows[index] as Row));
    this.#outline.setAllOpen(this.#outline.listed().length <= MAX_UNFOLDED);
    this.#outline.setOpen(0, true);
    this.#rows = new Rows({ role: "tree", "aria-label": label }, (place) =>
      this.#draw(this.#outline.visible[place] as number),
    );
    this.#rows.element.addEventListener("keydown", (event) => this.#press(event));
    this.#search = new Search(`Search ${label.toLowerCase()}`, {
      find: (text) => this.#find(text),
      show: (matches, current) => {
        this.#matches = new Set(matches);
        if (current === undefined) this.#rows.redraw();
        else this.reveal(current);
      },
    });
    const folding = [
      button("", () => this.#foldAll(true), "Unfold all"),
      button("", () => this.#foldAll(false), "Fold all"),
    ];
    const tools = h("div", "tools", this.#search.element, options.tools, h("div", "pair", folding));
    const paper = printed(() => this.#onPaper());
    this.element = h("div", "tree", tools, options.head, this.#rows.element, paper);
  }

  /** Unfolds the way to a row, selects it and scrolls to it. */
  reveal(index: number): void {
    this.#outline.openWayTo(index);
    this.#outline.update();
    this.#select(index);
    this.#rows.centre(this.#outline.visible.indexOf(index));
  }

  redraw(): void {
    this.#rows.redraw();
  }

  /** To be called when `isListed` has other answers. */
  filter(): void {
    this.#refold();
    this.#search.run();
  }

  #find(text: string): number[] {
    const { rows, toPlainText } = this.#options;
    this.#texts ??= rows.map((row) => toPlainText(row).toLowerCase());
    return this.#outline.listed().filter((index) => this.#texts?.[index]?.includes(text));
  }

  #foldAll(isOpen: boolean): void {
    this.#outline.setAllOpen(isOpen);
    this.#refold();
    this.#rows.centre(this.#outline.visible.indexOf(this.#selected));
  }

  #toggle(index: number): void {
    this.#outline.setOpen(index, !this.#outline.isOpen(index));
    this.#refold();
  }

  /** A selection that has gone from view passes to its nearest ancestor. */
  #refold(): void {
    this.#outline.update();
    const visible = new Set(this.#outline.visible);
    let index = this.#selected;
    while (index > 0 && !visible.has(index)) index = this.#outline.getParent(index);
    if (index === this.#selected) this.#rows.redraw(visible.size);
    else this.#select(Math.max(index, 0));
  }

  #select(index: number): void {
    const row = this.#options.rows[index];
    if (!row) return;
    this.#selected = index;
    this.#rows.element.setAttribute("aria-activedescendant", `${this.#id}-${index}`);
    this.#rows.redraw(this.#outline.visible.length);
    this.#options.onSelect(row);
  }

  #press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [outline, index] = [this.#outline, this.#selected];
    const place = outline.visible.indexOf(index);
    const isOpen = outline.hasChildren(index) && outline.isOpen(index);
    const go = (to: number): void => {
      const within = Math.max(0, Math.min(to, outline.visible.length - 1));
      this.#select(outline.visible[within] ?? 0);
      this.#rows.follow(within);
    };
    const up = (): void => {
      if (outline.getParent(index) >= 0) go(outline.visible.indexOf(outline.getParent(index)));
    };
    const actions: Record<string, () => void> = {
      ArrowDown: () => go(place + 1),
      ArrowUp: () => go(place - 1),
      PageDown: () => go(place + this.#rows.rowsInView),
      PageUp: () => go(place - this.#rows.rowsInView),
      Home: () => go(0),
      End: () => go(outline.visible.length),
      ArrowRight: () => (isOpen ? go(place + 1) : this.#toggle(index)),
      ArrowLeft: () => (isOpen ? this.#toggle(index) : up()),
      Enter: () => this.#toggle(index),
      " ": () => this.#toggle(index),
      "/": () => this.#search.focus(),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  #draw(index: number): HTMLElement {
    const row = this.#options.rows[index] as Row;
    const isOpen = this.#outline.hasChildren(index) ? this.#outline.isOpen(index) : undefined;
    const twisty = h("span", { class: "twisty", "aria-hidden": true });
    const attributes = {
      id: `${this.#id}-${index}`,
      class: this.#matches.has(index) ? "row match" : "row",
      role: "treeitem",
      "aria-level": row.depth + 1,
      "aria-expanded": isOpen,
      "aria-selected": index === this.#selected,
    };
    const element = h("div", attributes, twisty, this.#content(row, false));
    element.addEventListener("click", ({ target, detail }) => {
      if (isOpen !== undefined && (target === twisty || detail === 2)) this.#toggle(index);
      else if (index !== this.#selected) this.#select(index);
    });
    return styled(element, { "--depth": Math.min(row.depth, DEEPEST_INDENT) });
  }

  #content(row: Row, isWhole: boolean): Child {
    const depth = row.depth > DEEPEST_INDENT && h("span", "tag", `depth ${row.depth}`);
    return [depth, this.#options.draw(row, isWhole)];
  }

  /** The whole tree if it fits; else the unfolded rows around the selection. */
  #onPaper(): Child {
    const listed = this.#outline.listed();
    const { visible } = this.#outline;
    const start = Math.max(0, visible.indexOf(this.#selected) - MAX_PRINTED + 100);
    const shown = listed.length <= MAX_PRINTED ? listed : visible.slice(start, start + MAX_PRINTED);
    const rows = shown.map((index) => {
      const row = this.#options.rows[index] as Row;
      const element = h("div", "row", this.#content(row, true));
      return styled(element, { "--depth": Math.min(row.depth, DEEPEST_INDENT) });
    });
    const cut = `Only ${grouped(shown.length)} of ${grouped(listed.length)} rows are printed: those unfolded, around the selected one.`;
    return [shown.length < listed.length && hint(cut), rows];
  }
}
