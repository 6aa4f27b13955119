import { grouped } from "../../primitives/wording.js";
import { button, h } from "./dom.js";

export type Searchable = {
  /** The rows that hold the text, which is in lower case. */
  find(text: string): number[];
  /** Marks the matches, and goes to one if it is given. */
  show(matches: number[], current?: number): void;
};

/** A search field that steps through matches with Enter and Shift+Enter. */
export class Search {
  readonly element: HTMLElement;
  readonly #input: HTMLInputElement;
  readonly #tally = h("output", "tally");
  readonly #subject: Searchable;
  #matches: number[] = [];
  #place = 0;

  constructor(label: string, subject: Searchable) {
    this.#subject = subject;
    this.#input = h("input", { type: "search", placeholder: label, "aria-label": label });
    this.#input.addEventListener("input", () => this.run());
    this.#input.addEventListener("keydown", ({ key, shiftKey }) => {
      if (key === "Enter") this.#step(shiftKey ? -1 : 1);
    });
    this.element = h(
      "div",
      { class: "search", role: "search" },
      this.#input,
      button({ "aria-label": "Previous match" }, () => this.#step(-1), "↑"),
      button({ "aria-label": "Next match" }, () => this.#step(1), "↓"),
      this.#tally,
    );
  }

  focus(): void {
    this.#input.select();
  }

  run(): void {
    const text = this.#input.value.trim().toLowerCase();
    this.#matches = text === "" ? [] : this.#subject.find(text);
    this.#place = 0;
    this.#step(0);
  }

  #step(by: number): void {
    const { length } = this.#matches;
    if (length > 0) this.#place = (this.#place + by + length) % length;
    const none = this.#input.value.trim() === "" ? "" : "No match";
    this.#tally.value = length > 0 ? `${grouped(this.#place + 1)} of ${grouped(length)}` : none;
    this.#subject.show(this.#matches, this.#matches[this.#place]);
  }
}
