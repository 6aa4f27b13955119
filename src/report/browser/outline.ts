/** A tree that is given as rows in order, each with its depth: which are open, which in view. */
export class Outline {
  /** The rows that are not folded away or filtered out. */
  visible: number[] = [];
  readonly #parents: Int32Array;
  /** Where each row's descendants end. */
  readonly #ends: Int32Array;
  readonly #open: Uint8Array;
  readonly #forks: Uint8Array;
  readonly #isListed: (index: number) => boolean;

  constructor(rows: { depth: number }[], isListed: (index: number) => boolean) {
    this.#isListed = isListed;
    this.#parents = new Int32Array(rows.length);
    this.#ends = new Int32Array(rows.length).fill(rows.length);
    this.#open = new Uint8Array(rows.length);
    this.#forks = new Uint8Array(rows.length);
    const path: number[] = [];
    for (const [index, { depth }] of rows.entries()) {
      while (path.length > depth) this.#ends[path.pop() as number] = index;
      this.#parents[index] = path.at(-1) ?? -1;
      path.push(index);
    }
  }

  /** -1 for a root. */
  getParent(index: number): number {
    return this.#parents[index] ?? -1;
  }

  hasChildren(index: number): boolean {
    return this.#forks[index] === 1;
  }

  isOpen(index: number): boolean {
    return this.#open[index] === 1;
  }

  setOpen(index: number, isOpen: boolean): void {
    this.#open[index] = Number(isOpen);
  }

  setAllOpen(isOpen: boolean): void {
    this.#open.fill(Number(isOpen));
  }

  openWayTo(index: number): void {
    for (let at = this.getParent(index); at >= 0; at = this.getParent(at)) this.setOpen(at, true);
  }

  /** Every row that the filter lets through, folded or not. */
  listed(): number[] {
    return [...this.#open.keys()].filter(this.#isListed);
  }

  update(): void {
    this.#forks.fill(0);
    for (const [index, parent] of this.#parents.entries()) {
      if (parent >= 0 && this.#isListed(index)) this.#forks[parent] = 1;
    }
    this.visible = [];
    for (let index = 0; index < this.#open.length; ) {
      const isListed = this.#isListed(index);
      if (isListed) this.visible.push(index);
      index = isListed && this.isOpen(index) ? index + 1 : (this.#ends[index] as number);
    }
  }
}
