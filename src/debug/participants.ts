import type { Abi } from "viem";
import { type Address, checksumAddress, type Hex } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Build, Needs, StorageLayout } from "../project/types.js";
import { type Frame, isCreation, listTraceActions, type Trace } from "../trace/trace.js";
import type { BuildLookup } from "./lookup.js";

const MAX_IDENTIFIED = 64;

const PRECOMPILES = [
  ...["ecrecover", "sha256", "ripemd160", "identity", "modexp"],
  ...["ecAdd", "ecMul", "ecPairing", "blake2f", "pointEvaluation"],
];

/** Which contract's code each frame of a trace ran. */
export class Participants {
  readonly #trace: Trace;
  readonly #lookup: BuildLookup;
  readonly #builds = new Map<Hex, Build | undefined>();
  #creation: Build | undefined;
  #callers: Map<Frame | undefined, Frame> | undefined;

  constructor(trace: Trace, lookup: BuildLookup) {
    this.#trace = trace;
    this.#lookup = lookup;
  }

  /** Recognises the frames' code, or gets more of what is recognised already. */
  async identify(frames: Frame[], needs: Needs): Promise<void> {
    const codes = new Map<Hex, Address>();
    for (const frame of frames) codes.set(this.getCode(frame), frame.codeAddress);
    codes.delete("0x");
    if (codes.size > MAX_IDENTIFIED) {
      this.#lookup.notes.add(`Only ${MAX_IDENTIFIED} of ${codes.size} contracts were looked up.`);
    }
    for (const [code, address] of [...codes].slice(0, MAX_IDENTIFIED)) {
      const isUnknown = this.#builds.has(code) && !this.#builds.get(code);
      if (!isUnknown) this.#builds.set(code, await this.#lookup.identify(code, needs, address));
    }
    if (frames[0]?.depth === 0 && isCreation(frames[0])) {
      this.#creation = (await this.#lookup.creation(needs)) ?? this.#creation;
    }
  }

  /** The deployed code; for a creation, the code that it left. */
  getCode(frame: Frame): Hex {
    return this.#trace.codes.get(frame.codeAddress) ?? "0x";
  }

  findBuild(frame: Frame): Build | undefined {
    if (frame.depth === 0 && this.#creation) return this.#creation;
    const build = this.#builds.get(this.getCode(frame));
    return build ?? (isCreation(frame) ? this.#childBuild(frame.input) : undefined);
  }

  /** That of the code that ran, or for a library, of the code that lent it its storage. */
  getLayout(frame: Frame): StorageLayout | undefined {
    let owner: Frame | undefined = frame;
    while (owner?.kind === "delegatecall" && this.findBuild(owner)?.contract.kind === "library")
      owner = this.#getCaller(owner);
    return owner && this.findBuild(owner)?.contract.storageLayout;
  }

  /** The ABI that a call is meant for: behind a proxy, the implementation's. */
  getAbi(frame: Frame): Abi | undefined {
    const forwarded = this.#forwardedBy(frame);
    return (forwarded && this.getAbi(forwarded)) ?? this.findBuild(frame)?.contract.abi;
  }

  /** The ABI of an address, if a call reached it. */
  abiAt(address: Address): Abi | undefined {
    const frame = this.#trace.frames.find((candidate) => candidate.address === address);
    return frame && this.getAbi(frame);
  }

  /** Its label, else the contract's name, else its address. */
  getName(frame: Frame): string {
    const label = isCreation(frame) ? undefined : this.#lookup.getLabel(frame.codeAddress);
    const name = label ?? this.findBuild(frame)?.contract.name;
    if (name !== undefined) return sanitize(name, 80);
    return precompileAt(frame.codeAddress) ?? checksumAddress(frame.codeAddress);
  }

  names(): Record<Address, string> {
    const names = new Map<Address, string>();
    for (const frame of this.#trace.frames) {
      if (names.size >= MAX_IDENTIFIED) break;
      if (!names.has(frame.codeAddress) && this.#builds.get(this.getCode(frame))) {
        names.set(frame.codeAddress, this.getName(frame));
      }
      for (const address of [frame.caller, frame.codeAddress]) {
        const label = this.#lookup.getLabel(address);
        if (label) names.set(address, label);
      }
    }
    return Object.fromEntries([...names].map(([at, name]) => [checksumAddress(at), name]));
  }

  #getCaller(frame: Frame): Frame | undefined {
    if (!this.#callers) {
      this.#callers = new Map();
      for (const [action, caller] of listTraceActions(this.#trace)) {
        if (action.type === "call") this.#callers.set(this.#trace.frames[action.frame], caller);
      }
    }
    return this.#callers.get(frame);
  }

  #forwardedBy(frame: Frame): Frame | undefined {
    for (const action of frame.actions) {
      const child = action.type === "call" ? this.#trace.frames[action.frame] : undefined;
      if (child?.kind === "delegatecall" && child.input === frame.input) return child;
    }
    return undefined;
  }

  /** A failed creation leaves no code to go by, but its creator's build holds its init code. */
  #childBuild(initCode: Hex): Build | undefined {
    for (const build of [this.#creation, ...this.#builds.values()]) {
      const contract = build?.contracts.find(({ creation }) => {
        return creation.object !== "0x" && initCode.startsWith(creation.object);
      });
      if (build && contract) return { ...build, contract };
    }
    return undefined;
  }
}

function precompileAt(address: Address): string | undefined {
  return /^0x0{38}/.test(address) ? PRECOMPILES[Number(address) - 1] : undefined;
}

/** Whether the address is among those that Ethereum and its rollups keep for precompiles. */
export function isReserved(address: Address): boolean {
  return BigInt(address) > 0n && BigInt(address) <= 0x1ffn;
}
