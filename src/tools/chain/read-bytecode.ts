import { z } from "zod";
import { formatBytes } from "../../abi/format.js";
import { parseAddress } from "../../abi/values.js";
import { parseBlock } from "../../chain/blocks.js";
import { byteLength, checksumAddress, type Hex, keccak } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import * as fields from "../../schemas/fields.js";
import { codeAt } from "../../session/recognise-code.js";
import { defineTool } from "../tool.js";

/** The most code that mainnet allows. */
const MAX_SHOWN = 24_576;

export const readBytecode = defineTool({
  name: "read_bytecode",
  title: "Read deployed bytecode",
  group: "chain",
  effect: "none",
  description:
    "Reads the runtime code at an address, with its size and hash and, for a proxy, its " +
    "implementation. The code can be long: to learn only whether there is any, use read_account.",
  input: z.object({
    address: fields.address,
    blockTag: fields.block.describe(
      'A block number, or "latest" (default), "earliest", "pending", "safe" or "finalized". Not a hash.',
    ),
    rpc: fields.rpc,
  }),
  output: z.object({
    bytecode: z.string(),
    size: z.number().describe("In bytes."),
    codeHash: z.string().describe("The Keccak-256 hash of the code."),
    isEmpty: z.boolean().describe("True for an account without code."),
    contract: z.string().optional().describe("Which contract it is, if a tool has met its build."),
    implementation: z.string().optional().describe("For a proxy, the address whose code it runs."),
  }),

  async run(session, input, task) {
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
  },

  render({ bytecode, size, codeHash, isEmpty, contract, implementation }) {
    if (isEmpty)
      return `No code: an ordinary account, or nothing is deployed there.\nCode hash ${codeHash}`;
    const lines = [
      `${count(size, "byte")} of code${contract ? ` of ${contract}` : ""}`,
      `Code hash ${codeHash}`,
    ];
    if (implementation) lines.push(`A proxy for ${implementation}`);
    return [...lines, formatBytes(bytecode as Hex, MAX_SHOWN)].join("\n");
  },
});
