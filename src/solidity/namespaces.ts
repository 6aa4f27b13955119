import { keccak_256 } from "@noble/hashes/sha3.js";
import type { AstNode, Declarations } from "./ast.js";
import { TypeTable } from "./type-table.js";
import type { StorageItem, StorageLayout } from "./types.js";

export const NAMESPACE_TAG = "@custom:storage-location";
const ANNOTATION = new RegExp(String.raw`${NAMESPACE_TAG}\s+erc7201:(\S+)`);

/** The ERC-7201 namespaces of one compile. solc keeps their annotation from 0.8.20 on. */
export class Namespaces {
  readonly #declarations: Declarations;
  readonly #annotated: { struct: AstNode; id: string }[];

  constructor(declarations: Declarations) {
    this.#declarations = declarations;
    this.#annotated = declarations.all("StructDefinition").flatMap((struct) => {
      const { documentation } = struct;
      const text = typeof documentation === "string" ? documentation : documentation?.text;
      const id = ANNOTATION.exec(text ?? "")?.[1];
      return id === undefined ? [] : [{ struct, id }];
    });
  }

  /** The layout with the namespaces that a contract inherits, or imports with a library or a file. */
  addTo(layout: StorageLayout | undefined, contract: AstNode): StorageLayout | undefined {
    if (!layout || this.#annotated.length === 0 || contract.contractKind !== "contract") {
      return layout;
    }
    const lineage = this.#declarations.lineage(contract);
    const files = this.#filesSeenFrom(this.#declarations.pathOf(contract));
    const table = new TypeTable(this.#declarations);
    const items = this.#annotated
      .filter(({ struct }) => {
        const owner = this.#declarations.parentOf(struct);
        if (owner && owner.contractKind !== "library") return lineage.includes(owner);
        return files.has(this.#declarations.pathOf(struct));
      })
      .map(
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

  #filesSeenFrom(path: string): Set<string> {
    const imports = this.#declarations.atFileLevel("ImportDirective");
    const files = new Set([path]);
    for (const file of files) {
      for (const directive of imports) {
        if (this.#declarations.pathOf(directive) === file) files.add(directive.absolutePath ?? "");
      }
    }
    return files;
  }
}

/** `keccak256(keccak256(id) - 1) & ~0xff` */
export function namespaceSlot(id: string): bigint {
  const hash = (data: Buffer): bigint =>
    BigInt(`0x${Buffer.from(keccak_256(data)).toString("hex")}`);
  const before = (hash(Buffer.from(id)) - 1n).toString(16).padStart(64, "0");
  return hash(Buffer.from(before, "hex")) & ~0xffn;
}
