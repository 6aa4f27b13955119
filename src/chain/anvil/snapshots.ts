import { CupelError } from "../../primitives/errors.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import type { Node } from "../node.js";
import { fetchInstanceId } from "./checkpoint.js";
import { type SavedMoment, SavedStates } from "./saved-states.js";

const ID = /^0x[0-9a-f]+$/i;
const LONGEST_NAME = 100;
const LISTED = 20;

export type ChainSnapshot = {
  /** Ours, not the node's: it stays the same after a revert, and no later chain reuses it. */
  id: string;
  name: string | undefined;
  description: string | undefined;
  /** In milliseconds since 1970. */
  created: number;
  reverts: number;
  moment: SavedMoment;
  states: SavedStates;
};

export type SnapshotRevert = {
  snapshot: ChainSnapshot;
  /** Later snapshots that this revert made unreachable. */
  lost: ChainSnapshot[];
};

/** The snapshots of one session, on whichever nodes, by id and by name. */
export class Snapshots {
  readonly #all: ChainSnapshot[] = [];
  readonly #statesByNode = new WeakMap<Node, SavedStates>();
  /** Names of snapshots being taken, perhaps on another node. */
  readonly #claimed = new Set<string>();

  async create(
    node: Node,
    label: { name?: string; description?: string },
    task?: Task,
  ): Promise<ChainSnapshot> {
    const name = label.name === undefined ? undefined : parseName(label.name);
    return node.exclusively(async () => {
      const states = await this.#fetchStates(node, task);
      if (name !== undefined) this.#claim(name);
      try {
        const moment = await states.mark();
        const id = `0x${(this.#all.length + 1).toString(16)}`;
        const made = { id, name, description: label.description, created: Date.now() };
        const snapshot = { ...made, reverts: 0, moment, states };
        this.#all.push(snapshot);
        return snapshot;
      } finally {
        if (name !== undefined) this.#claimed.delete(name);
      }
    });
  }

  revert(node: Node, idOrName: string, task?: Task): Promise<SnapshotRevert> {
    return node.exclusively(async () => {
      const states = await this.#fetchStates(node, task);
      const snapshot = this.#find(idOrName);
      if (snapshot.states !== states) throw this.#elsewhere(snapshot);
      const others = this.#all.filter((other) => this.#isUsable(other));
      await states.goTo(snapshot.moment);
      snapshot.reverts += 1;
      const lost = others.filter((other) => other.states === states && other.moment.lost);
      return { snapshot: { ...snapshot }, lost };
    });
  }

  /** Forgets a node that has ended, so that the names of its snapshots are free again. */
  abandon(node: Node): void {
    this.#statesByNode.delete(node);
    for (const { states, moment } of this.#all) {
      if (states.node === node) moment.dump = undefined;
    }
  }

  async #fetchStates(node: Node, task?: Task): Promise<SavedStates> {
    const dialect = await node.requireDevelopment("A snapshot", task);
    const instance = await fetchInstanceId(node, dialect);
    task?.signal?.throwIfAborted();
    const known = this.#statesByNode.get(node);
    if (known?.instance === instance) return known;
    this.abandon(node);
    const states = new SavedStates(node, dialect, instance);
    this.#statesByNode.set(node, states);
    return states;
  }

  #isUsable({ states, moment }: ChainSnapshot): boolean {
    return this.#statesByNode.get(states.node) === states && !moment.lost;
  }

  #claim(name: string): void {
    const holder = this.#all.find((other) => other.name === name && this.#isUsable(other));
    if (holder || this.#claimed.has(name)) {
      const message = `A snapshot named "${name}" exists already, and names are unique. Choose another name; the first can be reverted to any number of times.`;
      throw new CupelError("SNAPSHOT_EXISTS", message, holder && { snapshotId: holder.id });
    }
    this.#claimed.add(name);
  }

  #find(idOrName: string): ChainSnapshot {
    const typed = sanitize(idOrName, LONGEST_NAME);
    const id = ID.test(typed) ? `0x${BigInt(typed).toString(16)}` : undefined;
    const found = this.#all.findLast(
      (known) => known.id === id || known.name === typed.normalize(),
    );
    if (found) return found;

    const usable = this.#all.filter((known) => this.#isUsable(known));
    const names = usable.flatMap(({ name }) => name ?? []);
    const earlier = usable.length > LISTED ? ` and ${usable.length - LISTED} earlier` : "";
    const next =
      usable.length === 0
        ? "Take one with create_snapshot."
        : `Snapshots: ${usable.slice(-LISTED).map(formatSnapshotTitle).join(", ")}${earlier}.`;
    const message = `Snapshot "${typed}" was not found.${didYouMean(typed, names)} ${next}`;
    throw new CupelError("SNAPSHOT_NOT_FOUND", message);
  }

  #elsewhere(snapshot: ChainSnapshot): CupelError {
    const { node } = snapshot.states;
    const problem =
      this.#statesByNode.get(node) === snapshot.states
        ? `was taken on another node, ${node.label}. Pass that node as rpc`
        : "is lost: its chain has since restarted or been replaced. Take a new one";
    const message = `Snapshot ${formatSnapshotTitle(snapshot)} ${problem}.`;
    return new CupelError("SNAPSHOT_NOT_FOUND", message);
  }
}

export function formatSnapshotTitle({ id, name }: Pick<ChainSnapshot, "id" | "name">): string {
  return name === undefined ? id : `"${name}" (${id})`;
}

function parseName(typed: string): string {
  const name = sanitize(typed, Number.POSITIVE_INFINITY).normalize();
  if (name !== "" && name.length <= LONGEST_NAME && !ID.test(name)) return name;
  const problem = ID.test(name)
    ? "would be mistaken for an id"
    : `must have 1 to ${LONGEST_NAME} characters`;
  throw new CupelError("INVALID_ARGUMENT", `name ${problem}. Give one such as "before-attack".`);
}
