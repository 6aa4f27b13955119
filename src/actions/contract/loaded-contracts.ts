import { describeInput } from "../../abi/invalid-input.js";
import type { Binding } from "../../contract-tools/binding.js";
import { eventResource, type Resource } from "../../contract-tools/event-resource.js";
import {
  prefixed,
  snakeCase,
  startingWithLetter,
  takeFreeName,
} from "../../contract-tools/names.js";
import {
  listEventStreams,
  listOperations,
  type Operation,
} from "../../contract-tools/operations.js";
import { type OperationFilter, selectOperations } from "../../contract-tools/selection.js";
import type { Address } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { Tool } from "../../schemas/tool.js";

const MAX_TOOLS = 256;
const MAX_RESOURCES = 256;
const LONGEST_PREFIX = 32;

export type BoundFunction = { binding: Binding; operation: Operation };

/** It is passed in, since tools are defined in a later layer. */
export type FunctionToolFactory = (binding: Binding, operation: Operation, name: string) => Tool;

export type LoadOptions = OperationFilter & {
  /** The default is the contract's name. */
  prefix?: string | undefined;
  events?: boolean | undefined;
};

export type LoadedContract = {
  binding: Binding;
  /** As it was asked for: loading the address with it again replaces these tools. */
  asked: string | undefined;
  prefix: string;
  tools: { tool: Tool; operation: Operation }[];
  resources: Resource[];
  notes: string[];
};

/** The tools and resources that contracts have added to a server. */
export class ContractTools {
  /** Grows with each change. */
  revision = 0;
  #loaded: LoadedContract[] = [];
  readonly #builtIn: readonly string[];

  constructor(builtIn: readonly string[]) {
    this.#builtIn = builtIn;
  }

  tools(): Tool[] {
    return this.#loaded.flatMap(({ tools }) => tools.map(({ tool }) => tool));
  }

  bindings(): Binding[] {
    return this.#loaded.map(({ binding }) => binding);
  }

  resources(): Resource[] {
    return this.#loaded.flatMap(({ resources }) => resources);
  }

  /** Changes nothing unless it succeeds. Tools that are there already keep their names. */
  load(binding: Binding, options: LoadOptions, defineTool: FunctionToolFactory): LoadedContract {
    const { address, contract, rpc } = binding;
    const asked = options.prefix === undefined ? undefined : parsePrefix(options.prefix);
    const earlier = this.#loaded.find((it) => {
      return it.binding.address === address && it.binding.rpc === rpc && it.asked === asked;
    });
    const others = this.#loaded.filter((it) => it !== earlier);
    const prefix = asked ?? earlier?.prefix ?? defaultPrefix(binding, others);

    const operations = selectOperations(listOperations(contract), options);
    const otherTools = others.flatMap(({ tools }) => tools.map(({ tool }) => tool.name));
    if (otherTools.length + operations.length > MAX_TOOLS) {
      const message = `${otherTools.length} contract tools are loaded, and ${operations.length} more would pass the limit of ${MAX_TOOLS}. Unload a contract, or give a filter.`;
      throw new CupelError("LIMIT_EXCEEDED", message);
    }
    const notes: string[] = [];
    const toolNames = namesFor(operations, prefix, address, [...this.#builtIn, ...otherTools]);
    const tools = operations.map((operation, i) => {
      const [name, wanted] = [toolNames[i] as string, prefixed(prefix, operation.name)];
      if (name !== wanted) notes.push(`Another tool is named ${wanted}, so this one is ${name}.`);
      return { tool: defineTool(binding, operation, name), operation };
    });

    const all = options.events === false ? [] : listEventStreams(contract);
    const streams = all.slice(0, MAX_RESOURCES);
    if (all.length > streams.length) {
      notes.push(`Only the first ${MAX_RESOURCES} of ${all.length} events are resources.`);
    }
    const otherResources = others.flatMap(({ resources }) => resources.map(({ name }) => name));
    const names = namesFor(streams, prefix, address, otherResources);
    const resources = streams.map((stream, i) => eventResource(binding, stream, `${names[i]}`));

    const loaded = { binding, asked, prefix, tools, resources, notes };
    this.#loaded = [...others, loaded];
    this.revision++;
    return loaded;
  }

  /** Removes what was loaded for an address: with that prefix, or else all of it. */
  unload(address: Address, prefix: string | undefined): LoadedContract[] {
    const asked = prefix === undefined ? undefined : parsePrefix(prefix);
    const gone = this.#loaded.filter((it) => {
      return it.binding.address === address && (asked ?? it.prefix) === it.prefix;
    });
    if (gone.length === 0) {
      const present = this.#loaded.map((it) => `${it.binding.address} (prefix "${it.prefix}")`);
      const next = present.length > 0 ? `These are: ${present.join(", ")}.` : "None are.";
      throw new CupelError("UNKNOWN_CONTRACT", `No such tools are loaded. ${next}`);
    }
    this.#loaded = this.#loaded.filter((it) => !gone.includes(it));
    this.revision++;
    return gone;
  }
}

/** A name that another contract or a built-in tool has is followed by the start of the address. */
function namesFor(
  items: { name: string }[],
  prefix: string,
  address: Address,
  foreign: string[],
): string[] {
  const wanted = items.map(({ name }) => prefixed(prefix, name));
  const taken = new Set([...foreign, ...wanted]);
  return wanted.map((name) =>
    foreign.includes(name) ? takeFreeName(prefixed(name, getTag(address)), taken) : name,
  );
}

function defaultPrefix({ contract, address }: Binding, others: LoadedContract[]): string {
  const name = snakeCase(snakeCase(contract.contractName ?? "").slice(0, LONGEST_PREFIX));
  const stem = startingWithLetter(name, "contract");
  const taken = new Set(others.map((it) => it.prefix));
  return name !== "" && !taken.has(stem) ? stem : takeFreeName(`${stem}_${getTag(address)}`, taken);
}

function getTag(address: Address): string {
  return address.slice(2, 6);
}

function parsePrefix(text: string): string {
  if (text === "") return "";
  if (/^[a-z][\w -]*$/i.test(text) && text.length <= LONGEST_PREFIX) return snakeCase(text);
  const message = `prefix is ${describeInput(text)}. Give a letter and up to ${LONGEST_PREFIX - 1} more letters, digits or underscores, or "" for bare names.`;
  throw new CupelError("INVALID_ARGUMENT", message);
}
