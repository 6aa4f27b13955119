import type { Abi, AbiFunction } from "viem";
import { toSelector, toSignature } from "../../abi/functions.js";
import { standardAbi } from "../../abi/standards.js";
import { type Facet, fetchFacets } from "../../chain/diamond.js";
import type { Node } from "../../chain/node.js";
import { type Address, checksumAddress, type Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import { count } from "../../primitives/wording.js";
import { type Layer, layersAt, learnProject } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";
import { getEntryKey } from "../document/check.js";
import { asRecord } from "../document/containers.js";
import type { ContractInterface } from "../interface.js";
import { findEntryPoints, getBareSelector, guessFunction } from "./guess.js";
import { interfaceOfBuild, usableInterface } from "./sources.js";

const MAX_FACETS = 100;
const MAX_SELECTORS = 5000;

/** What can be called at an address: through proxies and diamonds, and guessed where unknown. */
export async function deployedInterface(
  session: Session,
  node: Node,
  address: Address,
  task: Task,
): Promise<ContractInterface> {
  const layers = await layersAt(session, node, address, {}, task);
  const [outermost, innermost] = [layers[0], layers.at(-1)];
  if (!outermost || !innermost) {
    const message = `There is no code at ${checksumAddress(address)} on ${node.label}. Check the address and the network.`;
    throw new CupelError("UNKNOWN_CONTRACT", message);
  }
  const parts: ContractInterface[] = [];
  for (const layer of layers) parts.push(await interfaceOfLayer(session, layer, task));
  const contractName = parts.at(-1)?.contractName;

  const facets = await fetchFacets(node, address, innermost.code, task);
  const selectors = facets.flatMap((facet) => facet.selectors);
  if (facets.length > MAX_FACETS || selectors.length > MAX_SELECTORS) {
    const message = `The diamond lists ${facets.length} facets and ${selectors.length} functions; the limits are ${MAX_FACETS} and ${MAX_SELECTORS}. Give the ABI.`;
    throw new CupelError("LIMIT_EXCEEDED", message);
  }
  for (const facet of facets) parts.push(await interfaceOfFacet(session, node, facet, task));

  const merged = merge(parts);
  const notes = new Set(merged.notes);
  const again = "After an upgrade, read its ABI again.";
  if (innermost !== outermost) {
    notes.add(`It is a proxy for ${checksumAddress(innermost.address)}. ${again}`);
  }
  if (facets.length > 0) notes.add(`It is a diamond of ${count(facets.length, "facet")}. ${again}`);
  if (merged.guessed.length > 0) {
    const explorers = session.options.allowExplorer ? "" : ", or start cupel with --allow-explorer";
    notes.add(
      `No ABI was found for ${count(merged.guessed.length, "function")}: they are a guess from bytecode, and treated as writes. Give the ABI, or with --project a project that has its source${explorers}.`,
    );
  }
  return { ...merged, contractName, notes: [...notes] };
}

async function interfaceOfLayer(
  session: Session,
  layer: Layer,
  task: Task,
): Promise<ContractInterface> {
  const { build, verified, note, code } = layer;
  const known = build
    ? await interfaceOfBuild(session, build, task)
    : verified?.abi.length
      ? usableInterface(verified.name, verified.abi)
      : undefined;
  const notes = note ? [note] : [];
  if (known) return { ...known, notes: [...notes, ...known.notes] };
  const entries = await findEntryPoints(code);
  const names = entries.length > 0 ? await knownFunctions(session, task) : [];
  const abi = entries.map((entry) => guessFunction(entry, names));
  return { abi, guessed: abi.map(toSignature), notes };
}

/** Only the functions that the diamond routes to the facet. */
async function interfaceOfFacet(
  session: Session,
  node: Node,
  { address, selectors }: Facet,
  task: Task,
): Promise<ContractInterface> {
  const [layer] = await layersAt(session, node, address, {}, task);
  if (!layer) return { abi: [], guessed: [], notes: [`The facet ${address} has no code.`] };
  const whole = await interfaceOfLayer(session, layer, task);
  const routed = whole.abi.filter((item) =>
    item.type === "function" ? selectors.includes(routedBy(whole, item)) : "name" in item,
  );
  const found = routed.flatMap((item) => (item.type === "function" ? routedBy(whole, item) : []));
  const missing = selectors.filter((selector) => !found.includes(selector));
  const names = missing.length > 0 ? await knownFunctions(session, task) : [];
  const guesses = missing.map((selector) => guessFunction({ selector, isPayable: false }, names));
  const guessed = [...whole.guessed, ...guesses.map(toSignature)];
  return { ...whole, abi: [...routed, ...guesses], guessed };
}

async function knownFunctions(session: Session, task: Task): Promise<Abi> {
  await learnProject(session, task);
  return [...standardAbi(), ...(await session.abiRegistry()).abi()];
}

/** Where two parts have one selector the outer answers, unless it is only a guess. */
function merge(parts: ContractInterface[]): ContractInterface {
  const items = new Map<string, { item: Abi[number]; isGuess: boolean }>();
  for (const part of parts) {
    for (const item of part.abi) {
      const key = item.type === "function" ? routedBy(part, item) : getEntryKey(item);
      const isGuess = item.type === "function" && part.guessed.includes(toSignature(item));
      if (items.get(key)?.isGuess ?? true) items.set(key, { item, isGuess });
    }
  }
  const getDocs = (kind: "userdoc" | "devdoc"): object => {
    const section = (name: string): object =>
      Object.assign({}, ...parts.toReversed().map((part) => asRecord(asRecord(part[kind])[name])));
    return { methods: section("methods"), events: section("events") };
  };
  const kept = [...items.values()];
  return {
    abi: kept.map(({ item }) => item),
    userdoc: getDocs("userdoc"),
    devdoc: getDocs("devdoc"),
    guessed: kept.flatMap(({ item, isGuess }) =>
      isGuess && "name" in item ? toSignature(item) : [],
    ),
    notes: parts.flatMap((part) => part.notes),
  };
}

function routedBy({ guessed }: ContractInterface, item: AbiFunction): Hex {
  return (guessed.includes(toSignature(item)) && getBareSelector(item)) || toSelector(item);
}
