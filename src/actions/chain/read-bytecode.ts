import { parseAddress } from "../../abi/values.js";
import { parseBlock } from "../../chain/blocks.js";
import { byteLength, checksumAddress, keccak } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { ReadBytecodeAction } from "../../schemas/chain/read-bytecode.js";
import { codeAt } from "../../session/recognise-code.js";

/** The code at an address, with its contract and its implementation where those are known. */
export const fetchBytecode: ReadBytecodeAction = async (session, input, task) => {
  const address = parseAddress(input.address, "address");
  const block = parseBlock(input.blockTag, "blockTag");
  if (typeof block === "object") {
    const message = "read_bytecode does not take a block hash. Give the block's number.";
    throw new CupelError("UNSUPPORTED_BLOCK_TAG", message);
  }
  const [own, next] = await codeAt(await session.node(input.rpc, task), address, block, task);
  const bytecode = own?.code ?? "0x";
  const build = own && (await session.abiRegistry()).findBuild(bytecode);
  return {
    bytecode,
    size: byteLength(bytecode),
    codeHash: keccak(bytecode),
    isEmpty: !own,
    ...(build && { contract: sanitize(build.contract.id) }),
    ...(next && { implementation: checksumAddress(next.address) }),
  };
};
