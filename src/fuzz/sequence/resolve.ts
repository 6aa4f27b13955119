// From the text of a sequence to the calls that it means, on one campaign's contracts.
import { type Field, fieldsOf } from "../../abi/abi-type.js";
import { signatureOf } from "../../abi/functions.js";
import { parseSignature } from "../../abi/signature.js";
import { parseInteger } from "../../abi/values.js";
import { CupelError } from "../../primitives/errors.js";
import { didYouMean } from "../../primitives/nearest.js";
import { inert } from "../../primitives/sanitize.js";
import { someOf } from "../../primitives/wording.js";
import type { Config } from "../config/config.js";
import { kindOf, listInstances } from "../harness/instances.js";
import type { Callable, Cast, Delay, Invocation, Pattern, Template } from "./pattern.js";
import { mistakeAt } from "./reader.js";
import { type Literal, parseSequence, type WrittenCall, type WrittenStep } from "./syntax.js";
import { addressOf, haveShapes, placed, type Scope, templatesOf, wordOf } from "./templates.js";

/** Gives what is wrong with a step for the use at hand, if anything is. */
export type Objection = (pattern: Pattern, callable: Callable | undefined) => string | undefined;

const MAX_STEPS = 1000;
/** What the engine has room for in one call. */
const MAX_WORDS = 30_000;
const MAX_LISTED = 8;

const CALLDATA: Field = { name: "data", type: { kind: "bytes" } };

export function readSequence(text: string, cast: Cast, object: Objection): Pattern[] {
  const scope = scopeOf(text, cast);
  const patterns: Pattern[] = [];
  for (const step of parseSequence(text)) {
    const callable = step.call && callableFor(step.call, cast, scope);
    const pattern = patternOf(step, callable, cast, scope);
    const objection = object(pattern, callable);
    if (objection) throw mistakeAt(text, step.at, objection);
    const times = step.times ? Number(numberOf(step.times, "The count", 32, scope)) : 1;
    if (patterns.length + times > MAX_STEPS) {
      const message = `A sequence may have ${MAX_STEPS} steps at most.`;
      throw mistakeAt(text, step.at, message, "LIMIT_EXCEEDED");
    }
    if (times === 0) throw mistakeAt(text, step.at, "A step runs at least once.");
    patterns.push(...new Array<Pattern>(times).fill(pattern));
  }
  return patterns;
}

