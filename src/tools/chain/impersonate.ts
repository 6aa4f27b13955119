import { z } from "zod";
import { parseAddress } from "../../abi/values.js";
import { setImpersonation } from "../../chain/anvil/impersonation.js";
import { checksumAddress } from "../../primitives/bytes.js";
import * as fields from "../../schemas/fields.js";
import { defineTool } from "../tool.js";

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
  input: z.object({
    address: fields.address,
    stopImpersonating: z.boolean().optional().describe("True ends the impersonation."),
    rpc: fields.rpc,
  }),
  output: z.object({
    success: z.boolean(),
    address: z.string(),
    active: z.boolean().describe("Whether the address is impersonated now."),
    balance: z.string().optional().describe("Its balance in wei, in hex, while active."),
    warning: z.string().optional(),
  }),

  async run(session, input, task) {
    const account = parseAddress(input.address, "address");
    const address = checksumAddress(account);
    const active = !input.stopImpersonating;
    const node = await session.node(input.rpc, task);
    await setImpersonation(node, account, active, task);
    if (!active) return { success: true, address, active };

    const balance = await node.quantity("eth_getBalance", [account, "latest"], task);
    const warning = "This address has zero balance and cannot pay for gas. Give it ether first.";
    return {
      success: true,
      address,
      active,
      balance: `0x${balance.toString(16)}`,
      ...(balance === 0n && { warning }),
    };
  },

  render({ address, balance, warning }) {
    if (balance === undefined) return `Stopped impersonating ${address}.`;
    const line = `Impersonating ${address}, which has ${BigInt(balance)} wei. Pass it as from.`;
    return warning ? `${line}\nWarning: ${warning}` : line;
  },
});
