import { parseAddress } from "../../abi/values.js";
import { setImpersonation } from "../../chain/anvil/impersonation.js";
import { checksumAddress } from "../../primitives/bytes.js";
import type { ImpersonateAction } from "../../schemas/chain/impersonate.js";

/** Starts or ends impersonating an address, and warns if it cannot pay for gas. */
export const toggleImpersonation: ImpersonateAction = async (session, input, task) => {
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
};
