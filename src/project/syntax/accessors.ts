import type { StorageItem } from "../types.js";
import type { ConstantEvaluator } from "./constants.js";
import type { ReachedDeclaration } from "./reach.js";
import type { SourceReading } from "./reading.js";

/** `pointer.slot := value`, and the tokens of its function up to there. */
type Assignment = { declaration: ReachedDeclaration; start: number; at: number };

/** More tokens than stand between an accessor's head and its assignment. */
const LONGEST_ACCESSOR = 400;
const HEADS = ["function", "modifier", "constructor", "fallback", "receive"];

/** The slots at which a contract's code points a namespace's struct, as far as they are constants. */
export function slotsPointedAt(reading: SourceReading): (item: StorageItem) => bigint[] {
  const { build, declarations, constants } = reading;
  const owners = structOwnersIn(declarations);
  const slots = new Map<string, Set<bigint>>();
  for (const assignment of declarations.flatMap(assignmentsIn)) {
    const [struct, slot] = [getStruct(assignment, owners), getSlot(assignment, constants)];
    if (struct && slot !== undefined) slots.set(struct, (slots.get(struct) ?? new Set()).add(slot));
  }
  const types = build.contract.storageLayout?.types;
  return ({ type }) => [...(slots.get(types?.[type]?.label ?? "") ?? [])];
}

function assignmentsIn(declaration: ReachedDeclaration): Assignment[] {
  let start = 0;
  return declaration.words.flatMap((word, at, words) => {
    if (HEADS.includes(word)) start = at;
    const isAssigned = word.endsWith(".slot") && words[at + 1] === ":" && words[at + 2] === "=";
    return isAssigned && at - start < LONGEST_ACCESSOR ? [{ declaration, start, at }] : [];
  });
}

/** By a struct's bare name, the contracts and libraries that declare one. "" stands for a file. */
function structOwnersIn(declarations: ReachedDeclaration[]): Map<string, Set<string>> {
  const owners = new Map<string, Set<string>>();
  for (const { name: owner, words } of declarations) {
    for (const [i, word] of words.entries()) {
      if (word !== "struct") continue;
      const name = words[i + 1] ?? "";
      owners.set(name, (owners.get(name) ?? new Set()).add(i === 0 ? "" : owner));
    }
  }
  return owners;
}

/** The pointer's type as a layout labels it, unless its name could mean several. */
function getStruct(
  { declaration: { name: own, words }, start, at }: Assignment,
  owners: Map<string, Set<string>>,
): string | undefined {
  const pointer = words[at]?.slice(0, -".slot".length);
  const head = words.slice(start, at);
  const name = head.findLast((_, i) => head[i + 1] === "storage" && head[i + 2] === pointer);
  if (name === undefined) return undefined;
  if (name.includes(".")) return `struct ${name}`;
  const candidates = owners.get(name);
  const [owner, rival] = candidates?.has(own) ? [own] : (candidates ?? []);
  if (owner === undefined || rival !== undefined) return undefined;
  return `struct ${owner && `${owner}.`}${name}`;
}

/** A literal, a constant, or a local variable that is named only where it gets such a value. */
function getSlot(
  { declaration: { words }, start, at }: Assignment,
  constants: ConstantEvaluator,
): bigint | undefined {
  const value = words[at + 3] ?? "";
  const [mention, another] = words
    .slice(start, at)
    .flatMap((word, i) => (word === value ? [start + i] : []));
  if (mention === undefined) return constants.wordAt(words, at + 3);
  const isDefined = another === undefined && words[mention + 1] === "=";
  return isDefined ? constants.wordAt(words, mention + 2, ";") : undefined;
}
