import { optionalInteger, parseAddress, parseBytes, parseInteger } from "../../abi/values.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { parseLayout, parseShape } from "../artifact.js";
import type { Assertion } from "../storage/expectations.js";
import type { Claim } from "../verify.js";
import { checkCode } from "./check-code.js";
import { ADVICE, options } from "./options.js";

/** What a call of `validateEVM` claims, and of which chain. */
export async function parseClaim(
  input: unknown,
): Promise<{ chain: string; contract: string; claim: Claim }> {
  const parsed = parseShape(options, input, "validateEVM", ADVICE);
  const { chain, address, blockNumber, blockHash, trustHeader } = parsed.deployment;
  const { creation, implementation, dependencies, storage } = parsed;
  const hasCode =
    creation?.initCode || creation?.runtimeCode || implementation || dependencies.length > 0;
  const hash =
    blockHash === undefined
      ? undefined
      : parseBytes(blockHash, "deployment.blockHash", { size: 32 });
  const number = optionalInteger(blockNumber, "deployment.blockNumber", 64);
  const claim: Claim = {
    address: parseAddress(address, "deployment.address"),
    block: number ?? (hash ? { hash } : "latest"),
    blockHash: hash,
    trustHeader,
    checkCode: hasCode ? (context) => checkCode(parsed, context) : undefined,
    storage: storage && {
      layout: parseLayout(storage.layout, "storage.layout"),
      assertions: await collect(storage.assertions),
      partial: storage.partial ?? false,
    },
  };
  return { chain: `${chain}`, contract: sanitize(parsed.meta?.contractName ?? ""), claim };
}

async function collect(assert: (s: unknown) => unknown): Promise<Assertion[]> {
  const assertions: Assertion[] = [];
  let isLate = false;
  const add = (path: unknown, value: unknown): void => {
    if (isLate) {
      const message = `${sanitize(`${path}`, 200)} is asserted after storage.assertions has returned, too late to be checked. Await the work that asserts it.`;
      throw new CupelError("INVALID_ARGUMENT", message);
    }
    assertions.push({ path: `${path}`, value });
  };
  await assert({
    add,
    addSlot: (slot: unknown, word: unknown) => add(parseInteger(slot, "addSlot's slot"), word),
    addHashedSlot: (hash: unknown, word: unknown) => add(`hashed:${hash}`, word),
  });
  isLate = true;
  return assertions;
}
