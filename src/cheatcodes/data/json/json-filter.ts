// The `[?(…)]` of a JSON path. forge tells values apart by their content alone, so equal values
// can be selected more than once.

import { groupBy } from "../../../primitives/group-by.js";
import { checkDataSize } from "../size-limit.js";
import {
  formatJson,
  isObject,
  type Json,
  JsonNumber,
  type JsonObject,
  sortKeys,
} from "./json-value.js";

/** With no `test`, the keys need only exist. */
export type Comparison = { keys: string[]; test?: { operator: string; operand: Json } };

export type Filter = Comparison | { join: string; left: Filter; right: Filter };

function getOrder(value: Json | undefined, operand: Json): number | undefined {
  if (typeof value === "string" && typeof operand === "string")
    return Buffer.compare(Buffer.from(value), Buffer.from(operand));
  if (typeof value === "boolean" && typeof operand === "boolean") return +value - +operand;
  // forge compares floats here. No value that is selected passes through one.
  if (value instanceof JsonNumber && operand instanceof JsonNumber)
    return Number(value.text) - Number(operand.text);
  return undefined;
}

function holds(value: Json | undefined, test: Comparison["test"]): boolean {
  if (!test) return true;
  const order = getOrder(value, test.operand);
  if (order === undefined) return false;
  if (order === 0) return test.operator.includes("=") && test.operator !== "!=";
  return test.operator === "!=" || test.operator.startsWith(order < 0 ? "<" : ">");
}

function findObjectsWith(key: string, values: Json[]): JsonObject[] {
  const found = values.flatMap((value) => {
    if (Array.isArray(value)) return findObjectsWith(key, value);
    return isObject(value) && value.has(key) ? [value] : [];
  });
  return [...new Set(found)];
}

function identify(value: Json): string {
  return formatJson(isObject(value) ? sortKeys(value) : value);
}

/** Each of `values`, once for every one of `others` that equals one of its `parts`. */
function repeatByMatches(values: Json[], others: Json[], parts: (value: Json) => Json[]): Json[] {
  const groups = groupBy(others, identify);
  let total = 0;
  return values.flatMap((value) => {
    const count = parts(value).flatMap((part) => groups.get(identify(part)) ?? []).length;
    total += count;
    checkDataSize(32 * total, "What a JSON path selects");
    return Array(count).fill(value);
  });
}

function compare({ keys: [key = "", inner], test }: Comparison, values: Json[]): Json[] {
  const objects = findObjectsWith(key, values);
  if (inner === undefined) return objects.filter((object) => holds(object.get(key), test));
  const findInner = (object: JsonObject): JsonObject[] =>
    findObjectsWith(inner, [object.get(key) ?? null]);
  const parents = objects.filter(
    (object) => isObject(object.get(key)) && findInner(object).length > 0,
  );
  if (!test) return parents;
  const matches = objects.flatMap(findInner).filter((object) => holds(object.get(inner), test));
  return repeatByMatches(parents, matches, (parent) => [...(parent as JsonObject).values()]);
}

export function applyFilter(filter: Filter, values: Json[]): Json[] {
  if ("keys" in filter) return compare(filter, values);
  const [left, right] = [applyFilter(filter.left, values), applyFilter(filter.right, values)];
  // In forge this holds for `||` too.
  if (left.length === 0 || right.length === 0) return [];
  if (filter.join === "&&") return repeatByMatches(left, right, (value) => [value]);
  const both = [...left, ...right];
  return both.filter((value, i) => i === 0 || identify(value) !== identify(both[i - 1] ?? null));
}