/** The function that a name or a signature means, with or without its contract. */
export function readFunction(text: string, cast: Cast): Callable {
  const [, owner, name = "", types] =
    /^(?:([\w$#]+)\.)?([^(]*?)\s*(\(.*)?$/s.exec(text.trim()) ?? [];
  const candidates = candidatesFor({ owner, name, types }, cast);
  if (candidates.length === 1) return candidates[0] as Callable;
  const message = `'${inert(text)}' matches ${listed(candidates)}. Pass the full signature.`;
  throw new CupelError("AMBIGUOUS_FUNCTION", message);
}

export function hasHoles({ call, reentry, from, value, delay }: Pattern): boolean {
  const parts = [call?.args ?? [], reentry?.args ?? []] as unknown[];
  return [from, value, delay, ...parts.flat(Number.POSITIVE_INFINITY)].includes(null);
}

/** Why no campaign with these settings could take the step, if none could. */
export function refusalOf(
  { from, reentry }: Pattern,
  { senders }: Cast,
  { callbackActors }: Config,
): string | undefined {
  if (!reentry || (callbackActors && (!from || senders.includes(from)))) return undefined;
  return "Only the senders of a campaign with callbackActors can call back.";
}

function scopeOf(text: string, cast: Cast): Scope {
  return { text, addressOf: (name) => (ownedBy(name, cast)[0] as Callable).address };
}

function parametersOf(callable: Callable): Field[] {
  if (callable.function) return fieldsOf(callable.function.inputs);
  return callable.name === "fallback" ? [CALLDATA] : [];
}

function listed(callables: Callable[]): string {
  const isOneContract = new Set(callables.map(({ address }) => address)).size === 1;
  return someOf(callables, MAX_LISTED, ({ contract, signature }) =>
    inert(isOneContract ? signature : `${contract}.${signature}`),
  );
}

/** Never empty. */
function ownedBy(owner: string, { callables }: Cast): Callable[] {
  const owned = callables.filter(({ address, contract }) =>
    /^0x[\da-f]+$/i.test(owner) ? BigInt(address) === BigInt(owner) : contract === owner,
  );
  if (owned.length > 0) return owned;
  const namesakes = callables.filter(({ contract }) => kindOf(contract) === kindOf(owner));
  if (namesakes.length > 0) {
    const message = `${inert(owner, 80)} is not the name of one contract. Write one of ${listInstances(namesakes)}.`;
    throw new CupelError("AMBIGUOUS_CONTRACT", message);
  }
  const names = inert([...new Set(callables.map(({ contract }) => contract))].join(", "));
  const message = `The campaign does not call ${inert(owner, 80)}. It calls: ${names}. With allContracts it calls what the harness creates.`;
  throw new CupelError("UNKNOWN_CONTRACT", message);
}

/** Never empty. A bare name means the contract under test's function, if that has one. */
function candidatesFor(
  written: Pick<WrittenCall, "owner" | "name" | "types">,
  cast: Cast,
): Callable[] {
  const { owner, name, types } = written;
  const offered = owner === undefined ? cast.callables : ownedBy(owner, cast);
  const named = offered.filter((callable) => callable.name === name);
  if (named.length === 0) {
    const names = offered.map((callable) => callable.name);
    const hint = didYouMean(name, names) || " The target lists those that there are.";
    const message = `No function '${inert(name, 80)}' in the contract ABI.${hint}`;
    throw new CupelError("UNKNOWN_FUNCTION", message);
  }
  const signature =
    types && name + signatureOf(parseSignature(`f${types}`, "function", "The signature")).slice(1);
  const typed = named.filter((callable) => !signature || callable.signature === signature);
  if (typed.length === 0) {
    const message = `No function '${inert(signature ?? "")}' in the contract ABI. There is ${listed(named)}.`;
    throw new CupelError("UNKNOWN_FUNCTION", message);
  }
  const own = typed.filter(({ address }) => address === cast.callables[0]?.address);
  return owner === undefined && own.length > 0 ? own : typed;
}

function callableFor(call: WrittenCall, cast: Cast, scope: Scope): Callable {
  const { at, name, args } = call;
  const candidates = placed(scope, call, () => candidatesFor(call, cast));
  const counted = candidates.filter((callable) => parametersOf(callable).length === args.length);
  if (counted.length === 0) {
    const counts = [...new Set(candidates.map((callable) => parametersOf(callable).length))];
    const taken = counts.sort((a, b) => a - b).join(" or ");
    const noun = taken === "1" ? "argument" : "arguments";
    const message = `'${inert(name, 80)}' takes ${taken} ${noun}, not ${args.length}.`;
    throw mistakeAt(scope.text, at, `${message} It is ${listed(candidates)}.`);
  }
  const shaped = counted.filter((callable) => haveShapes(parametersOf(callable), args));
  const [only, rival] = counted.length === 1 ? counted : shaped;
  if (only && !rival) return only;
  const message = `'${inert(name, 80)}' matches ${listed(rival ? shaped : counted)}. Write one of those before the arguments, as in f(uint256)(1).`;
  throw mistakeAt(scope.text, at, message, "AMBIGUOUS_FUNCTION");
}

function wordsIn(template: Template): number {
  if (Array.isArray(template)) return template.reduce((sum, part) => sum + wordsIn(part), 2);
  return template === null ? 1 : 2 + Math.floor(template.length / 64);
}

function invocationOf(call: WrittenCall, callable: Callable, scope: Scope): Invocation {
  const args = templatesOf(parametersOf(callable), call.args, "", scope);
  if (wordsIn(args) > MAX_WORDS) {
    const message = `These arguments are too large: a call may have about ${MAX_WORDS / 3} values.`;
    throw mistakeAt(scope.text, call.at, message, "LIMIT_EXCEEDED");
  }
  return { to: callable.address, signature: callable.signature, args };
}

function numberOf(literal: Literal, label: string, bits: number, scope: Scope): bigint {
  const word = wordOf(literal, label, scope);
  if (/\s(second|minute|hour|day|week)/i.test(word) && label !== "The delay")
    throw mistakeAt(
      scope.text,
      literal.at,
      `${label} is not a length of time. For a delay, write after.`,
    );
  return placed(scope, literal, () => parseInteger(word, label, { bits }));
}

function delayOf(parts: Literal[], scope: Scope): Delay | null {
  if (parts.length === 1 && parts[0]?.kind === "hole") return null;
  const delay = { seconds: 0, blocks: 0 };
  for (const part of parts) {
    const word = wordOf(part, "The delay", scope);
    if (/wei|eth/i.test(word)) throw mistakeAt(scope.text, part.at, "A delay is time or blocks.");
    const text = word.replace(/\s+blocks?$/i, "");
    const unit = text === word ? "seconds" : "blocks";
    delay[unit] += Number(numberOf({ at: part.at, kind: "word", text }, "The delay", 32, scope));
    if (delay[unit] >= 2 ** 32)
      throw mistakeAt(scope.text, part.at, `One step waits 2^32 - 1 ${unit} at most.`);
  }
  return delay;
}

function patternOf(
  step: WrittenStep,
  callable: Callable | undefined,
  cast: Cast,
  scope: Scope,
): Pattern {
  const { call, from, value, delay, reentry } = step;
  const pattern: Pattern = {};
  if (call && callable) pattern.call = invocationOf(call, callable, scope);
  if (from) pattern.from = from.kind === "hole" ? null : addressOf(from, "The sender", scope);
  if (value)
    pattern.value = value.kind === "hole" ? null : numberOf(value, "The value", 256, scope);
  if (delay) pattern.delay = delayOf(delay, scope);
  if (reentry) pattern.reentry = invocationOf(reentry, callableFor(reentry, cast, scope), scope);
  return pattern;
}
