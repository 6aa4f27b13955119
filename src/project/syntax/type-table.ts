import type { StructDefinition, TypeName } from "solidity-ast";
import type { StorageItem, StorageType } from "../types.js";
import type { Declarations } from "./declarations.js";
import { type AnyNode, getTypeId, getTypeString } from "./nodes.js";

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
  add(node: TypeName | StructDefinition): string {
    const id = this.#enter(node);
    for (let next = this.#postponed.pop(); next; next = this.#postponed.pop()) next();
    return id;
  }

  get(id: string): StorageType {
    return this.types[id] as StorageType;
  }

  #enter(node: TypeName | StructDefinition): string {
    const definition = this.#declarations.getNamedBy(node) ?? node;
    if (definition.nodeType === "StructDefinition") {
      const id = `t_struct(${definition.name})${definition.id}_storage`;
      this.types[id] ??= this.#struct(definition);
      return id;
    }
    const type = this.#describe(node, definition);
    // Two contracts may declare the same name, so only the AST's own identifier tells types apart.
    const id = getTypeId(node) || type.label;
    this.types[id] ??= type;
    return id;
  }

  #describe(node: AnyNode, definition: AnyNode): StorageType {
    const label = getTypeString(node);
    if (node.nodeType === "Mapping") {
      const key = this.#enter(node.keyType);
      const type: StorageType = { label, encoding: "mapping", numberOfBytes: "32", key };
      this.#postponed.push(() => Object.assign(type, { value: this.#enter(node.valueType) }));
      return type;
    }
    if (node.nodeType === "ArrayTypeName") return this.#array(label, node.baseType);
    if (label === "string" || label === "bytes") {
      return { label, encoding: "bytes", numberOfBytes: "32" };
    }
    if (definition.nodeType === "UserDefinedValueTypeDefinition") {
      const underlying = getTypeString(definition.underlyingType);
      return { ...inPlace(label, valueSize(underlying)), underlying };
    }
    if (definition.nodeType === "EnumDefinition") {
      const variants = definition.members.map(({ name }) => name);
      return { ...inPlace(label, 1n), variants };
    }
    if (node.nodeType !== "FunctionTypeName") return inPlace(label, valueSize(label));
    return inPlace(label, node.visibility === "external" ? 24n : 8n);
  }

  #array(label: string, element: TypeName): StorageType {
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

  #struct(definition: StructDefinition): StorageType {
    let end = 0n;
    const members = definition.members.map(({ name, typeName }): StorageItem => {
      const type = this.#enter(typeName as TypeName);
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
