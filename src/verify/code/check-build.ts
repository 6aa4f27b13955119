// Deployed code against a contract that we compiled, so that we know which bytes are metadata.

import { byteLength, checksumAddress, type Hex } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import { findBuildHashes, stripMetadata } from "../../project/bytecode/metadata.js";
import type { Build, Contract } from "../../project/types.js";
import { isInternalFunction } from "../../storage-layout/layout.js";
import type { ProvedAccount } from "../proof/proved-block.js";
import { type CodeMatch, noteCodeMatch } from "../verdict.js";
import type { VerifyContext } from "../verify.js";
import { type Difference, firstDifference, withOwnAddress } from "./compare-bytes.js";
import { listLinkedLibraries } from "./dependencies.js";
import {
  accountForAddress,
  checkPlaceholders,
  listPlaceholders,
  type Placeholder,
} from "./placeholders.js";

type Deployed = Pick<ProvedAccount, "address" | "code">;
type Likeness = { match: CodeMatch; difference?: Difference };

export function compareBuild(build: Build, { address, code }: Deployed): Likeness {
  const { runtime, lacksMetadata } = build.contract;
  const expected = withOwnAddress(runtime.object, address);
  const placeholders = listPlaceholders(runtime).flatMap(({ ranges }) => ranges);
  const exactly = firstDifference(expected, code, placeholders);
  if (!exactly) return { match: "exact" };
  const free = [...placeholders, ...findBuildHashes(expected, build)];
  const body = lacksMetadata ? expected : stripMetadata(expected);
  const bodies = body === "0x" ? [] : [stripMetadata(code), code];
  if (bodies.some((found) => !firstDifference(body, found, free))) return { match: "metadata" };
  return { match: "none", difference: firstDifference(expected, code, free) ?? exactly };
}

/** Checks the code, its placeholders and its libraries. Tells whether the code is the contract's. */
export async function checkBuild(
  build: Build,
  placeholders: Placeholder[],
  deployed: Deployed,
  context: VerifyContext,
  seen = new Set<string>(),
): Promise<boolean> {
  const { findings } = context;
  const { address, code } = deployed;
  const what = `${sanitize(build.contract.name)} at ${checksumAddress(address)}`;
  const { match, difference } = compareBuild(build, deployed);
  noteCodeMatch(findings, match);
  if (difference) {
    findings.mismatches.push({ kind: "code", variable: `code of ${what}`, ...difference });
    return false;
  }
  const likeness = match === "exact" ? "exactly" : "but for metadata";
  findings.checked.push(`The code of ${what}: ${byteLength(code)} bytes, ${likeness}.`);
  if (match === "metadata") {
    findings.unchecked.push(
      `The metadata of ${what}. Only metadata differs: the instructions are the same, but they were compiled from other text (comments, names or paths).`,
    );
  }
  if (match === "metadata" && keepsJumpTargets(build.contract)) {
    findings.omitted.push(
      `Whether ${what} jumps into its metadata, as the internal function pointers that it keeps would let it.`,
    );
  }
  checkPlaceholders(placeholders, code, false, findings);
  await checkLibraries(build, code, context, seen);
  return true;
}

function keepsJumpTargets({ storageLayout, runtime }: Contract): boolean {
  const immutable = runtime.immutables.flatMap(({ type }) => type ?? []);
  return [...Object.values(storageLayout?.types ?? {}), ...immutable].some(isInternalFunction);
}

/** A linked library runs on the contract's storage, so its code counts as the contract's. */
async function checkLibraries(
  build: Build,
  code: Hex,
  context: VerifyContext,
  seen: Set<string>,
): Promise<void> {
  for (const { id, name, address } of listLinkedLibraries(build.contract, code)) {
    if (seen.has(id + address)) continue;
    seen.add(id + address);
    const contract = build.contracts.find((one) => one.id === id);
    if (contract) {
      const deployed = await context.block.account(address);
      const own = listPlaceholders(contract.runtime);
      accountForAddress(own, deployed);
      await checkBuild({ ...build, contract }, own, deployed, context, seen);
    } else {
      context.findings.omitted.push(`The code of the library ${name}: it is not in the build.`);
    }
  }
}
