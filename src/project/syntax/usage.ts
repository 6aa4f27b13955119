import type { Definition, SourceIndex } from "./source-index.js";

type IndexedFile = { path: string; index: SourceIndex };

/** A definition in its file. `top` is the contract that it is a member of, or else itself. */
export type Used = { path: string; definition: Definition; top: Definition };

/**
 * How far what a contract names is followed, from itself and its bases on:
 * - `code`: to the members of libraries and the definitions outside contracts, which run on its storage;
 * - `libraries`: the same, but each library or interface is taken whole;
 * - `all`: to other contracts too, which it may create.
 */
export type Extent = "code" | "libraries" | "all";

/** What the contracts of one analysed compile are made of. */
export class Usages {
  readonly #byId = new Map<number, Used>();
  /** By top-level definition, itself and its members. */
  readonly #wholes = new Map<Definition, Used[]>();

  constructor(files: IndexedFile[]) {
    for (const { path, index } of files) {
      let whole: Used[] = [];
      for (const definition of index.definitions) {
        if (definition.contract === undefined) {
          whole = [];
          this.#wholes.set(definition, whole);
        }
        const used = { path, definition, top: whole[0]?.top ?? definition };
        whole.push(used);
        if (definition.resolved) this.#byId.set(definition.resolved.id, used);
      }
    }
  }

  list({ path, name }: { path: string; name: string }, extent: Extent): Used[] {
    const contract = [...this.#wholes.values()].find(
      ([first]) => first?.path === path && first.top.name === name,
    );
    const lineage = contract?.[0]?.top.resolved?.lineage;
    // An empty answer would pass for a contract that uses nothing.
    if (!lineage) throw new Error(`${name} has not been analysed`);
    const found = new Set(this.#get(lineage).flatMap(({ top }) => this.#wholes.get(top) ?? []));
    const tops = new Set<Definition>();
    for (const used of found) {
      for (const next of this.listNamedBy(used)) {
        const { top, definition } = next;
        // A contract that is named lends its types, and none of its code.
        if (top.kind === "contract" && extent !== "all") continue;
        if (extent === "code") {
          if (top.kind !== "interface" && definition.kind !== "library") found.add(next);
        } else if (!tops.has(top)) {
          tops.add(top);
          for (const part of this.#wholes.get(top) ?? []) found.add(part);
        }
      }
    }
    return [...found];
  }

  listNamedBy({ definition }: Used): Used[] {
    return this.#get(definition.resolved?.uses ?? []);
  }

  #get(ids: number[]): Used[] {
    return ids.flatMap((id) => this.#byId.get(id) ?? []);
  }
}
