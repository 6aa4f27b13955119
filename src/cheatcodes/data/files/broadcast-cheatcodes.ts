// What `forge script` has recorded in `broadcast/`. As in forge, these need no permission.

import { join, relative } from "node:path";
import { FIELDS } from "../../../evm/controls.js";
import { ZERO_ADDRESS } from "../../../primitives/bytes.js";
import { CupelError } from "../../../primitives/errors.js";
import { asFields, asList, asText, type Fields, parseJson } from "../../../primitives/json.js";
import type { Vm } from "../../vm.js";
import { ForgeError, reverting } from "../forge-error.js";
import { describePath, listDisk } from "./disk.js";
import { findEntry, getFileAccess } from "./entries.js";
import { followLinks } from "./locate.js";
import { getContent } from "./read-write.js";

type Summary = [hash: string, type: bigint, address: string, block: bigint, isSuccess: boolean];

/** In the order of `BroadcastTxType`. */
const TYPES = ["CALL", "CREATE", "CREATE2"];
const CREATIONS = [1n, 2n];

function malformed(vm: Vm, path: string): CupelError {
  const message = `${describePath(getFileAccess(vm).root, path)} is not a record that forge script wrote. Restore or remove it.`;
  return new CupelError("INVALID_CONFIG", message);
}

/** Each run of a script. One on several chains has a run for each. */
function readRuns(vm: Vm, top: string, path = top): Fields[] {
  const { root } = getFileAccess(vm);
  const entry = findEntry(vm, path);
  if (entry.kind === "folder" && "stats" in entry) {
    const names = listDisk(root, path).filter((name) => !/^\.|-latest/.test(name));
    return names.sort().flatMap((name) => readRuns(vm, top, join(path, name)));
  }
  if (!path.endsWith(".json") || entry.kind === "absent") return [];
  const record = asFields(parseJson(getContent(vm, followLinks(vm, path)).toString()));
  const runs = /(^|[\\/])multi[\\/]/.test(relative(top, path))
    ? asList(record.deployments)
    : [record];
  if (!runs.every(isWellFormed)) throw malformed(vm, path);
  return runs;
}

function isWellFormed({ transactions, receipts, timestamp }: Fields): boolean {
  const is = (value: unknown, form: RegExp): boolean => form.test(`${value ?? ""}`);
  return (
    Array.isArray(transactions) &&
    typeof timestamp === "number" &&
    asList(transactions).every((one) => is(one.contractAddress, /^(0x[\da-f]{40})?$/i)) &&
    asList(receipts).every(
      (one) =>
        is(one.transactionHash, /^0x[\da-f]{64}$/i) &&
        is(one.blockNumber, /^(0x[\da-f]{1,16}|\d{0,19})$/i),
    )
  );
}

/** By run, the latest first. Within a run, the highest block comes first. */
function findBroadcasts(vm: Vm, name: string, chainId: bigint, types?: bigint[]): Summary[][] {
  const folder = followLinks(vm, getFileAccess(vm).broadcast);
  if (findEntry(vm, folder).kind !== "folder")
    throw new ForgeError(
      "broadcast dir does not exist, ensure the contract name and/or chain_id is correct",
    );
  const getType = (transaction: Fields): bigint =>
    BigInt(TYPES.indexOf(asText(transaction.transactionType)));
  const listWanted = (run: Fields): Fields[] =>
    asList(run.transactions).filter(
      (one) => one.contractName === name && (types?.includes(getType(one)) ?? true),
    );
  const summarize = (run: Fields, transaction: Fields): Summary[] => {
    const receipt = asList(run.receipts).find((one) => one.transactionHash === transaction.hash);
    if (!receipt) return [];
    const address = asText(transaction.contractAddress) || ZERO_ADDRESS;
    const block = BigInt(`${receipt.blockNumber ?? 0}`);
    return [
      [
        asText(transaction.hash),
        getType(transaction),
        address,
        block,
        Number(receipt.status) === 1,
      ],
    ];
  };
  return readRuns(vm, folder)
    .filter((run) => `${run.chain}` === `${chainId}` && listWanted(run).length > 0)
    .sort((a, b) => Number(b.timestamp) - Number(a.timestamp))
    .map((run) =>
      listWanted(run)
        .flatMap((one) => summarize(run, one))
        .sort((a, b) => Number(b[3] - a[3])),
    );
}

function findLatest(vm: Vm, name: string, chainId: bigint, types: bigint[]): Summary {
  const [latest] = findBroadcasts(vm, name, chainId, types);
  if (!latest) throw new ForgeError("No broadcasts found");
  if (!latest[0]) throw new ForgeError(`no deployment found for ${name} on chain ${chainId}`);
  return latest[0];
}

function getDeployment(vm: Vm, name: string, chainId = vm.controls.word(FIELDS.chainId)): string {
  return findLatest(vm, name, chainId, CREATIONS)[2];
}

function getBroadcasts(vm: Vm, name: string, chainId: bigint, type?: bigint): Summary[] {
  return findBroadcasts(vm, name, chainId, type === undefined ? undefined : [type]).flat();
}

const SUMMARY = "(bytes32,uint8,address,uint64,bool)";

export const BROADCAST_RECORDS = reverting({
  [`getBroadcast(string,uint64,uint8)(${SUMMARY})`]: (
    vm,
    name: string,
    chainId: bigint,
    type: bigint,
  ) => findLatest(vm, name, chainId, [type]),
  [`getBroadcasts(string,uint64)(${SUMMARY}[])`]: getBroadcasts,
  [`getBroadcasts(string,uint64,uint8)(${SUMMARY}[])`]: getBroadcasts,
  "getDeployment(string)(address)": getDeployment,
  "getDeployment(string,uint64)(address)": getDeployment,
  "getDeployments(string,uint64)(address[])": (vm, name: string, chainId: bigint) =>
    findBroadcasts(vm, name, chainId, CREATIONS)
      .flat()
      .map((summary) => summary[2]),
});
