import { h, styled } from "./dom.js";

/** Rows drawn beyond each edge, so that a quick scroll shows no gap. */
const MARGIN = 12;

/** A scrolling list of rows of one height, of which only those in view are drawn. */
export class Rows {
  readonly element: HTMLElement;
  readonly sheet = h("div", { class: "sheet", role: "presentation" });
  readonly #draw: (index: number) => HTMLElement;
  readonly #drawn = new Map<number, HTMLElement>();
  #count = 0;
  /** A row to scroll to once the list has a size. */
  #wanted: number | undefined;

  constructor(attributes: Record<string, string>, draw: (index: number) => HTMLElement) {
    this.#draw = draw;
    this.element = h("div", { ...attributes, tabindex: 0 }, this.sheet);
    this.element.classList.add("rows");
    this.element.addEventListener("scroll", () => this.#update());
    new ResizeObserver(() => this.#update()).observe(this.element);
  }

  get rowsInView(): number {
    return Math.floor(this.element.clientHeight / this.#rowHeight());
  }

  redraw(count = this.#count): void {
    this.#count = count;
    styled(this.sheet, { "--count": count });
    this.#drawn.clear();
    this.sheet.replaceChildren();
    this.#update();
  }

  /** Scrolls no further than it takes to show the row. */
  follow(index: number): void {
    const { element } = this;
    const [height, top] = [this.#rowHeight(), index * this.#rowHeight()];
    const lowest = top + height - element.clientHeight;
    element.scrollTop = Math.min(top, Math.max(element.scrollTop, lowest));
    this.#update();
  }

  centre(index: number): void {
    this.#wanted = index;
    this.#update();
  }

  #rowHeight(): number {
    return Number.parseFloat(getComputedStyle(this.element).getPropertyValue("--row"));
  }

  #update(): void {
    const { element } = this;
    if (element.clientHeight === 0) return;
    const height = this.#rowHeight();
    if (this.#wanted !== undefined) {
      element.scrollTop = (this.#wanted - Math.floor(0.4 * this.rowsInView)) * height;
      this.#wanted = undefined;
    }
    const first = Math.max(0, Math.floor(element.scrollTop / height) - MARGIN);
    const end = Math.min(this.#count, first + this.rowsInView + 2 * MARGIN);
    for (const [index, row] of this.#drawn) {
      if (index >= first && index < end) continue;
      row.remove();
      this.#drawn.delete(index);
    }
    // Rows that stay are not touched, so that a selection of their text survives a scroll.
    for (let index = end - 1; index >= first; index--) {
      if (this.#drawn.has(index)) continue;
      const row = styled(this.#draw(index), { "--index": index });
      this.sheet.insertBefore(row, this.#drawn.get(index + 1) ?? null);
      this.#drawn.set(index, row);
    }
  }
}
