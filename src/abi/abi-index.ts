import type { Abi, AbiEvent, AbiFunction } from "viem";
import { getOrInsert } from "../primitives/get-or-insert.js";
import type { AbiError } from "./abi-type.js";
import { toSelector, toSignature, toTopic } from "./functions.js";

type Declared = AbiFunction | AbiError | AbiEvent;

/** Functions and errors by selector, and events by first topic. */
export class AbiIndex {
  readonly #byHash = new Map<string, Map<string, Declared>>();
  readonly #added = new WeakSet<Abi>();

  constructor(abi: Abi = []) {
    this.add(abi);
  }

  /** A declaration replaces an earlier one of its shape, so that names follow an edited source. */
  add(abi: Abi): void {
    if (this.#added.has(abi)) return;
    this.#added.add(abi);
    for (const item of abi) {
      if (item.type !== "function" && item.type !== "error" && item.type !== "event") continue;
      if (item.type === "event" && item.anonymous) continue;
      const key = `${item.type} ${item.type === "event" ? toTopic(item) : toSelector(item)}`;
      getOrInsert(this.#byHash, key, () => new Map()).set(getShape(item), item);
    }
  }

  /** One declaration for each way in which data under this hash could be read. */
  find<Kind extends Declared["type"]>(
    kind: Kind,
    hash: string,
  ): Extract<Declared, { type: Kind }>[] {
    const shapes = this.#byHash.get(`${kind} ${hash.toLowerCase()}`);
    return [...(shapes?.values() ?? [])] as Extract<Declared, { type: Kind }>[];
  }

  all(): Abi {
    return [...this.#byHash.values()].flatMap((shapes) => [...shapes.values()]);
  }
}

function getShape(item: Declared): string {
  if (item.type !== "event") return toSignature(item);
  return item.inputs.map((param) => (param.indexed ? "topic" : "data")).join();
}
