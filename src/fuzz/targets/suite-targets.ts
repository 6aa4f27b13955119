// What a Foundry suite asks to have called, and by whom: `targetContract` and its kin.
import type { AbiValue } from "../../abi/abi-type.js";
import { decodeValues } from "../../abi/decode.js";
import { listFunctions, toSelector } from "../../abi/functions.js";
import { findArtifact } from "../../cheatcodes/artifacts.js";
import type { Evm } from "../../evm/evm.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { bytesToHex, hexToBytes } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Contract } from "../../project/types.js";
import { listStatelessTests } from "../campaign/invariant-suite.js";
import type { Target } from "../campaign/target.js";
import type { Deployed } from "../campaign/test-plan.js";
import { isReadOnly } from "./target-functions.js";

export type SuiteTargets = { contracts: Deployed[]; senders: Address[] };

/** The test contract's own functions that are never called as targets. */
const RESERVED = /^(test|invariant|statefulFuzz|fixture|table|(setUp|afterInvariant|failed)$)/;

/** The list that one of forge-std's getters gives; an empty one if the suite lacks the getter. */
function toList<Item extends AbiValue>(evm: Evm, { build, config }: Target, name: string): Item[] {
  const getter = listFunctions(build.contract.abi).find(
    (item) => item.name === name && item.inputs.length === 0,
  );
  if (!getter) return [];
  const before = evm.checkpoint();
  const call = {
    from: config.psender,
    to: config.contractAddr,
    data: hexToBytes(toSelector(getter)),
  };
  const { status, output } = evm.transact({
    ...call,
    gasLimit: BigInt(config.propMaxGas),
    simulated: true,
  });
  evm.restore(before);
  const [list] =
    (status === "success" && decodeValues(getter.outputs, bytesToHex(output))?.values) || [];
  if (Array.isArray(list)) return list as Item[];
  throw new CupelError(
    "DEPLOYMENT_FAILED",
    `The suite's ${name}() does not return a list, as forge-std's does.`,
  );
}

function artifactNamed({ build }: Target, name: string): Contract {
  const contract = findArtifact(build.contracts, name);
  if (contract) return contract;
  throw new CupelError(
    "UNKNOWN_CONTRACT",
    `The suite targets ${sanitize(name)}, which is no contract that it imports. Import it.`,
  );
}

/** With `wanted`, only those functions; otherwise all that can change the state. */
function narrowed({ address, contract }: Deployed, wanted: Hex[], unwanted: Hex[]): Deployed {
  const missing = wanted.find(
    (selector) => !listFunctions(contract.abi).some((item) => toSelector(item) === selector),
  );
  if (missing) {
    throw new CupelError(
      "UNKNOWN_FUNCTION",
      `The suite targets the selector ${missing}, which ${sanitize(contract.name)} does not have.`,
    );
  }
  const abi = listFunctions(contract.abi).filter((item) => {
    const isWanted = wanted.length > 0 ? wanted.includes(toSelector(item)) : !isReadOnly(item);
    return isWanted && !unwanted.includes(toSelector(item));
  });
  return { address, contract: { ...contract, abi } };
}

/** `deployed` is every contract that was recognised after `setUp`, but for the suite's own. */
function targetedContracts(evm: Evm, target: Target, deployed: Deployed[]): Deployed[] {
  const { contractAddr } = target.config;
  const list = <Item extends AbiValue>(name: string): Item[] => toList<Item>(evm, target, name);
  const getIds = (names: string[]): string[] => names.map((name) => artifactNamed(target, name).id);
  const [targeted, excluded] = [
    list<Address>("targetContracts"),
    list<Address>("excludeContracts"),
  ];
  const [selectors, unwanted] = [
    list<[Address, Hex[]]>("targetSelectors"),
    list<[Address, Hex[]]>("excludeSelectors"),
  ];
  const byArtifact = list<[string, Hex[]]>("targetArtifactSelectors").map(
    ([name, chosen]) => [artifactNamed(target, name).id, chosen] as const,
  );
  const artifacts = [...getIds(list("targetArtifacts")), ...byArtifact.map(([id]) => id)];
  const excludedArtifacts = getIds(list("excludeArtifacts"));
  const interfaces = list<[Address, string[]]>("targetInterfaces").flatMap(([address, names]) =>
    names.map((name) => ({ address, contract: artifactNamed(target, name) })),
  );

  const named = [...targeted, ...selectors.map(([address]) => address)];
  const own = {
    ...target.build.contract,
    abi: listFunctions(target.build.contract.abi).filter(({ name }) => !RESERVED.test(name)),
  };
  const known = [
    ...deployed,
    ...(named.includes(contractAddr) ? [{ address: contractAddr, contract: own }] : []),
  ];
  const stranger = named.find(
    (address) => ![...known, ...interfaces].some((one) => one.address === address),
  );
  if (stranger) {
    throw new CupelError(
      "UNKNOWN_CONTRACT",
      `The suite targets ${stranger}, where there is no contract that it imports. Name its ABI with targetInterface.`,
    );
  }

  const isChosen = ({ address, contract: { id } }: Deployed): boolean => {
    if (named.includes(address)) return true;
    const isOpen = targeted.length === 0 && (artifacts.length === 0 || artifacts.includes(id));
    return isOpen && !excluded.includes(address) && !excludedArtifacts.includes(id);
  };
  const under = (pairs: (readonly [string, Hex[]])[], key: string): Hex[] =>
    pairs.flatMap(([other, chosen]) => (other === key ? chosen : []));
  return [
    ...known
      .filter(isChosen)
      .map((one) =>
        narrowed(
          one,
          [...under(selectors, one.address), ...under(byArtifact, one.contract.id)],
          under(unwanted, one.address),
        ),
      ),
    ...interfaces.map((one) => narrowed(one, [], under(unwanted, one.address))),
  ];
}

/** Whether the suite leaves it to the fuzzer which contracts to call. */
export function targetsAll(evm: Evm, target: Target): boolean {
  return !target.suite?.stateless && toList(evm, target, "targetContracts").length === 0;
}

export function suiteTargets(evm: Evm, target: Target, deployed: Deployed[]): SuiteTargets {
  const { build, config, suite } = target;
  if (suite?.stateless) {
    const contract = { ...build.contract, abi: listStatelessTests(build.contract) };
    return { contracts: [{ address: config.contractAddr, contract }], senders: [config.psender] };
  }
  const [targeted, excluded] = [
    toList<Address>(evm, target, "targetSenders"),
    toList<Address>(evm, target, "excludeSenders"),
  ];
  const senders = [...new Set(targeted.length > 0 ? targeted : config.sender)].filter(
    (sender) => !excluded.includes(sender),
  );
  if (senders.length === 0)
    throw new CupelError(
      "INVALID_CONFIG",
      "The suite excludes every sender. Name one with targetSender.",
    );
  const contracts = targetedContracts(evm, target, deployed);
  if (contracts.every(({ contract }) => contract.abi.length === 0)) {
    throw new CupelError(
      "NO_TESTS",
      "The suite has nothing to call. Create a contract in setUp, or name one with targetContract.",
    );
  }
  return { contracts, senders };
}
