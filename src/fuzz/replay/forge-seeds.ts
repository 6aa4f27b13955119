// Under forge, nothing can tell `vm.random…` what to give but `vm.setSeed`. So an exported test needs,
// for each call that draws, a seed whose values fail as the finding's own do.
import type { Call } from "../generation/call.js";

/** Far from the small seeds that people give campaigns, whose values `setUp` has had. */
const FIRST_SEED = 1_000_000n;
const MAX_STEPS = 60_000;
const MAX_MS = 5000;
const FEW_TRIES = 500;
const LARGE = 2n ** 32n;

type Fails = (calls: readonly Call[]) => boolean;

/** A large value that neither of its neighbours replaces is seldom met by chance. */
function needsExactValue(calls: readonly Call[], index: number, fails: Fails): boolean {
  const call = calls[index] as Call;
  const { draws = [] } = call;
  const failsWith = (at: number, value: bigint): boolean =>
    fails(calls.with(index, { ...call, draws: draws.with(at, { value }) }));
  return draws.some(
    ({ value }, at) => value > LARGE && !failsWith(at, value + 1n) && !failsWith(at, value - 1n),
  );
}

/** By step. Nothing if no seed that was tried gives values that will do. */
export function findForgeSeeds(
  calls: readonly Call[],
  fails: Fails,
): (bigint | undefined)[] | undefined {
  const deadline = performance.now() + MAX_MS;
  let seeded = calls;
  // No seed serves twice, or two calls would get the same random address.
  let drawSeed = FIRST_SEED;
  for (const [index, call] of calls.entries()) {
    if (!call.draws) continue;
    let tries = needsExactValue(seeded, index, fails) ? FEW_TRIES : MAX_STEPS / calls.length;
    do {
      if (tries-- <= 0 || performance.now() > deadline) return undefined;
      seeded = seeded.with(index, { ...call, drawSeed: ++drawSeed });
    } while (!fails(seeded));
  }
  return seeded.map((call) => call.drawSeed);
}
