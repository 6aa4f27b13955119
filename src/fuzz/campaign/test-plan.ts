// Which of a contract's functions are tests, in each mode.
import type { AbiFunction } from "viem";
import { listFunctions, toSignature } from "../../abi/functions.js";
import type { Address } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Build, Contract } from "../../project/types.js";
import type { FuzzConfig, TestMode } from "../config/config.js";
import { findAfterInvariant, listInvariants } from "./invariant-suite.js";
import type { Target } from "./target.js";

/** `instance` is what it goes by, if that is not its contract's name. */
export type Deployed = { address: Address; contract: Contract; instance?: string | undefined };

export type Test = {
  contract: string;
  /** The function's name. */
  name: string;
  signature: string;
  type: "property" | "assertion" | "optimization";
};

export function hasPrefix(name: string, { prefix }: Pick<FuzzConfig, "prefix">): boolean {
  return prefix.some((start) => name.startsWith(start));
}

/** A property named `echidna_revert_…` holds as long as it reverts. */
export function mustRevert(name: string, { prefix }: FuzzConfig): boolean {
  return prefix.some((start) => name.startsWith(`${start}revert_`));
}

/** The functions that are evaluated after each call. One of the wrong shape is an error. */
export function listProperties(
  contract: Contract,
  mode: TestMode,
  config: FuzzConfig,
): AbiFunction[] {
  if (mode !== "property" && mode !== "optimization") return [];
  const wanted = mode === "property" ? "bool" : "int256";
  const properties = listFunctions(contract.abi).filter(({ name }) => hasPrefix(name, config));
  for (const property of properties) {
    const subject = `The ${mode === "property" ? "property" : "optimization target"} ${sanitize(toSignature(property))}`;
    if (property.inputs.length > 0) {
      const message = `${subject} takes arguments. Remove them, or drop its prefix and test it in assertion mode.`;
      throw new CupelError("NO_TESTS", message);
    }
    if (property.outputs.map(({ type }) => type).join() !== wanted) {
      const message = `${subject} must return one ${wanted}. To have both kinds in one harness, give the int256 ones another prefix and set it as optimizationPrefix.`;
      throw new CupelError("NO_TESTS", message);
    }
  }
  return properties;
}

/** Whether tests may be found other than as the main contract's properties. */
export function isMixed({
  testAssertions,
  optimizationPrefix,
  targetContracts,
}: FuzzConfig): boolean {
  return testAssertions || optimizationPrefix.length > 0 || targetContracts.length > 1;
}

export function testsAssertions({ mode, config, suite }: Target): boolean {
  return (
    mode === "assertion" ||
    suite?.stateless === true ||
    (mode === "property" && config.testAssertions)
  );
}

/** As in Medusa, every contract that is called then has its properties checked. */
export function testsAllContracts({ mode, config }: Target): boolean {
  return mode === "property" && config.allContracts && isMixed(config);
}

/** The contracts that are always called, and whose properties are tests. */
export function listTested({ build, config, deployments }: Target): Deployed[] {
  const others = deployments.flatMap(({ address, build, isTested }) =>
    address && isTested ? [{ address, contract: build.contract }] : [],
  );
  return [{ address: config.contractAddr, contract: build.contract }, ...others];
}

/** With `atEnd`, it is evaluated at the end of a sequence and not after each call. */
type Evaluated = { item: AbiFunction; type: "property" | "optimization"; atEnd?: boolean };

/** A tested contract's properties and optimization targets. */
export function listEvaluated(contract: Contract, { mode, config, suite }: Target): Evaluated[] {
  if (suite?.stateless) return [];
  if (suite) {
    const property = (item: AbiFunction): Evaluated => ({ item, type: "property" });
    const hooks = findAfterInvariant(contract).map((item) => ({ ...property(item), atEnd: true }));
    return [...listInvariants(contract).map(property), ...hooks];
  }
  const type = mode === "optimization" ? "optimization" : "property";
  const own = listProperties(contract, mode, config).map((item) => ({ item, type }) as const);
  const prefix = mode === "property" ? config.optimizationPrefix : [];
  const targets = listProperties(contract, "optimization", { ...config, prefix });
  return [...own, ...targets.map((item) => ({ item, type: "optimization" }) as const)];
}

/** Functions of a contract and its bases that are named like properties, but that no call reaches. */
export function hiddenProperties({ contract, sources = {} }: Build, config: FuzzConfig): string[] {
  const definitions = Object.values(sources).flatMap(({ index }) => index.definitions);
  const family = new Set<string | undefined>([contract.name]);
  for (const name of family) {
    const bases = definitions.flatMap((one) => (one.name === name && one.bases) || []);
    for (const base of bases) family.add(base);
  }
  const names = definitions
    .filter((one) => one.kind === "function" && !one.isPublic && family.has(one.contract))
    .map(({ name }) => name);
  const reachable = new Set(listFunctions(contract.abi).map(({ name }) => name));
  return [...new Set(names)].filter((name) => hasPrefix(name, config) && !reachable.has(name));
}
