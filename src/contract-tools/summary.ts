import { canonicalType } from "../abi/abi-type.js";
import { toSelector, toSignature, toTopic } from "../abi/functions.js";
import { sanitize } from "../primitives/sanitize.js";
import type { ContractInterface } from "./interface.js";
import { prefixed } from "./names.js";
import { listEventStreams, listOperations, type Operation } from "./operations.js";
import { detectStandards, type Standard } from "./standards.js";

export type OperationSummary = {
  signature: string;
  selector: string;
  returns: string[];
  tool: string;
  guessed?: true;
};

/** What `cupel inspect` reports. */
export type AbiSummary = {
  name?: string;
  standards: Standard[];
  counts: Record<Operation["kind"] | "events" | "errors", number>;
  events: { signature: string; topic?: string; resource: string }[];
  errors: { signature: string; selector: string }[];
  notes: string[];
} & Record<Operation["kind"], OperationSummary[]>;

export function summariseAbi(contract: ContractInterface): AbiSummary {
  const operations = listOperations(contract);
  const ofKind = (kind: Operation["kind"]): OperationSummary[] =>
    operations.filter((operation) => operation.kind === kind).map(summariseOperation);
  const [read, write, payable] = [ofKind("read"), ofKind("write"), ofKind("payable")];
  const events = listEventStreams(contract).map(({ name, item }) => ({
    signature: toSignature(item),
    ...(!item.anonymous && { topic: toTopic(item) }),
    resource: `events://${prefixed("", name)}`,
  }));
  const errors = contract.abi.flatMap((item) =>
    item.type === "error" ? { signature: toSignature(item), selector: toSelector(item) } : [],
  );
  return {
    ...(contract.contractName && { name: sanitize(contract.contractName, 80) }),
    standards: detectStandards(contract.abi),
    counts: {
      read: read.length,
      write: write.length,
      payable: payable.length,
      events: events.length,
      errors: errors.length,
    },
    read,
    write,
    payable,
    events,
    errors,
    notes: contract.notes,
  };
}

export function summariseOperation(operation: Operation): OperationSummary {
  const { name, signature, selector, item, guess } = operation;
  const returns = item.outputs.map(canonicalType);
  const tool = prefixed("", name);
  return { signature, selector, returns, tool, ...(guess && { guessed: true }) };
}

/** `balanceOf(address) → uint256` */
export function formatDeclaration({ signature, returns }: OperationSummary): string {
  if (returns.length === 0) return signature;
  return `${signature} → ${returns.length === 1 ? returns[0] : `(${returns.join(",")})`}`;
}
