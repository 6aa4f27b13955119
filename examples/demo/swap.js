// A Uniswap v4 pool with liquidity, and swaps in it, through Uniswap's own test routers.
const NONE = "0x0000000000000000000000000000000000000000";
const PLENTY = "1e30";
/** The square root of a price of 1, times 2^96. */
const PAR = 1n << 96n;

/** Gives the fields of a swap that works, and of one whose price limit is on the wrong side. */
export async function openPool(call, manager) {
  const deploy = async (contract, args) =>
    (await call("deploy_contract", { contract, args })).address;
  const send = (to, name, args) => call("send_tx", { to, function: name, args });

  const tokens = [await deploy("TestERC20", [PLENTY]), await deploy("TestERC20", [PLENTY])];
  const [currency0, currency1] = tokens.sort((a, b) => (BigInt(a) < BigInt(b) ? -1 : 1));
  const provider = await deploy("PoolModifyLiquidityTest", [manager]);
  const router = await deploy("PoolSwapTest", [manager]);
  for (const token of tokens) {
    for (const spender of [provider, router]) await send(token, "approve", [spender, PLENTY]);
  }
  const pool = { currency0, currency1, fee: 3000, tickSpacing: 60, hooks: NONE };
  await send(manager, "initialize", [pool, `${PAR}`]);
  await send(provider, "modifyLiquidity", [
    pool,
    [-600, 600, "1e21", `0x${"00".repeat(32)}`],
    "0x",
  ]);

  const swap = (limit) => {
    const args = [pool, [true, "-1e18", `${limit}`], [false, false], "0x"];
    return { to: router, function: "swap", args };
  };
  return { good: swap(PAR / 2n), bad: swap(PAR * 2n) };
}
