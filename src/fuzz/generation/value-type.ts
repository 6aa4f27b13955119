import type { AbiType } from "../../abi/abi-type.js";
import { TypeKind } from "../../evm/enums.js";

/** An ABI type, with the same fields for every kind: the generator reads these for each value. */
export type ValueType = {
  kind: TypeKind;
  /** Of a type that fits one word. */
  bits: number;
  /** Of an enum, else 0. */
  members: number;
  /** Of a string that has to be valid text. */
  onlyUtf8: boolean;
  /** A tuple's fields, or an array's one element. */
  parts: ValueType[];
  /** Of a fixed array, else -1. */
  length: number;
  /** Whether it is reached through an offset. */
  dynamic: boolean;
  /** The fewest words that a value takes. */
  least: number;
};

function valueType(kind: TypeKind, fields: Partial<ValueType>): ValueType {
  return {
    kind,
    bits: 0,
    members: 0,
    onlyUtf8: false,
    parts: [],
    length: -1,
    dynamic: false,
    least: 1,
    ...fields,
  };
}

export function toTupleType(types: AbiType[]): ValueType {
  const parts = types.map(toValueType);
  const least = parts.reduce((sum, part) => sum + part.least + Number(part.dynamic), 0);
  return valueType(TypeKind.Tuple, { parts, least, dynamic: parts.some((part) => part.dynamic) });
}

export function toValueType(type: AbiType): ValueType {
  switch (type.kind) {
    case "integer":
      return valueType(type.signed ? TypeKind.Signed : TypeKind.Unsigned, { bits: type.bits });
    case "address":
      return valueType(TypeKind.Address, { bits: 160 });
    case "bool":
      return valueType(TypeKind.Bool, { bits: 1 });
    case "fixedBytes":
      return valueType(TypeKind.FixedBytes, { bits: type.size * 8 });
    case "bytes":
    case "string":
      return valueType(type.kind === "bytes" ? TypeKind.Bytes : TypeKind.String, { dynamic: true });
    case "tuple":
      return toTupleType(type.fields.map((field) => field.type));
    case "array": {
      const element = toValueType(type.element);
      if (type.length === undefined)
        return valueType(TypeKind.Array, { parts: [element], dynamic: true });
      const least = type.length * (element.least + Number(element.dynamic));
      return valueType(TypeKind.Array, {
        parts: [element],
        length: type.length,
        dynamic: element.dynamic,
        least,
      });
    }
  }
}

export const UINT256 = valueType(TypeKind.Unsigned, { bits: 256 });
export const INT256 = valueType(TypeKind.Signed, { bits: 256 });

export function isScalar({ kind }: ValueType): boolean {
  return kind <= TypeKind.FixedBytes;
}

export function isBytes({ kind }: ValueType): boolean {
  return kind === TypeKind.Bytes || kind === TypeKind.String;
}

/** The form of a tuple's or an array's part. */
export function getPart({ kind, parts }: ValueType, index: number): ValueType {
  return parts[kind === TypeKind.Array ? 0 : index] as ValueType;
}

/** The number that a scalar's word stands for. Fixed bytes count from their own last byte. */
export function numberIn({ kind, bits }: ValueType, word: bigint): bigint {
  if (kind === TypeKind.FixedBytes) return word >> BigInt(256 - bits);
  return kind === TypeKind.Signed ? BigInt.asIntN(256, word) : word;
}

/** The word for a number, if the type can hold it. */
export function wordFor({ kind, bits, members }: ValueType, value: bigint): bigint | undefined {
  const held = kind === TypeKind.Signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
  if (held !== value || (members > 0 && value >= members)) return undefined;
  return kind === TypeKind.FixedBytes ? value << BigInt(256 - bits) : BigInt.asUintN(256, value);
}
