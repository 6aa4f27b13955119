import type { BlockId } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import { type Address, checksumAddress, type Hex } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import { count } from "../primitives/wording.js";
import type { StorageLayout } from "../project/types.js";
import type { SimulationPool } from "../simulation/simulation-pool.js";
import { withProxySlots } from "../storage-layout/proxy-slots.js";
import type { Site } from "./code/proxy.js";
import { Inconclusive, type InconclusiveKind } from "./inconclusive.js";
import { ProvedBlock } from "./proof/proved-block.js";
import { HistoryReplay } from "./replay.js";
import { checkAssertedSlots, checkWholeStorage } from "./storage/check-storage.js";
import { type Assertion, Expectations } from "./storage/expectations.js";
import type { Findings, Verdict } from "./verdict.js";

const MAX_LISTED = 1000;
const MAX_IN_REASON = 3;
const OTHER_HEADER =
  "The block's hash cannot be recomputed from its header, so the node could have made up all that was read. Use another node. If this chain's headers are not of Ethereum's form and you trust the node, a file can accept its word with deployment.trustHeader.";
/** What was found to differ does so in spite of these. */
const MINOR_KINDS: InconclusiveKind[] = [
  "incomplete",
  "too-large",
  "unknown-proxy",
  "other-header",
];

export type VerifyOptions = {
  node: Node;
  engines: () => Promise<SimulationPool>;
  task: Task;
  /** Whether the verdict gets `cells`. */
  withCells?: boolean | undefined;
};

/** What a check of code works with. */
export type VerifyContext = Site & { findings: Findings };

/** What it hands on: the code behind a proxy, and the slots that checking it has accounted for. */
export type CodeOutcome = {
  codes?: Hex[];
  implied?: { slot: bigint; word: bigint }[];
  /** A reason not to say "verified" that need not stop the check of storage. */
  inconclusive?: Inconclusive | undefined;
};

/** What someone says of a deployment. */
export type Claim = {
  address: Address;
  block: BlockId;
  /** The hash that the block must still have. */
  blockHash?: Hex | undefined;
  /** Whether the node's word will do for a header whose hash cannot be recomputed. */
  trustHeader?: boolean | undefined;
  checkCode: ((context: VerifyContext) => Promise<CodeOutcome>) | undefined;
  storage: { layout: StorageLayout; assertions: Assertion[]; partial: boolean } | undefined;
};

/** Tests a claim against proved state. Anything short of a proof is "not verified", with the reason. */
export async function verify(options: VerifyOptions, claim: Claim): Promise<Verdict> {
  const { node, task } = options;
  const findings: Findings = {
    mismatches: [],
    unasserted: [],
    checked: [],
    unchecked: [],
    omitted: [],
    notes: [],
    ...(options.withCells && { cells: [] }),
  };
  let block: ProvedBlock | undefined;
  let inconclusive: Inconclusive | undefined;
  try {
    const expectations = getExpectations(claim);
    block = await ProvedBlock.open(node, claim.block, task, claim.blockHash);
    inconclusive = await check(options, block, claim, expectations, findings);
  } catch (error) {
    if (!(error instanceof Inconclusive)) throw error;
    inconclusive = error;
    findings.unchecked.push("Whatever is not listed as checked: the verification ended early.");
  }
  const last = await block?.lastInconclusive();
  if (last?.kind === "reorganised" || !inconclusive) inconclusive = last;

  findings.unchecked.push(...(block?.unchecked ?? []));
  if (block?.unanchored) {
    findings.omitted.push(block.unanchored);
    if (!claim.trustHeader) inconclusive ??= new Inconclusive("other-header", OTHER_HEADER);
  }
  const outcome = getStatus(findings, inconclusive, claim);
  return {
    verified: outcome.status === "verified",
    ...outcome,
    partial: findings.omitted.length > 0 || (claim.storage?.partial ?? true),
    address: checksumAddress(claim.address),
    chainId: `${await node.chainId(task)}`,
    ...(block?.header.hash && {
      blockNumber: `${block.header.number}`,
      blockHash: block.header.hash,
    }),
    ...cutLists(findings),
  };
}

