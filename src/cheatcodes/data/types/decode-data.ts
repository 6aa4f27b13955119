import type { AbiValue } from "../../../abi/abi-type.js";
import { decodeValue } from "../../../abi/decode.js";
import type { Hex } from "../../../primitives/bytes.js";
import { CupelError } from "../../../primitives/errors.js";
import { sanitize } from "../../../primitives/sanitize.js";
import { ForgeError, repairText } from "../forge-error.js";
import { type DataType, formatType } from "./data-type.js";

/** The same layout, where any word is a value. */
function widen(type: DataType): DataType {
  if (type.kind === "array") return { ...type, element: widen(type.element) };
  if (type.kind === "tuple")
    return { ...type, fields: type.fields.map(({ name, type }) => ({ name, type: widen(type) })) };
  return type.kind === "bytes" || type.kind === "string" ? type : { kind: "fixedBytes", size: 32 };
}

/** What `abi.encode` made of one value. */
export function decodeData(type: DataType, data: Hex): AbiValue {
  const value = decodeValue(type, data);
  if (value !== undefined) return repairText(value) as AbiValue;
  if (decodeValue(widen(type), data) === undefined)
    throw new ForgeError("ABI decoding failed: buffer overrun while deserializing");
  // forge goes on with values that their types cannot hold.
  const message = `A cheatcode was given data that is not of the type that it was told, ${sanitize(formatType(type))}. Check the type's description.`;
  throw new CupelError("UNSUPPORTED", message);
}
