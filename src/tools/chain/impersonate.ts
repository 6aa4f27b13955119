import { impersonateInput, impersonateOutput } from "../../schemas/chain/impersonate.js";
import { defineTool, lazy } from "../tool.js";

export const impersonate = defineTool({
  name: "impersonate",
  title: "Impersonate an address",
  group: "chain",
  effect: "chain",
  description:
    "Lets send_tx and deploy_contract act as any address, a contract's too, without its key: pass " +
    "it to them as from. It lasts until stopped, also across revert_snapshot. The address pays its " +
    "own gas, so a zero balance is warned of. Development nodes (Anvil, Hardhat) only. " +
    "simulate_tx needs no impersonation.",
  input: impersonateInput,
  output: impersonateOutput,
  run: lazy(async () => (await import("../../actions/chain/impersonate.js")).toggleImpersonation),
  render({ address, balance, warning }) {
    if (balance === undefined) return `Stopped impersonating ${address}.`;
    const line = `Impersonating ${address}, which has ${BigInt(balance)} wei. Pass it as from.`;
    return warning ? `${line}\nWarning: ${warning}` : line;
  },
});
