// What a test can ask about the program that runs it. cupel answers as `forge test` 1.7.1 does.

import { ForgeError, reverting } from "./forge-error.js";

const VERSION = [1n, 7n, 1n];
const BUILD = "4072e48705.1778226655.dist";
const SEMVER = /^(0|[1-9]\d{0,18})\.(0|[1-9]\d{0,18})\.(0|[1-9]\d{0,18})(-[\w.-]+)?(\+[\w.-]+)?$/;

/** `ForgeContext.TestGroup` and `ForgeContext.Test`. */
const CONTEXTS = [0n, 1n];

const LONGEST_SLEEP = 2n ** 64n - 1n;

function compareVersion(text: string): bigint {
  const [whole, major, minor, patch, preRelease, build] = SEMVER.exec(text) ?? [];
  const fail = (cause: string): never => {
    throw new ForgeError(`invalid version \`${text}\`: ${cause}`);
  };
  if (!whole) fail("expected MAJOR.MINOR.PATCH");
  if (preRelease) fail("pre-release versions are not supported");
  if (build) fail("build metadata is not supported");
  const differences = [major, minor, patch].map(
    (part, i) => (VERSION[i] ?? 0n) - BigInt(part ?? 0),
  );
  return BigInt(Math.sign(Number(differences.find(Boolean) ?? 0)));
}

/** It marks a place for forge's debugger, so there is only the argument to check. */
function breakpoint(_vm: unknown, mark: string): void {
  if ([...mark].length !== 1) throw new ForgeError("breakpoints must be exactly one character");
  if (!/\p{Alphabetic}/u.test(mark))
    throw new ForgeError("only alphabetic characters are accepted as breakpoints");
}

export const FORGE_PROCESS = reverting({
  "getFoundryVersion()(string)": () => `${VERSION.join(".")}+${BUILD}`,
  "foundryVersionCmp(string)(int256)": (_vm, version: string) => compareVersion(version),
  "foundryVersionAtLeast(string)(bool)": (_vm, version: string) => compareVersion(version) >= 0n,
  "isContext(uint8)(bool)": (_vm, context: bigint) => CONTEXTS.includes(context),
  "breakpoint(string)": breakpoint,
  "breakpoint(string,bool)": breakpoint,
  "unixTime()(uint256)": (vm) => BigInt(Date.now()) + vm.state.slept,
  // Only the clock moves, so that no code can stall a run.
  "sleep(uint256)": (vm, duration: bigint) => {
    vm.change().slept = vm.state.slept + (duration < LONGEST_SLEEP ? duration : LONGEST_SLEEP);
  },
});
