import { canonicalType } from "../abi/abi-type.js";
import { selectorOf, signatureOf, topicOf } from "../abi/functions.js";
import { inert } from "../primitives/sanitize.js";
import type { ContractInterface } from "./interface.js";
import { prefixed } from "./names.js";
import { eventStreamsOf, type Operation, operationsOf } from "./operations.js";
import { type Standard, standardsOf } from "./standards.js";

export type OperationSummary = {
  signature: string;
  selector: string;
  returns: string[];
  tool: string;
  guessed?: true;
};

/** What `cupel inspect` reports. */
export type Summary = {
  name?: string;
  standards: Standard[];
  counts: Record<Operation["kind"] | "events" | "errors", number>;
  events: { signature: string; topic?: string; resource: string }[];
  errors: { signature: string; selector: string }[];
  notes: string[];
} & Record<Operation["kind"], OperationSummary[]>;

export function summarise(contract: ContractInterface): Summary {
  const operations = operationsOf(contract);
  const ofKind = (kind: Operation["kind"]): OperationSummary[] =>
    operations.filter((operation) => operation.kind === kind).map(summariseOperation);
  const [read, write, payable] = [ofKind("read"), ofKind("write"), ofKind("payable")];
  const events = eventStreamsOf(contract).map(({ name, item }) => ({
    signature: signatureOf(item),
    ...(!item.anonymous && { topic: topicOf(item) }),
    resource: `events://${prefixed("", name)}`,
  }));
  const errors = contract.abi.flatMap((item) =>
    item.type === "error" ? { signature: signatureOf(item), selector: selectorOf(item) } : [],
  );
  return {
    ...(contract.contractName && { name: inert(contract.contractName, 80) }),
    standards: standardsOf(contract.abi),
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
  return {
    signature,
    selector,
    returns,
    tool: prefixed("", name),
    ...(guess && { guessed: true }),
  };
}

/** `balanceOf(address) → uint256` */
export function declarationOf({ signature, returns }: OperationSummary): string {
  if (returns.length === 0) return signature;
  return `${signature} → ${returns.length === 1 ? returns[0] : `(${returns.join(",")})`}`;
}
