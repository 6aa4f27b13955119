import type { AbiType } from "../../abi/abi-type.js";
import { TypeKind } from "../../evm/enums.js";

/** An ABI type, with the same fields for every kind: the generator reads these for each value. */
export type Form = {
  kind: TypeKind;
  /** Of a type that fits one word. */
  bits: number;
  /** A tuple's fields, or an array's one element. */
  parts: Form[];
  /** Of a fixed array, else -1. */
  length: number;
  /** Whether it is reached through an offset. */
  dynamic: boolean;
  /** The fewest words that a value takes. */
  least: number;
};

function form(kind: TypeKind, fields: Partial<Form>): Form {
  return { kind, bits: 0, parts: [], length: -1, dynamic: false, least: 1, ...fields };
}

export function tupleOf(types: AbiType[]): Form {
  const parts = types.map(formOf);
  const least = parts.reduce((sum, part) => sum + part.least + Number(part.dynamic), 0);
  return form(TypeKind.Tuple, { parts, least, dynamic: parts.some((part) => part.dynamic) });
}

export function formOf(type: AbiType): Form {
  switch (type.kind) {
    case "integer":
      return form(type.signed ? TypeKind.Signed : TypeKind.Unsigned, { bits: type.bits });
    case "address":
      return form(TypeKind.Address, { bits: 160 });
    case "bool":
      return form(TypeKind.Bool, { bits: 1 });
    case "fixedBytes":
      return form(TypeKind.FixedBytes, { bits: type.size * 8 });
    case "bytes":
    case "string":
      return form(type.kind === "bytes" ? TypeKind.Bytes : TypeKind.String, { dynamic: true });
    case "tuple":
      return tupleOf(type.fields.map((field) => field.type));
    case "array": {
      const element = formOf(type.element);
      if (type.length === undefined)
        return form(TypeKind.Array, { parts: [element], dynamic: true });
      const least = type.length * (element.least + Number(element.dynamic));
      return form(TypeKind.Array, {
        parts: [element],
        length: type.length,
        dynamic: element.dynamic,
        least,
      });
    }
  }
}

export const UINT256 = form(TypeKind.Unsigned, { bits: 256 });

export function isScalar({ kind }: Form): boolean {
  return kind <= TypeKind.FixedBytes;
}

export function isBytes({ kind }: Form): boolean {
  return kind === TypeKind.Bytes || kind === TypeKind.String;
}

/** The form of a tuple's or an array's part. */
export function partOf({ kind, parts }: Form, index: number): Form {
  return parts[kind === TypeKind.Array ? 0 : index] as Form;
}

/** The number that a scalar's word stands for. Fixed bytes count from their own last byte. */
export function numberIn({ kind, bits }: Form, word: bigint): bigint {
  if (kind === TypeKind.FixedBytes) return word >> BigInt(256 - bits);
  return kind === TypeKind.Signed ? BigInt.asIntN(256, word) : word;
}

/** The word for a number, if the type can hold it. */
export function wordFor({ kind, bits }: Form, value: bigint): bigint | undefined {
  const held = kind === TypeKind.Signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
  if (held !== value) return undefined;
  return kind === TypeKind.FixedBytes ? value << BigInt(256 - bits) : BigInt.asUintN(256, value);
}
