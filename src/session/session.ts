import type { Abi } from "viem";
import type { AbiRegistry } from "../abi/registry.js";
import type { Chains } from "../chain/chains.js";
import type { Explorer } from "../chain/explorer/explorer.js";
import type { Node } from "../chain/node.js";
import type { SavedSimulations } from "../debug/saved-simulations.js";
import type { Address } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import type { Project } from "../project/project.js";
import type { SimulationPool } from "../simulation/simulation-pool.js";

export type SessionOptions = {
  /** The project's folder, or a single Solidity file. */
  project: string;
  /** The folder that `read_source` looks in first, in place of the project's own source folder. */
  sourceFolder?: string | undefined;
  /** The node for tools that are given no `rpc`. Without one, an embedded Anvil starts. */
  rpc?: string | undefined;
  /** A URL or a network's name for the embedded Anvil to fork. */
  fork?: string | undefined;
  /** Leaves the writes out of the tools that contracts add. */
  readOnly?: boolean | undefined;
  allowBroadcast?: boolean | undefined;
  /** Whether `send_tx` impersonates its `from` unasked, on a development node. */
  impersonates?: boolean | undefined;
  allowScripts?: boolean | undefined;
  /** Lets tools ask Sourcify and Etherscan about contracts on public networks. */
  allowExplorer?: boolean | undefined;
  /** For a run that no client times out, and none follows: explaining waits for the compiler. */
  patient?: boolean | undefined;
  /** Where a page is written in place of the working folder. Only `--html` sets it. */
  pageFile?: string | undefined;
};

export type GivenAbi = {
  address: Address;
  contract: { abi: Abi; contractName?: string | undefined };
};

/** What the tools share. Each part loads on first use, so that a server starts at once. */
export class Session {
  readonly options: SessionOptions;
  /** The ABIs that were given to addresses when they were turned into tools. */
  givenAbis: () => GivenAbi[] = () => [];
  readonly #cleanups: (() => Promise<void>)[] = [];
  readonly #labels = new WeakMap<Node, Map<Address, string>>();
  readonly #state = new Map<unknown, unknown>();
  #savedSimulations: SavedSimulations | undefined;
  #chains: Promise<Chains> | undefined;
  #engines: Promise<SimulationPool> | undefined;
  #explorer: Explorer | undefined;
  #abiRegistry: Promise<AbiRegistry> | undefined;
  #project: Promise<Project> | undefined;

  constructor(options: SessionOptions) {
    this.options = options;
  }

  project(): Promise<Project> {
    this.#project ??= this.#openProject().catch((error) => {
      // The folder may be there by the next call.
      this.#project = undefined;
      throw error;
    });
    return this.#project;
  }

  async #openProject(): Promise<Project> {
    const { openProject } = await import("../project/project.js");
    const project = await openProject(this.options.project);
    this.onClose(() => project.close());
    return project;
  }

  /** The node that `rpc` names, else the server's own. */
  async node(rpc?: string, task?: Task): Promise<Node> {
    return (await this.chains()).node(rpc, task);
  }

  chains(): Promise<Chains> {
    this.#chains ??= this.closeLater(
      import("../chain/chains.js").then(({ Chains }) => new Chains(this.options)),
    );
    return this.#chains;
  }

  /** What the `setUp`s that were kept on a node call its addresses. */
  labelsOn(node: Node): Map<Address, string> {
    const labels = this.#labels.get(node) ?? new Map();
    this.#labels.set(node, labels);
    return labels;
  }

  /** What a feature keeps for the session. `create` runs on first use, and is also the key. */
  state<T>(create: (session: Session) => T): T {
    if (!this.#state.has(create)) this.#state.set(create, create(this));
    return this.#state.get(create) as T;
  }

  /** The project's saved simulations. */
  async savedSimulations(): Promise<SavedSimulations> {
    const { SavedSimulations } = await import("../debug/saved-simulations.js");
    const { root } = await this.project();
    this.#savedSimulations ??= new SavedSimulations(root);
    return this.#savedSimulations;
  }

  /** Sourcify and Etherscan, if the user allowed them to be asked. */
  async explorer(): Promise<Explorer | undefined> {
    if (!this.options.allowExplorer) return undefined;
    const { Explorer } = await import("../chain/explorer/explorer.js");
    const { root } = await this.project();
    this.#explorer ??= new Explorer(root);
    return this.#explorer;
  }

  /** The ABIs and builds that any tool has met. */
  abiRegistry(): Promise<AbiRegistry> {
    this.#abiRegistry ??= import("../abi/registry.js").then(({ AbiRegistry }) => new AbiRegistry());
    return this.#abiRegistry;
  }

  /** The threads on which simulations run. */
  engines(): Promise<SimulationPool> {
    this.#engines ??= this.closeLater(
      import("../simulation/simulation-pool.js").then(({ SimulationPool }) => new SimulationPool()),
    );
    return this.#engines;
  }

  /** Closes a part with the session, even one that is still loading then. */
  closeLater<Part extends { close(): Promise<void> }>(loading: Promise<Part>): Promise<Part> {
    this.onClose(async () => (await loading).close());
    return loading;
  }

  onClose(cleanup: () => Promise<void>): void {
    this.#cleanups.push(cleanup);
  }

  /** Ends every process and thread that the session started. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#cleanups.splice(0).map((cleanup) => cleanup()));
  }
}