function getExpectations({ storage, checkCode }: Claim): Expectations | undefined {
  const expectations =
    storage && new Expectations(withProxySlots(storage.layout), storage.assertions);
  const isEmpty = storage ? storage.partial && expectations?.slots.size === 0 : !checkCode;
  if (!isEmpty) return expectations;
  const message = `Nothing is asserted${storage ? " of storage, and the check is partial" : ""}, so there is nothing to verify. Add assertions; cupel scaffold writes them.`;
  throw new Inconclusive("no-assertions", message);
}

async function check(
  { engines }: VerifyOptions,
  block: ProvedBlock,
  claim: Claim,
  expectations: Expectations | undefined,
  findings: Findings,
): Promise<Inconclusive | undefined> {
  const account = await block.contract(claim.address);
  const { storage } = account;
  if (storage.localSlots.size === 0) findings.storageRoot = `0x${storage.root}`;
  const replay = new HistoryReplay(block, engines);
  const outcome = await claim.checkCode?.({ block, replay, account, findings });
  const { codes = [], implied = [], inconclusive } = outcome ?? {};
  if (!claim.checkCode) findings.omitted.push("All of the code.");
  for (const { slot, word } of implied) expectations?.imply(slot, word);
  if (!expectations) {
    findings.omitted.push("All of the storage.");
  } else if (claim.storage?.partial) {
    await checkAssertedSlots(storage, expectations, findings);
  } else {
    const subject = { storage, layout: expectations.layout, codes: [account.code, ...codes] };
    await checkWholeStorage(block, replay, subject, expectations, findings);
  }
  return inconclusive;
}

function getStatus(
  { mismatches, unasserted, omitted }: Findings,
  inconclusive: Inconclusive | undefined,
  { storage }: Claim,
): Pick<Verdict, "status" | "reason"> {
  const faults = [
    ...(mismatches.length > 0 ? [`${count(mismatches.length, "value")} not as expected`] : []),
    ...(unasserted.length > 0
      ? [`${count(unasserted.length, "value")} in storage that no assertion covers`]
      : []),
  ];
  const isDecided = faults.length > 0 && MINOR_KINDS.some((kind) => kind === inconclusive?.kind);
  if (inconclusive && !isDecided)
    return { status: inconclusive.kind, reason: inconclusive.message };
  if (faults.length === 0 && omitted.length === 0) return { status: "verified" };
  if (faults.length === 0) {
    const hidden = omitted.length - MAX_IN_REASON;
    const parts = [
      ...omitted.slice(0, MAX_IN_REASON),
      ...(hidden > 0 ? [`And ${hidden} more.`] : []),
    ];
    const reason = `All that was checked holds. The deployment is not verified, because this was left out: ${parts.join(" ")}`;
    return { status: "partial", reason };
  }
  if (mismatches.length === 0 && storage?.assertions.length === 0) {
    return {
      status: "no-assertions",
      reason: `Nothing is asserted of storage, and there is ${faults[0]}.`,
    };
  }
  return {
    status: "mismatch",
    reason: `Found ${faults.join(", and ")}. ${inconclusive?.message ?? ""}`.trim(),
  };
}

function cutLists({ omitted, ...findings }: Findings): Omit<Findings, "omitted"> {
  const { mismatches, unasserted, unchecked, notes } = findings;
  const isCut = Math.max(mismatches.length, unasserted.length) > MAX_LISTED;
  return {
    ...findings,
    mismatches: mismatches.slice(0, MAX_LISTED),
    unasserted: unasserted.slice(0, MAX_LISTED),
    unchecked: [...omitted, ...unchecked],
    notes: isCut ? [...notes, `Each list is cut at ${MAX_LISTED}; dump_storage lists all.`] : notes,
  };
}
