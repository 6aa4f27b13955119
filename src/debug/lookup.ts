import type { AbiRegistry } from "../abi/registry.js";
import type { Address, Hex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Build, Needs } from "../project/types.js";

/** How long a simulation waits for the compiler in all. */
const TIMEOUT_MS = 20_000;

/** What is known about contracts, or can be found out by compiling. */
export type BuildCatalog = {
  abiRegistry: AbiRegistry;
  /** What `vm.label` has called addresses. */
  labels?: ReadonlyMap<Address, string>;
  /** `address` is one that has this code. What the user should know goes into `notes`. */
  identify(
    runtimeCode: Hex,
    needs: Needs,
    context: { address: Address; notes: Set<string> },
  ): Promise<Build | undefined>;
  /** Whether to wait for the compiler however long it takes. */
  patient?: boolean;
  /** Teaches `abiRegistry` every declaration of the project. */
  learnProject(): Promise<void>;
  /** The contract that the transaction creates, if the user named it. */
  creation?: (needs: Needs) => Promise<Build>;
};

/**
 * Asks the catalog on behalf of one simulation. What ran is known already, so a slow or broken
 * compile costs some of the explanation, with a note, and never the answer.
 */
export class BuildLookup {
  readonly abiRegistry: AbiRegistry;
  readonly notes = new Set<string>();
  /** By deployed code; `0x` stands for the contract that the transaction creates. */
  readonly found = new Map<Hex, Build>();
  readonly #catalog: BuildCatalog;
  #deadline: number | undefined;

  constructor(catalog: BuildCatalog) {
    this.#catalog = catalog;
    this.abiRegistry = catalog.abiRegistry;
  }

  async identify(code: Hex, needs: Needs, address: Address): Promise<Build | undefined> {
    const context = { address, notes: this.notes };
    const build = await this.#inTime(this.#catalog.identify(code, needs, context));
    return this.#keep(code, build ?? this.abiRegistry.findBuild(code, needs));
  }

  getLabel(address: Address): string | undefined {
    const label = this.#catalog.labels?.get(address);
    return label === undefined ? undefined : sanitize(label, 80) || undefined;
  }

  async creation(needs: Needs): Promise<Build | undefined> {
    const { creation } = this.#catalog;
    return this.#keep("0x", creation && (await this.#inTime(creation(needs))));
  }

  #keep(code: Hex, build: Build | undefined): Build | undefined {
    if (build) this.found.set(code, build);
    return this.found.get(code);
  }

  async learnProject(): Promise<void> {
    await this.#inTime(this.#catalog.learnProject());
  }

  async #inTime<T>(work: Promise<T>): Promise<T | undefined> {
    this.#deadline ??= Date.now() + TIMEOUT_MS;
    const left = Math.max(0, this.#deadline - Date.now());
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<undefined>((resolve) => {
      if (this.#catalog.patient) return;
      timer = setTimeout(() => {
        this.notes.add("The project is still compiling. Simulate again for more names and lines.");
        resolve(undefined);
      }, left);
    });
    try {
      return await Promise.race([work, late]);
    } catch (error) {
      if (!(error instanceof CupelError) || error.code === "CANCELLED") throw error;
      this.notes.add(`The project could not be used to explain this: ${sanitize(error.message)}`);
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }
}
