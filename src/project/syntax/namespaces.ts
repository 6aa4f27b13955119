import type { ContractDefinition, StructDefinition } from "solidity-ast";
import { keccak, keccakText, wordToHex } from "../../primitives/bytes.js";
import type { StorageItem, StorageLayout } from "../types.js";
import type { Declarations } from "./declarations.js";
import { TypeTable } from "./type-table.js";
import type { Usages } from "./usage.js";

type Annotated = { struct: StructDefinition; id: string };

export const NAMESPACE_TAG = "@custom:storage-location";
const ANNOTATION = new RegExp(String.raw`${NAMESPACE_TAG}\s+erc7201:(\S+)`);

/** The ERC-7201 namespaces of one compile. solc keeps their annotation from 0.8.20 on. */
export class Namespaces {
  readonly #declarations: Declarations;
  readonly #annotated: Annotated[];
  readonly #usages: Usages;

  constructor(declarations: Declarations, usages: Usages) {
    this.#declarations = declarations;
    this.#usages = usages;
    this.#annotated = declarations.all("StructDefinition").flatMap((struct) => {
      const id = ANNOTATION.exec(struct.documentation?.text ?? "")?.[1];
      return id === undefined ? [] : [{ struct, id }];
    });
  }

  /** The layout with the namespaces that a contract inherits or uses. */
  addTo(
    layout: StorageLayout | undefined,
    contract: ContractDefinition,
  ): StorageLayout | undefined {
    if (!layout || this.#annotated.length === 0 || contract.contractKind !== "contract") {
      return layout;
    }
    const table = new TypeTable(this.#declarations);
    const items = this.#heldBy(contract).map(
      ({ struct, id }): StorageItem => ({
        label: struct.name,
        slot: `${namespaceSlot(id)}`,
        offset: 0,
        type: table.add(struct),
        namespace: `erc7201:${id}`,
      }),
    );
    return { storage: [...layout.storage, ...items], types: { ...table.types, ...layout.types } };
  }

  #heldBy(contract: ContractDefinition): Annotated[] {
    const declarations = this.#declarations;
    const lineage = declarations.lineage(contract);
    const path = declarations.getPath(contract);
    const code = this.#usages.list({ path, name: contract.name }, "code");
    const pointedAt = new Set(
      code.flatMap(({ definition }) => definition.resolved?.pointers ?? []),
    );
    const isCertain = ({ struct }: Annotated): boolean =>
      pointedAt.has(struct.id) || lineage.some((base) => base === declarations.getParent(struct));
    const taken = new Set(this.#annotated.filter(isCertain).map(({ id }) => id));

    // Assembly can keep values in a namespace with no pointer to its struct.
    const files = this.#filesSeenFrom(path);
    const named = code.flatMap((used) => this.#usages.listNamedBy(used));
    // A library is used through its members, and a struct outside any by its own name.
    const usedIds = new Set(
      named.flatMap(({ definition, top }) =>
        definition.kind === "library" ? [] : top.resolved?.id,
      ),
    );
    const literals = new Set(
      code.flatMap(({ definition: { numbers = [], strings = [] } }) => [...numbers, ...strings]),
    );
    const slots = new Set([...literals].flatMap(toNamespaceSlot));
    const isLikely = ({ struct, id }: Annotated): boolean => {
      if (taken.has(id) || !files.has(declarations.getPath(struct))) return false;
      const owner = declarations.getParent(struct);
      const isUsed = owner
        ? owner.contractKind === "library" && usedIds.has(owner.id)
        : usedIds.has(struct.id);
      return isUsed || literals.has(id) || slots.has(namespaceSlot(id));
    };
    return this.#annotated.filter((one) => isCertain(one) || isLikely(one));
  }

  #filesSeenFrom(path: string): Set<string> {
    const imports = this.#declarations.all("ImportDirective");
    const files = new Set([path]);
    for (const file of files) {
      for (const directive of imports) {
        if (this.#declarations.getPath(directive) === file) files.add(directive.absolutePath);
      }
    }
    return files;
  }
}

/** The namespace in whose first 256 slots a literal would lie. */
function toNamespaceSlot(literal: string): bigint[] {
  const digits = literal.replaceAll("_", "");
  return /^(0x[\da-f]{32,64}|\d{40,78})$/i.test(digits) ? [BigInt(digits) & ~0xffn] : [];
}

/** `keccak256(keccak256(id) - 1) & ~0xff` */
export function namespaceSlot(id: string): bigint {
  return BigInt(keccak(wordToHex(BigInt(keccakText(id)) - 1n))) & ~0xffn;
}
