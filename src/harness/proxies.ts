// Gives a proxy the functions that it passes on. They are found by calling it, so any kind of proxy does.
import type { Abi } from "viem";
import { listFunctions, toSelector } from "../abi/functions.js";
import { canDelegate } from "../chain/proxy.js";
import type { Evm } from "../evm/evm.js";
import type { FrameEntry } from "../evm/types.js";
import type { Address, Hex } from "../primitives/bytes.js";
import { bytesToHex, hexToBytes } from "../primitives/bytes.js";
import type { Contract } from "../project/types.js";

/** Not a sender, since a transparent proxy passes on nothing for its admin. */
const STRANGER: Address = "0x00000000000000000000000000000000c0ffee00";
const NO_FUNCTION: Hex = "0xfffffffe";
const PROBE_GAS = 1_000_000n;

/** Ends a probe before the implementation runs, which would count as coverage. */
const ARRIVED = new Error("the call was passed on");

function hasFallback({ abi }: Contract): boolean {
  return abi.some(({ type }) => type === "fallback");
}

function listSelectors(abi: Abi): Hex[] {
  return listFunctions(abi).map(toSelector);
}

export class Proxies {
  /** The addresses to which the proxies seen so far pass calls on. */
  readonly implementations = new Set<Address>();
  readonly #evm: Evm;
  readonly #contracts: ReadonlyMap<Address, Contract>;

  /** `contracts` are those on the engine whose ABI is known. */
  constructor(evm: Evm, contracts: ReadonlyMap<Address, Contract>) {
    this.#evm = evm;
    this.#contracts = contracts;
  }

  /** The contract at an address as its callers see it. A proxy of one contract takes its name. */
  seenAt(address: Address, code: Uint8Array): Contract | undefined {
    const own = this.#contracts.get(address);
    if ((own && !hasFallback(own)) || !canDelegate(bytesToHex(code))) return own;
    const taken = listSelectors(own?.abi ?? []);
    const sole = this.#provider(address, NO_FUNCTION);
    if (sole) {
      const kept = own?.abi.filter(({ type }) => type !== "fallback") ?? [];
      const passed = sole.abi.filter((item) =>
        item.type === "function"
          ? !taken.includes(toSelector(item))
          : !kept.some(({ type }) => type === item.type),
      );
      return { ...(own ?? sole), name: sole.name, abi: [...kept, ...passed] };
    }

    // A diamond, or an implementation with a fallback of its own: each function has to be tried.
    const known = [...this.#contracts.values()].flatMap(({ abi }) => listSelectors(abi));
    const routes = [...new Set(known)].flatMap((selector) => {
      const facet = taken.includes(selector) ? undefined : this.#provider(address, selector);
      const item = listFunctions(facet?.abi ?? []).find((one) => toSelector(one) === selector);
      return facet && item ? [{ facet, item }] : [];
    });
    const [first, second] = new Set(routes.map(({ facet }) => facet));
    if (!first) return own;
    const { name } = second && own ? own : first;
    const rest = own?.abi ?? first.abi.filter(({ type }) => type === "fallback");
    return { ...(own ?? first), name, abi: [...rest, ...routes.map(({ item }) => item)] };
  }

  /** The known contract that has the last word on a call to the proxy with this selector. */
  #provider(proxy: Address, selector: Hex): Contract | undefined {
    const evm = this.#evm;
    let provider: Contract | undefined;
    const enter = ({ kind, address, codeAddress, input }: FrameEntry): void => {
      const contract = this.#contracts.get(codeAddress);
      const isPassedOn = kind === "delegatecall" && address === proxy;
      if (!contract || !isPassedOn || bytesToHex(input.subarray(0, 4)) !== selector) return;
      if (hasFallback(contract) && !listSelectors(contract.abi).includes(selector)) return;
      provider = contract;
      this.implementations.add(codeAddress);
      throw ARRIVED;
    };
    const call = { from: STRANGER, to: proxy, data: hexToBytes(selector), gasLimit: PROBE_GAS };
    const before = evm.checkpoint();
    try {
      evm.transact({ ...call, simulated: true }, { enter });
    } catch (error) {
      if (error !== ARRIVED) throw error;
    }
    evm.restore(before);
    return provider;
  }
}
