import { Evm } from "../../src/evm/evm.js";
import type { EvmOptions, Receipt, Tracer, Transaction } from "../../src/evm/types.js";
import { MAIN, SENDER } from "./addresses.js";
import { assemble, type Code } from "./assembler.js";

export const TIERS = ["interpreter", "jit"] as const;

/** An engine under Osaka's rules, with a rich sender and `code` at MAIN. */
export function engineWith(code: Code, options: Partial<EvmOptions>): Evm {
  const evm = new Evm({ hardfork: "osaka", ...options });
  evm.setAccount(SENDER, { balance: 10n ** 24n });
  evm.setAccount(MAIN, { code: assemble(code), nonce: 1n });
  return evm;
}

export function callMain(evm: Evm, fields: Partial<Transaction> = {}, tracer?: Tracer): Receipt {
  const defaults = { from: SENDER, to: MAIN, gasLimit: 10_000_000n, simulated: true };
  return evm.transact({ ...defaults, ...fields }, tracer);
}
