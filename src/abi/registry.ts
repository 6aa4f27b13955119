import type { Abi, AbiFunction } from "viem";
import type { Hex } from "../primitives/bytes.js";
import { getOrInsert } from "../primitives/get-or-insert.js";
import type { Build, Needs } from "../project/types.js";
import { AbiIndex } from "./abi-index.js";
import type { AbiError, AbiValue } from "./abi-type.js";
import { type Decoded, decodeValues } from "./decode.js";
import { type DecodedLog, decodeEvent, type RawLog } from "./events.js";
import { formatCall, unreadNote } from "./format.js";
import { formatSignature } from "./functions.js";
import { KnownBuilds } from "./known-builds.js";
import { type DecodedRevert, decodeRevert } from "./reverts.js";
import { standardAbi } from "./standards.js";

export type DecodedCall = {
  function: AbiFunction;
  signature: string;
  values: AbiValue[];
  /** `transfer(0x…, 5)` */
  text: string;
};

const indexes = new WeakMap<Abi, AbiIndex>();

/**
 * Every ABI and build met so far. Data is read with the preferred ABI (that of the contract it came
 * from), else with what was learnt, else with the standards. Data that fits two declarations in
 * different ways is left undecoded.
 */
export class AbiRegistry {
  readonly #learnt = new AbiIndex();
  readonly #builds = new KnownBuilds();

  learn(build: Build): void {
    this.learnAbi(build.declarations);
    for (const contract of [...build.contracts, build.contract]) this.learnAbi(contract.abi);
    this.#builds.add(build);
  }

  learnAbi(abi: Abi): void {
    this.#learnt.add(abi);
  }

  /** Every function, error and event learnt, without the standards. */
  abi(): Abi {
    return this.#learnt.all();
  }

  /** A learnt build whose `contract` is this deployed code; one that meets `needs` if there is any. */
  findBuild(runtimeCode: Hex, needs: Needs = {}): Build | undefined {
    return this.#builds.find(runtimeCode, needs);
  }

  decodeRevert(data: Hex, preferredAbi?: Abi): DecodedRevert {
    const findError = (inner: Hex): { item: AbiError; decoded: Decoded } | undefined =>
      this.#readUnambiguously(preferredAbi, (index) =>
        fitting(index.find("error", inner.slice(0, 10)), inner),
      );
    return decodeRevert(data.toLowerCase() as Hex, findError);
  }

  decodeCall(data: Hex, preferredAbi?: Abi): DecodedCall | undefined {
    const found = this.#readUnambiguously(preferredAbi, (index) =>
      fitting(index.find("function", data.slice(0, 10)), data),
    );
    if (!found) return undefined;
    const { values, unread } = found.decoded;
    return {
      function: found.item,
      signature: formatSignature(found.item),
      values,
      text: formatCall(found.item, values) + unreadNote(unread),
    };
  }

  decodeLog(log: RawLog, preferredAbi?: Abi): DecodedLog | undefined {
    const named = this.#readUnambiguously(preferredAbi, (index) =>
      index.find("event", log.topics[0] ?? "").flatMap((event) => decodeEvent(event, log) ?? []),
    );
    if (named) return named;
    // Nothing in a log names an anonymous event, so only the emitter's own ABI can.
    const anonymous = (preferredAbi ?? []).flatMap((item) =>
      item.type === "event" && item.anonymous ? (decodeEvent(item, log) ?? []) : [],
    );
    return anonymous.length === 1 ? anonymous[0] : undefined;
  }

  /** The one reading that the first index with any has. */
  #readUnambiguously<Reading>(
    preferredAbi: Abi | undefined,
    read: (index: AbiIndex) => Reading[],
  ): Reading | undefined {
    for (const source of [preferredAbi, this.#learnt, standardAbi()]) {
      const readings = source ? read(source instanceof AbiIndex ? source : indexOf(source)) : [];
      if (readings.length > 0) return readings.length === 1 ? readings[0] : undefined;
    }
    return undefined;
  }
}

function indexOf(abi: Abi): AbiIndex {
  return getOrInsert(indexes, abi, () => new AbiIndex(abi));
}

function fitting<Item extends AbiFunction | AbiError>(
  items: Item[],
  data: Hex,
): { item: Item; decoded: Decoded }[] {
  return items.flatMap((item) => {
    const decoded = decodeValues(item.inputs, `0x${data.slice(10)}`);
    return decoded ? [{ item, decoded }] : [];
  });
}
