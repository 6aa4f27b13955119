import { sanitize } from "../primitives/sanitize.js";
import type { FunctionOutline } from "../project/syntax/outline/outline.js";
import type { StorageLayout } from "../project/types.js";

/** The lock is meant for the implementation alone. */
const LOCK = /(^|\.)_?initiali[sz](ed|ing)$/;

/** The variables, and the members of namespaces, in places that the old layout does not use. */
export function addedVariables(before: StorageLayout, after: StorageLayout): string[] {
  const previous = variablesIn(before).filter(({ name }) => !/(^|\.)__gap/.test(name));
  const taken = new Set(previous.map(({ place }) => place));
  return variablesIn(after)
    .filter(({ name, place }) => !taken.has(place) && !LOCK.test(name))
    .map(({ name }) => name);
}

/** A condition for each of those that creation sets, since it does not run on the proxy. */
export function conditionsOnValues(added: string[], functions: FunctionOutline[]): string[] {
  const creation = functions.find(({ name }) => name === "constructor");
  // The outline puts a base's name before a shared name, and words after a namespace's member.
  const written = [
    ...(creation?.writes ?? []).map((name) => name.replace(/^.*\./, "")),
    ...(creation?.otherWrites ?? []).map((words) => words.replace(/^\S+\.(?=\S+\.)| .*/g, "")),
  ];
  return added
    .filter((name) => written.includes(name))
    .map(
      (name) =>
        `The upgrade must set ${sanitize(name)}, unless zero will do. Its initial value, or the constructor's, is stored in the implementation only: behind a proxy it is zero.`,
    );
}

function variablesIn({ storage, types }: StorageLayout): { name: string; place: string }[] {
  return storage.flatMap(({ label, slot, offset, type, namespace }) => {
    if (namespace === undefined) return { name: label, place: `${slot} ${offset}` };
    return (types[type]?.members ?? []).map((member) => ({
      name: `${label}.${member.label}`,
      place: `${namespace} ${member.slot} ${member.offset}`,
    }));
  });
}
