import { keccak_256 } from "@noble/hashes/sha3.js";
import type { AstNode } from "../compiler/standard-json.js";
import type { StorageItem, StorageLayout } from "../types.js";
import type { Declarations } from "./ast.js";
import { TypeTable } from "./type-table.js";
import type { Usages } from "./usage.js";

type Annotated = { struct: AstNode; id: string };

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
      const { documentation } = struct;
      const text = typeof documentation === "string" ? documentation : documentation?.text;
      const id = ANNOTATION.exec(text ?? "")?.[1];
      return id === undefined ? [] : [{ struct, id }];
    });
  }

  /** The layout with the namespaces that a contract inherits or uses. */
  addTo(layout: StorageLayout | undefined, contract: AstNode): StorageLayout | undefined {
    if (!layout || this.#annotated.length === 0 || contract.contractKind !== "contract") {
      return layout;
    }
    const table = new TypeTable(this.#declarations);
    const items = this.#heldBy(contract).map(
      ({ struct, id }): StorageItem => ({
        label: struct.name ?? "",
        slot: `${namespaceSlot(id)}`,
        offset: 0,
        type: table.add(struct),
        namespace: `erc7201:${id}`,
      }),
    );
    return { storage: [...layout.storage, ...items], types: { ...table.types, ...layout.types } };
  }

  #heldBy(contract: AstNode): Annotated[] {
    const declarations = this.#declarations;
    const lineage = declarations.lineage(contract);
    const path = declarations.getPath(contract);
    const code = this.#usages.list({ path, name: contract.name ?? "" }, "code");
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
    const lenders = new Set(
      named.flatMap(({ definition, top }) =>
        definition.kind === "library" ? [] : top.resolved?.id,
      ),
    );
    const literals = new Set(
      code.flatMap(({ definition: { numbers = [], strings = [] } }) => [...numbers, ...strings]),
    );
    const pages = new Set([...literals].flatMap(buildPage));
    const isLikely = ({ struct, id }: Annotated): boolean => {
      if (taken.has(id) || !files.has(declarations.getPath(struct))) return false;
      const owner = declarations.getParent(struct);
      const isUsed = owner
        ? owner.contractKind === "library" && lenders.has(owner.id)
        : lenders.has(struct.id);
      return isUsed || literals.has(id) || pages.has(namespaceSlot(id));
    };
    return this.#annotated.filter((one) => isCertain(one) || isLikely(one));
  }

  #filesSeenFrom(path: string): Set<string> {
    const imports = this.#declarations.atFileLevel("ImportDirective");
    const files = new Set([path]);
    for (const file of files) {
      for (const directive of imports) {
        if (this.#declarations.getPath(directive) === file) files.add(directive.absolutePath ?? "");
      }
    }
    return files;
  }
}

/** The namespace in whose first 256 slots a literal would lie. */
function buildPage(literal: string): bigint[] {
  const digits = literal.replaceAll("_", "");
  return /^(0x[\da-f]{32,64}|\d{40,78})$/i.test(digits) ? [BigInt(digits) & ~0xffn] : [];
}

/** `keccak256(keccak256(id) - 1) & ~0xff` */
export function namespaceSlot(id: string): bigint {
  const hash = (data: Buffer): bigint =>
    BigInt(`0x${Buffer.from(keccak_256(data)).toString("hex")}`);
  const before = (hash(Buffer.from(id)) - 1n).toString(16).padStart(64, "0");
  return hash(Buffer.from(before, "hex")) & ~0xffn;
}
