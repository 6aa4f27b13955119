import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import { blockHeader } from "../blocks.js";
import type { Dialect, Node } from "../node.js";
import {
  type AnvilDump,
  type ChainPosition,
  dumpState,
  fetchChainPosition,
  loadState,
  restoreClockAndFee,
} from "./checkpoint.js";

const MAX_KEPT_BYTES = 256 * 1024 * 1024;

/** A state that the chain can go back to. */
export type SavedMoment = {
  readonly position: ChainPosition;
  /** The moment that the chain had come from. */
  readonly parent: SavedMoment | undefined;
  /** The node's own snapshot, while it has one. */
  handle?: unknown;
  /** Taken just before the node forgets its snapshot. */
  dump?: AnvilDump;
  /** Why it cannot be reached any more. */
  lost?: string;
};

/**
 * The saved states of one run of a development node. The node's snapshots form a stack: going back
 * to one uses it up and drops all later ones. So we take it again at once, and dump the later ones
 * on the way down, to be laid over their nearest ancestor when they are wanted.
 * Callers hold `node.exclusively`.
 */
export class SavedStates {
  readonly node: Node;
  readonly instance: string;
  readonly #dialect: Dialect;
  /** The moments that have a handle, oldest first. Each descends from the one before. */
  readonly #stack: SavedMoment[] = [];
  #keptBytes = 0;

  constructor(node: Node, dialect: Dialect, instance: string) {
    this.node = node;
    this.#dialect = dialect;
    this.instance = instance;
  }

  async mark(): Promise<SavedMoment> {
    const moment: SavedMoment = {
      position: await fetchChainPosition(this.node),
      parent: this.#stack.at(-1),
    };
    await this.#hold(moment);
    return moment;
  }

  /** Puts the chain at the moment or throws. */
  async goTo(moment: SavedMoment): Promise<void> {
    await this.#dropOvertaken();
    let base: SavedMoment | undefined = moment;
    while (base && base.handle === undefined) base = base.parent;
    if (!base) moment.lost ??= "another client of the node reverted past it";
    if (!base || moment.lost) throw unreachable(moment, "The chain is unchanged.");

    while (this.#stack.at(-1) !== base) await this.#dumpTop();
    await this.#rewind(base);
    const { dump } = moment;
    if (base === moment || !dump) return;

    const failure = await this.#load(moment, dump);
    if (failure) {
      await this.#rewind(base);
      const where = `The chain is now at the earlier snapshot of block ${base.position.blockNumber}.`;
      throw moment.lost
        ? unreachable(moment, where)
        : new CupelError("RPC_ERROR", `${failure} ${where}`);
    }
    await restoreClockAndFee(this.node, moment.position);
    await this.#hold(moment);
  }

  /** Gives what went wrong, if anything. A node that merely failed may do better next time. */
  async #load(moment: SavedMoment, dump: AnvilDump): Promise<string | undefined> {
    try {
      const isEqual = await loadState(this.node, dump);
      const { hash } = await blockHeader(this.node, "latest");
      if (isEqual && hash === moment.position.blockHash) return undefined;
      moment.lost = "the node did not restore its state exactly";
      return moment.lost;
    } catch (error) {
      return `The snapshot could not be loaded. ${getErrorMessage(error)}`;
    }
  }

  async #hold(moment: SavedMoment): Promise<void> {
    const handle = await this.node.request("evm_snapshot");
    this.node.toQuantity(handle, "evm_snapshot");
    moment.handle = handle;
    this.#stack.push(moment);
  }

  /** Uses up the newest of the node's snapshots. Says whether the chain is now there. */
  async #spend(moment: SavedMoment): Promise<boolean> {
    const { handle } = moment;
    this.#release(moment, "the node no longer holds it");
    const isThere =
      (await this.node.request("evm_revert", [handle])) === true &&
      (await blockHeader(this.node, "latest")).hash === moment.position.blockHash;
    if (isThere) moment.lost = undefined;
    return isThere;
  }

  #release(moment: SavedMoment, why: string): void {
    this.#stack.splice(this.#stack.indexOf(moment), 1);
    moment.handle = undefined;
    if (!moment.dump) moment.lost = why;
  }

  async #rewind(moment: SavedMoment): Promise<void> {
    if (!(await this.#spend(moment))) {
      throw unreachable(moment, "The chain is not at that snapshot: check its state.");
    }
    if (this.#dialect === "anvil") await restoreClockAndFee(this.node, moment.position);
    await this.#hold(moment);
  }

  async #dumpTop(): Promise<void> {
    const moment = this.#stack.at(-1) as SavedMoment;
    if (this.#dialect !== "anvil" || moment.dump) {
      this.#release(moment, "Hardhat drops later snapshots when an earlier one is reverted to");
      return;
    }
    if (!(await this.#spend(moment))) return;
    try {
      const dump = await dumpState(this.node);
      if (this.#keptBytes + dump.packed.length > MAX_KEPT_BYTES) {
        throw new Error(`kept states may fill ${MAX_KEPT_BYTES} bytes`);
      }
      this.#keptBytes += dump.packed.length;
      moment.dump = dump;
    } catch (error) {
      moment.lost = `its state could not be kept when an earlier one was reverted to (${getErrorMessage(error)})`;
    }
  }

  /** Anvil breaks its chain when told to revert to a block that someone has since reverted away. */
  async #dropOvertaken(): Promise<void> {
    const height = await this.node.quantity("eth_blockNumber");
    for (let top = this.#stack.at(-1); top; top = this.#stack.at(-1)) {
      const { blockNumber, blockHash } = top.position;
      const block = blockNumber <= height ? await blockHeader(this.node, blockNumber) : undefined;
      if (block?.hash === blockHash) return;
      this.#release(top, "another client of the node reverted past it");
    }
  }
}

function unreachable(moment: SavedMoment, state: string): CupelError {
  const why = moment.lost ?? "the node no longer holds it";
  const message = `That snapshot is lost: ${why}. ${state} Rebuild the state and take a new snapshot.`;
  return new CupelError("SNAPSHOT_NOT_FOUND", message);
}
