import { Cache, contentKey } from "../../store/cache.js";
import type { ProjectLocation } from "./location.js";

const MAX_NAMED = 100;

/**
 * The dependencies' files that nothing imports, but that a user has had built. Deployed code is
 * looked for in them too, by later commands as well. All of a dependency would take too long.
 */
export class NamedSources {
  readonly #cache: Cache;
  readonly #key: string;
  /** The latest first. */
  #names: string[] = [];

  constructor({ root, opened }: ProjectLocation) {
    this.#cache = new Cache(root);
    this.#key = contentKey("named-sources-1", opened);
  }

  async list(): Promise<string[]> {
    const saved = (await this.#cache.read<string[]>(this.#key)) ?? [];
    return [...new Set([...this.#names, ...saved])].slice(0, MAX_NAMED);
  }

  async add(name: string): Promise<void> {
    if (this.#names.includes(name)) return;
    this.#names = [name, ...this.#names].slice(0, MAX_NAMED);
    await this.#cache.write(this.#key, await this.list());
  }
}
