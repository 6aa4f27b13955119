// Checks a finding on Anvil, which shares no code with cupel's engine.
import { startAnvil } from "../dist/chain/anvil/anvil.js";
import { DEFAULTS } from "../dist/fuzz/config/config.js";

const GAS = "0xbebc20";
const PLENTY = `0x${(10n ** 30n).toString(16)}`;
const hex = (value) => `0x${BigInt(value).toString(16)}`;

/**
 * Deploys `creationCode` as a campaign with the default settings does, sends a report's
 * `transactions`, and gives the last one's receipt and what a call of `selector` then returns.
 * Time passes as the report says. Block numbers do not: each call is mined in the next block.
 */
export async function replayOnAnvil(creationCode, transactions, selector) {
  const { contractAddr: to, deployer, psender, startTime } = DEFAULTS;
  const anvil = await startAnvil({ flags: ["--timestamp", `${startTime}`, "--auto-impersonate"] });
  let time = startTime;

  async function ask(method, ...params) {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const headers = { "content-type": "application/json" };
    const { result, error } = await (
      await fetch(anvil.url, { method: "POST", headers, body })
    ).json();
    if (error) throw new Error(`Anvil refused ${method}: ${error.message}`);
    return result;
  }

  async function send(transaction) {
    await ask("anvil_setBalance", transaction.from, PLENTY);
    await ask("evm_setNextBlockTimestamp", time);
    return ask("eth_sendTransactionSync", { ...transaction, gas: GAS });
  }

  try {
    // No transaction can choose a contract's address, so the constructor runs as the code there.
    await ask("anvil_setCode", to, creationCode);
    await ask("anvil_setNonce", to, "0x1");
    const runtimeCode = await ask("eth_call", { from: deployer, to }, "latest");
    await send({ from: deployer, to });
    await ask("anvil_setCode", to, runtimeCode);

    let receipt;
    for (const { from, to, data, value, delay } of transactions) {
      time += delay.seconds;
      if (from) receipt = await send({ from, to, data, value: hex(value) });
    }
    await ask("evm_mine", time);
    const returned =
      selector && (await ask("eth_call", { from: psender, to, data: selector }, "latest"));
    return { receipt, returned };
  } finally {
    await anvil.stop();
  }
}
