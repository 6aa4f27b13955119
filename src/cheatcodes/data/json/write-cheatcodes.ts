// `serialize…`, `writeJson` and `writeToml`.

import type { AbiValue } from "../../../abi/abi-type.js";

import { type Address, checksumAddress, type Hex } from "../../../primitives/bytes.js";
import { CupelError } from "../../../primitives/errors.js";
import { TEXT_TYPES } from "../../vm/text.js";
import type { CheatcodeTable, Vm } from "../../vm.js";
import { pathExists, readFileText, writeFile } from "../files/read-write.js";
import { ForgeError, orNothing, reverting } from "../forge-error.js";
import { checkDataSize } from "../size-limit.js";
import { type DataType, resolveType } from "../types/data-type.js";
import { decodeData } from "../types/decode-data.js";
import { parseTypeDescription } from "../types/struct-order.js";
import { formatToml } from "./format-toml.js";
import {
  formatJson,
  isObject,
  type Json,
  JsonNumber,
  type JsonObject,
  sortKeys,
} from "./json-value.js";
import { readJson } from "./read-json.js";
import { readToml } from "./read-toml.js";

const MAX_KEY_PARTS = 127;

/** A string that holds an object stands for that object, which is how objects are nested. */
function fromString(text: string): Json {
  const value = /^\s*\{/.test(text) ? orNothing(() => readJson(text)) : undefined;
  return value ?? text;
}

function toJson(type: DataType, value: AbiValue): Json {
  const items = value as AbiValue[];
  switch (type.kind) {
    case "integer": {
      const fit = type.signed ? BigInt.asIntN : BigInt.asUintN;
      return fit(64, value as bigint) === value ? new JsonNumber(`${value}`) : `${value}`;
    }
    case "address":
      return checksumAddress(value as Address);
    case "string":
      return fromString(value as string);
    case "array":
      return items.map((item) => toJson(type.element, item));
    case "tuple": {
      const entries = type.fields.map(
        ({ name, type }, i) => [name, toJson(type, items[i] as AbiValue)] as const,
      );
      return type.struct === undefined ? entries.map(([, item]) => item) : new Map(entries);
    }
    default:
      return value as boolean | Hex;
  }
}

function decodeToJson(vm: Vm, description: string, data: Hex): Json {
  const type = parseTypeDescription(vm, description);
  return toJson(type, decodeData(type, data));
}

/** Gives `text`, which is the object's. */
function keepObject(vm: Vm, name: string, object: JsonObject, text: string): string {
  const objects = new Map(vm.state.serializedObjects).set(name, {
    object,
    size: name.length + text.length,
  });
  const total = [...objects.values()].reduce((sum, { size }) => sum + size, 0);
  checkDataSize(total, "What the code has serialized");
  vm.change().serializedObjects = objects;
  return text;
}

function serialize(vm: Vm, name: string, key: string, value: Json): string {
  const object = sortKeys(new Map(vm.state.serializedObjects.get(name)?.object).set(key, value));
  return keepObject(vm, name, object, formatJson(object));
}

function serializeJson(vm: Vm, name: string, text: string): string {
  const object = readJson(text);
  if (!isObject(object)) throw new ForgeError("invalid type: expected a map");
  return keepObject(vm, name, object, text);
}

function serializers([word, element]: [string, string]): CheatcodeTable[] {
  return [element, `${element}[]`].map((written) => {
    const type = resolveType(written);
    return {
      [`serialize${word}(string,string,${written})(string)`]: (
        vm,
        name: string,
        key: string,
        value: AbiValue,
      ) => serialize(vm, name, key, toJson(type, value)),
    };
  });
}

/** What is not JSON is a string. */
function readLoosely(text: string): Json {
  const value = orNothing(() => readJson(text));
  return value === undefined ? text : value;
}

/** A copy with `value` at a dotted key. Objects on the way are made as needed. */
function withValue(root: Json, key: string, value: Json): Json {
  const parts = key.replace(/^\$\./, "").split(".").filter(Boolean);
  if (parts.length === 0) throw new ForgeError("'valueKey' cannot be empty or just '$'");
  if (parts.length > MAX_KEY_PARTS)
    throw new CupelError("LIMIT_EXCEEDED", `A key may have ${MAX_KEY_PARTS} parts at most.`);
  const put = (parent: Json, [part = "", ...rest]: string[]): Json => {
    if (!isObject(parent)) {
      throw new ForgeError(
        rest.length > 0
          ? `path segment '${part}' does not resolve to an object.`
          : "final destination is not an object, cannot insert key.",
      );
    }
    const child = parent.has(part) ? (parent.get(part) as Json) : new Map();
    return new Map(parent).set(part, rest.length > 0 ? put(child, rest) : value);
  };
  return put(root, parts);
}

function writers(
  name: string,
  read: (text: string) => Json,
  format: (root: Json) => string,
): CheatcodeTable {
  return {
    [`${name}(string,string)`]: (vm, json: string, path: string) =>
      writeFile(vm, path, format(readLoosely(json))),
    [`${name}(string,string,string)`]: (vm, json: string, path: string, key: string) => {
      const root = pathExists(vm, path) ? read(readFileText(vm, path)) : new Map();
      writeFile(vm, path, format(withValue(root, key, readLoosely(json))));
    },
  };
}

export const JSON_WRITING = reverting({
  ...Object.assign({}, ...Object.entries(TEXT_TYPES).flatMap(serializers)),
  "serializeJson(string,string)(string)": serializeJson,
  "serializeUintToHex(string,string,uint256)(string)": (
    vm,
    name: string,
    key: string,
    value: bigint,
  ) => serialize(vm, name, key, `0x${value.toString(16)}`),
  "serializeJsonType(string,bytes)(string)": (vm, type: string, data: Hex) =>
    formatJson(decodeToJson(vm, type, data)),
  "serializeJsonType(string,string,string,bytes)(string)": (
    vm,
    name: string,
    key: string,
    type: string,
    data: Hex,
  ) => serialize(vm, name, key, decodeToJson(vm, type, data)),
  ...writers("writeJson", readLoosely, (root) => formatJson(root, "")),
  ...writers("writeToml", readToml, formatToml),
});
