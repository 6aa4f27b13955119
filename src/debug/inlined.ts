import type { Build } from "../solidity/types.js";
import { type Scope, scopesIn } from "./scopes.js";

const MOST_INLINED = 4;
const MOST_COMPARISONS = 400_000;

/** A function on the stack, with where it stood if that is known. */
export type Stop = {
  scope: Scope;
  file: { path: string; content: string };
  range?: { start: number; length: number } | undefined;
};

/**
 * An inlined function leaves no jump in the source map. Where one function on the stack does not
 * call the next, and the source has exactly one chain of calls between them, that chain is put in.
 */
export function withInlined(stops: Stop[], build: Build): Stop[] {
  const whole = stops.flatMap((stop, index) => {
    const next = stops[index + 1];
    if (!next || calls(stop, next)) return [stop];
    return [stop, ...(onlyChain(stop, next, functionsOf(build)) ?? [])];
  });
  return whole.map((stop, index) => atCallOf(stop, whole[index + 1]));
}

/** The function of that name in the contract itself, else the only one in any other contract. */
export function entryStop(build: Build, name: string): Stop | undefined {
  const isLibrary = ({ contract }: Scope): boolean =>
    build.contracts.some((it) => it.kind === "library" && it.name === contract);
  const named = functionsOf(build).filter(({ scope }) => scope.name === name && !isLibrary(scope));
  const own = named.filter(({ scope }) => scope.contract === build.contract.name);
  const choices = own.length > 0 ? own : named;
  return choices.length === 1 ? choices[0] : undefined;
}

function functionsOf({ sources = {} }: Build): Stop[] {
  return Object.values(sources).flatMap((file) => scopesIn(file).map((scope) => ({ scope, file })));
}

function calls(caller: Stop, callee: Stop): boolean {
  return caller.scope.mentions.some(({ name }) => name === callee.scope.name);
}

function onlyChain(from: Stop, to: Stop, functions: Stop[]): Stop[] | undefined {
  const found: Stop[][] = [];
  let chains = [[to]];
  for (let length = 0; length < MOST_INLINED; length++) {
    chains = chains.flatMap((chain) => {
      const isNew = ({ scope }: Stop): boolean =>
        ![from, ...chain].some((it) => it.scope === scope);
      const callers = functions.filter((it) => calls(it, chain[0] as Stop) && isNew(it));
      return callers.map((caller) => [caller, ...chain]);
    });
    if (chains.length * functions.length > MOST_COMPARISONS) return undefined;
    found.push(...chains.filter((chain) => calls(from, chain[0] as Stop)));
  }
  return found.length === 1 ? found[0]?.slice(0, -1) : undefined;
}

/** A caller that calls the next function in one place stood there, whatever the map says. */
function atCallOf(stop: Stop, next: Stop | undefined): Stop {
  const { scope, range } = stop;
  const [site, ...others] = scope.mentions.filter(({ name }) => name === next?.scope.name);
  if (!site || others.length > 0) return stop;
  const holdsSite = range && range.start <= site.offset && site.offset < range.start + range.length;
  if (holdsSite && range.start > scope.start) return stop;
  return { ...stop, range: { start: site.offset, length: 0 } };
}
