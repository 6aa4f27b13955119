// `parseJson…`, `parseToml…` and `keyExists…`.

import { TEXT_TYPES } from "../../vm/text.js";
import type { CheatcodeTable, Vm } from "../../vm.js";
import { ForgeError, inContext, quote, reverting } from "../forge-error.js";
import { type DataType, resolveType } from "../types/data-type.js";
import { parseTypeDescription } from "../types/struct-order.js";
import { selectJson } from "./json-path.js";
import { encodeAs, encodeGuessed, toAbiValue } from "./json-to-abi.js";
import { isObject, type Json } from "./json-value.js";
import { readJson } from "./read-json.js";
import { readToml } from "./read-toml.js";

function parsers(format: "Json" | "Toml", read: (text: string) => Json): CheatcodeTable {
  // A test asks for key after key of one text.
  let last: { text: string; root: Json } | undefined;
  const select = (text: string, path: string): Json[] => {
    if (last?.text !== text) last = { text, root: read(text) };
    return selectJson(last.root, path);
  };
  const selectOne = (text: string, path: string): Json => {
    const [value, ...others] = select(text, path);
    if (value !== undefined && others.length === 0) return value;
    throw new ForgeError(`path ${quote(path)} must return exactly one JSON value`);
  };
  const parse = (vm: Vm, text: string, path = "$"): string => {
    const values = select(text, path);
    if (values.length === 0) return "0x";
    return encodeGuessed(vm, values.length === 1 ? (values[0] as Json) : values);
  };
  const parseAs = (type: DataType, text: string, path: string): string =>
    encodeAs(type, selectOne(text, path));
  const parseKeys = (_vm: Vm, text: string, path: string): string[] => {
    const values = select(text, path);
    if (values.length !== 1)
      throw new ForgeError(`key ${quote(path)} must return exactly one JSON object`);
    if (!isObject(values[0])) throw new ForgeError(`JSON value at ${quote(path)} is not an object`);
    return [...values[0].keys()];
  };
  const keyExists = (_vm: Vm, text: string, path: string): boolean => select(text, path).length > 0;
  const table: CheatcodeTable = {
    ...(format === "Json" && { "keyExists(string,string)(bool)": keyExists }),
    [`keyExists${format}(string,string)(bool)`]: keyExists,
    [`parse${format}(string)(bytes)`]: parse,
    [`parse${format}(string,string)(bytes)`]: parse,
    [`parse${format}Keys(string,string)(string[])`]: parseKeys,
    [`parse${format}Type(string,string)(bytes)`]: (vm, text: string, type: string) =>
      parseAs(parseTypeDescription(vm, type), text, "$"),
    [`parse${format}Type(string,string,string)(bytes)`]: (
      vm,
      text: string,
      path: string,
      type: string,
    ) => parseAs(parseTypeDescription(vm, type), text, path),
    [`parse${format}TypeArray(string,string,string)(bytes)`]: (
      vm,
      text: string,
      path: string,
      type: string,
    ) =>
      parseAs(
        { kind: "array", element: parseTypeDescription(vm, type), length: undefined },
        text,
        path,
      ),
  };
  for (const [word, element] of Object.entries(TEXT_TYPES)) {
    for (const [name, result] of [
      [word, element],
      [`${word}Array`, `${element}[]`],
    ] as const) {
      const type = resolveType(result);
      table[`parse${format}${name}(string,string)(${result})`] = (
        _vm,
        text: string,
        path: string,
      ) => toAbiValue(selectOne(text, path), type);
    }
  }
  return table;
}

export const JSON_PARSING = reverting({
  ...parsers("Json", (text) => inContext("failed parsing JSON", () => readJson(text))),
  ...parsers("Toml", readToml),
});
