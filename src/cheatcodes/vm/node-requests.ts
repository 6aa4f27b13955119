// What a test asks of a node directly.
import type { AbiValue } from "../../abi/abi-type.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { ForgeError, reverting } from "../data/forge-error.js";
import { encodeGuessed } from "../data/json/json-to-abi.js";
import { readJson } from "../data/json/read-json.js";
import type { NodeName } from "../fork-host.js";
import type { Vm } from "../vm.js";
import { getForkHost, resolveNode } from "./rpc-urls.js";

const PAST_64_BITS = 2n ** 64n;

function getActiveNode({ state: { chain } }: Vm, refusal = "no active fork URL found"): number {
  const fork = chain.forks[chain.activeFork ?? -1];
  if (!fork) throw new ForgeError(refusal);
  return fork.source.id;
}

/** Hex comes back as its bytes, and anything else as `parseJson` would encode it. */
function rpc(vm: Vm, node: NodeName, method: string, params: string): Hex {
  readJson(params);
  const answer = getForkHost(vm)("rpc", node, method, params);
  if ("refusal" in answer) throw new ForgeError(`"${method}": ${answer.refusal}`);
  const result = readJson(answer.value);
  if (typeof result !== "string" || !/^0x[0-9a-f]*$/i.test(result))
    return encodeGuessed(vm, result);
  return result.length % 2 === 0 ? (result as Hex) : `0x0${result.slice(2)}`;
}

function getLogs(vm: Vm, from: bigint, to: bigint, address: Address, topics: Hex[]): AbiValue {
  if (from >= PAST_64_BITS || to >= PAST_64_BITS) {
    throw new ForgeError("blocks in block range must be less than 2^64");
  }
  if (topics.length > 4) throw new ForgeError("topics array must contain at most 4 elements");
  const node = getActiveNode(vm);
  // biome-ignore format: the fields of forge's struct, in its order
  return getForkHost(vm)("logs", node, address, topics, from, to).map((log) => [
    log.address, log.topics, log.data, log.blockHash, BigInt(log.blockNumber), log.transactionHash,
    BigInt(log.transactionIndex), BigInt(log.logIndex), false,
  ]);
}

export const NODE_REQUESTS = reverting({
  "rpc(string,string)(bytes)": (vm, method: string, params: string) =>
    rpc(vm, getActiveNode(vm), method, params),
  "rpc(string,string,string)(bytes)": (vm, node: string, method: string, params: string) =>
    rpc(vm, resolveNode(vm, node), method, params),
  "eth_getLogs(uint256,uint256,address,bytes32[])((address,bytes32[],bytes,bytes32,uint64,bytes32,uint64,uint256,bool)[])":
    getLogs,
  "getRawBlockHeader(uint256)(bytes)": (vm, number: bigint) => {
    const node = getActiveNode(vm, "no active fork");
    if (number >= PAST_64_BITS) throw new ForgeError("block number must be less than 2^64");
    return getForkHost(vm)("header", node, number);
  },
});
