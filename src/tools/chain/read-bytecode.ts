import { formatBytes } from "../../abi/format.js";
import type { Hex } from "../../primitives/bytes.js";
import { count } from "../../primitives/wording.js";
import { readBytecodeInput, readBytecodeOutput } from "../../schemas/chain/read-bytecode.js";
import { defineTool, lazy } from "../tool.js";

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
  input: readBytecodeInput,
  output: readBytecodeOutput,
  run: lazy(async () => (await import("../../actions/chain/read-bytecode.js")).fetchBytecode),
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
