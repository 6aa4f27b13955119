import type { AstNode } from "../compiler/standard-json.js";
import type { StorageItem, StorageType } from "../types.js";
import { type Declarations, getTypeString } from "./ast.js";

/** Lays out types from the AST as solc would, for those that its own layout does not list. */
export class TypeTable {
  readonly types: Record<string, StorageType> = {};
  readonly #declarations: Declarations;
  /** What a mapping or a dynamic array holds has no part in its size, and may be what holds it. */
  readonly #postponed: (() => void)[] = [];

  constructor(declarations: Declarations) {
    this.#declarations = declarations;
  }

  /** Adds a type name or a struct's definition with every type within, and gives its id. */
  add(node: AstNode): string {
    const id = this.#enter(node);
    for (let next = this.#postponed.pop(); next; next = this.#postponed.pop()) next();
    return id;
  }

  get(id: string): StorageType {
    return this.types[id] as StorageType;
  }

  #enter(node: AstNode): string {
    const definition = this.#declarations.get(node.referencedDeclaration) ?? node;
    if (definition.nodeType === "StructDefinition") {
      const id = `t_struct(${definition.name})${definition.id}_storage`;
      this.types[id] ??= this.#struct(definition);
      return id;
    }
    const type = this.#describe(node, definition);
    // Two contracts may declare the same name, so only the AST's own identifier tells types apart.
    const id = node.typeDescriptions?.typeIdentifier ?? type.label;
    this.types[id] ??= type;
    return id;
  }

  #describe(node: AstNode, definition: AstNode): StorageType {
    const label = getTypeString(node);
    const { keyType, valueType, baseType } = node;
    if (keyType && valueType) {
      const key = this.#enter(keyType);
      const type: StorageType = { label, encoding: "mapping", numberOfBytes: "32", key };
      this.#postponed.push(() => Object.assign(type, { value: this.#enter(valueType) }));
      return type;
    }
    if (baseType) return this.#array(label, baseType);
    if (label === "string" || label === "bytes") {
      return { label, encoding: "bytes", numberOfBytes: "32" };
    }
    if (definition.underlyingType) {
      const underlying = getTypeString(definition.underlyingType);
      return { ...inPlace(label, valueSize(underlying)), underlying };
    }
    if (definition.nodeType === "EnumDefinition") {
      const variants = (definition.members ?? []).map(({ name = "" }) => name);
      return { ...inPlace(label, 1n), variants };
    }
    if (node.nodeType !== "FunctionTypeName") return inPlace(label, valueSize(label));
    return inPlace(label, node.visibility === "external" ? 24n : 8n);
  }

  #array(label: string, element: AstNode): StorageType {
    const digits = /\[(\d+)\]$/.exec(label)?.[1];
    if (digits === undefined) {
      const type: StorageType = { label, encoding: "dynamic_array", numberOfBytes: "32" };
      this.#postponed.push(() => Object.assign(type, { base: this.#enter(element) }));
      return type;
    }
    const base = this.#enter(element);
    const [length, size] = [BigInt(digits), BigInt(this.get(base).numberOfBytes)];
    const perSlot = 32n / size;
    const bytes = perSlot > 1n ? 32n * ((length + perSlot - 1n) / perSlot) : length * roundUp(size);
    return { ...inPlace(label, bytes), base };
  }

  #struct(definition: AstNode): StorageType {
    let end = 0n;
    const members = (definition.members ?? []).map(({ name = "", typeName }): StorageItem => {
      const type = this.#enter(typeName as AstNode);
      const size = BigInt(this.get(type).numberOfBytes);
      const start = (end % 32n) + size > 32n ? roundUp(end) : end;
      end = start + size;
      return { label: name, slot: `${start / 32n}`, offset: Number(start % 32n), type };
    });
    const owner = this.#declarations.getParent(definition)?.name;
    const label = `struct ${owner ? `${owner}.` : ""}${definition.name}`;
    return { ...inPlace(label, roundUp(end)), members };
  }
}

function inPlace(label: string, size: bigint): StorageType {
  return { label, encoding: "inplace", numberOfBytes: `${size}` };
}

function valueSize(label: string): bigint {
  if (label === "bool") return 1n;
  const [, base, digits = ""] = /^(u?int|u?fixed|bytes)(\d+)/.exec(label) ?? [];
  if (base === undefined) return 20n;
  return base === "bytes" ? BigInt(digits) : BigInt(digits) / 8n;
}

function roundUp(bytes: bigint): bigint {
  return ((bytes + 31n) / 32n) * 32n;
}
