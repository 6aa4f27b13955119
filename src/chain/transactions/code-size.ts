import { byteLength, type Hex } from "../../primitives/bytes.js";

/** EIP-170 and EIP-3860 */
const MAX_RUNTIME_BYTES = 24_576;
const MAX_CREATION_BYTES = 49_152;

/** A sentence if Ethereum would refuse this code for its size. `creation` includes its arguments. */
export function sizeProblem(creation: Hex, runtime: Hex | undefined): string | undefined {
  const remedy = "Turn the optimizer on, or split the contract.";
  if (runtime && byteLength(runtime) > MAX_RUNTIME_BYTES) {
    return `The code has ${byteLength(runtime)} bytes, past the size limit of ${MAX_RUNTIME_BYTES} (EIP-170), so Ethereum would refuse it. ${remedy}`;
  }
  if (byteLength(creation) > MAX_CREATION_BYTES) {
    return `The creation code has ${byteLength(creation)} bytes, past the size limit of ${MAX_CREATION_BYTES} (EIP-3860), so Ethereum would refuse it. ${remedy}`;
  }
  return undefined;
}
