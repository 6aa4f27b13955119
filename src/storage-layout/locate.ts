import { describeInput } from "../abi/invalid-input.js";
import { parseInteger } from "../abi/values.js";
import { CupelError } from "../primitives/errors.js";
import { didYouMean } from "../primitives/nearest.js";
import { sanitize } from "../primitives/sanitize.js";
import { count } from "../primitives/wording.js";
import type { StorageLayout } from "../project/types.js";
import {
  fixedLength,
  getStorageShape,
  listMembers,
  listVariables,
  locateElement,
  locateEntry,
  locateLength,
  type StorageLocation,
  toAbiType,
  typeIn,
} from "./layout.js";
import { parseStored } from "./packed.js";
import { parsePath } from "./path.js";

/** Where a path such as `pools.3.fee` or `allowance[0x…][0x…]` is stored. */
export function locateVariable(layout: StorageLayout, path: string): StorageLocation {
  const { name, steps } = parsePath(path);
  return steps.reduce(stepInto, variableNamed(layout, name));
}

export function variableNamed(layout: StorageLayout, name: string): StorageLocation {
  const variables = listVariables(layout);
  const found = variables.find((variable) => variable.path === name);
  if (found) return found;

  const namesakes = variables.filter((variable) => variable.path.startsWith(`${name}#`));
  const namespaced = variables
    .filter((_, i) => layout.storage[i]?.namespace !== undefined)
    .flatMap((namespace) => listMembers(namespace).filter((member) => member.name === name))
    .map((member) => member.location);
  if (namesakes.length === 0 && namespaced.length === 1) return namespaced[0] as StorageLocation;
  namesakes.push(...namespaced);
  if (namesakes.length > 0) {
    const choices = namesakes.map(
      ({ path, slot, type }) => `${path} (${slot >> 64n > 0n ? type.label : `slot ${slot}`})`,
    );
    throw unknown(`Several variables are named ${name}. Give one of ${list(choices)}.`);
  }
  const names = variables.map((variable) => variable.path);
  throw unknown(
    `There is no variable ${describeInput(name)} in storage.${didYouMean(name, names)} ` +
      `The layout has ${list(names)}. Constants, immutables and transient variables are not in it.`,
  );
}

export function stepInto(parent: StorageLocation, step: string): StorageLocation {
  switch (getStorageShape(parent.type)) {
    case "mapping":
      return entryAt(parent, step);
    case "array":
      return elementAt(parent, step);
    case "struct":
      return memberNamed(parent, step);
    default:
      throw unknown(
        `${parent.path} is of type ${sanitize(parent.type.label)}, which has no part ` +
          `${describeInput(step)}. End the path there.`,
      );
  }
}

function entryAt(mapping: StorageLocation, step: string): StorageLocation {
  const stored = typeIn(mapping.layout, mapping.type.key);
  const keyType = toAbiType(stored);
  const label = `The key of ${mapping.path}`;
  if (keyType) return locateEntry(mapping, keyType, parseStored(stored, keyType, step, label));
  // With no underlying type we cannot tell which side to pad, so the user gives the whole word.
  const word = { kind: "fixedBytes", size: 32 } as const;
  return locateEntry(mapping, word, parseStored(stored, word, step, `${label}, as a padded word,`));
}

function elementAt(array: StorageLocation, step: string): StorageLocation {
  const length = fixedLength(array.type);
  if (step === "length") {
    if (length === undefined) return locateLength(array);
    throw unknown(
      `${array.path} always has ${count(length, "element")}, so its length is not stored.`,
    );
  }
  const index = parseInteger(step, `The index into ${array.path}`);
  if (length !== undefined && index >= length) throw outOfRange(array.path, index, length);
  return locateElement(array, index);
}

function memberNamed(struct: StorageLocation, name: string): StorageLocation {
  const members = listMembers(struct);
  const found = members.find((member) => member.name === name);
  if (found) return found.location;
  const names = members.map((member) => member.name);
  throw unknown(
    `${struct.path} has no member ${describeInput(name)}.${didYouMean(name, names)} ` +
      `It has ${list(names)}.`,
  );
}

export function outOfRange(array: string, index: bigint, length: bigint): CupelError {
  const next = length === 0n ? "It is empty." : `Give an index from 0 to ${length - 1n}.`;
  const message = `${array} has length ${length}, so there is no element ${index}. ${next}`;
  return new CupelError("INVALID_ARGUMENT", message);
}

export function needsKey({ path, type }: StorageLocation): CupelError {
  const message = `${path} is a ${sanitize(type.label)}, whose keys are not stored. Add one: ${path}.KEY.`;
  return new CupelError("INVALID_ARGUMENT", message);
}

function unknown(message: string): CupelError {
  return new CupelError("UNKNOWN_VARIABLE", message);
}

function list(names: string[]): string {
  return sanitize(names.join(", "), 600) || "no variables";
}
