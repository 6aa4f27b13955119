import { getOrInsert } from "../../primitives/get-or-insert.js";

/** By the name that an import gives something, the names that it had. */
export type Aliases = Map<string, string[]>;

/** Names that have been said, and what waits for each. Nothing recurses, so chains may be long. */
export class Mentions {
  readonly #aliases: Aliases;
  readonly #said = new Set<string>();
  readonly #waiting = new Map<string, (() => void)[]>();
  readonly #due: (() => void)[] = [];

  constructor(aliases: Aliases) {
    this.#aliases = aliases;
  }

  add(names: string[]): void {
    for (const name of withAliases(names, this.#aliases)) {
      this.#said.add(name);
      for (const then of this.#waiting.get(name) ?? []) this.#due.push(then);
      this.#waiting.delete(name);
    }
  }

  /** Without a name, there is nothing to wait for. */
  when(name: string | undefined, then: () => void): void {
    if (name === undefined || this.#said.has(name)) this.#due.push(then);
    else getOrInsert(this.#waiting, name, (): (() => void)[] => []).push(then);
  }

  /** Runs what is due, and tells whether there was any. */
  settle(): boolean {
    const due = this.#due.splice(0);
    for (const then of due) then();
    return due.length > 0;
  }
}

export function withAliases(list: Iterable<string>, aliases: Aliases): Set<string> {
  const names = new Set(list);
  for (const name of names) for (const earlier of aliases.get(name) ?? []) names.add(earlier);
  return names;
}
