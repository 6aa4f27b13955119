// The code of the project's contracts, and of those that it keeps as JSON artifacts.
import { resolve } from "node:path";
import { type Address, type Hex, hexToBytes } from "../../primitives/bytes.js";
import { computeCreateAddress } from "../../primitives/create-address.js";
import { CupelError } from "../../primitives/errors.js";
import { asFields, parseJson } from "../../primitives/json.js";
import { sanitize } from "../../primitives/sanitize.js";
import { link } from "../../project/bytecode/link.js";
import { isInside } from "../../project/sources/paths.js";
import type { Contract } from "../../project/types.js";
import { revertWith } from "../cheatcode-revert.js";
import { pathExists, readFileText } from "../data/files/read-write.js";
import { ForgeError, reverting } from "../data/forge-error.js";
import { FOUNDRY } from "../foundry.js";
import type { Vm } from "../vm.js";
import { makePersistent } from "./persistence.js";
import { runUnseen } from "./transactions.js";

type CodeKind = "creation" | "runtime";

const NO_ARTIFACT = "no matching artifact found";
const NO_CODE = "no bytecode for contract; is it abstract or unlinked?";

/** forge deploys all of a project's libraries before each test contract. Here each waits until it is needed. */
function deployLibraries(vm: Vm, libraries: Contract[]): Record<string, Address> {
  for (const { id, name, creation } of libraries) {
    const known = vm.state.libraries;
    const address =
      known.get(id) ?? computeCreateAddress(FOUNDRY.libraryDeployer, BigInt(known.size));
    if (!known.has(id)) vm.change().libraries = new Map(known).set(id, address);
    makePersistent(vm, address, "own");
    // A revert may have undone its creation.
    if (vm.evm.account(address).code.length > 0) continue;
    const data = hexToBytes(link(creation, Object.fromEntries(known)));
    const result = runUnseen(vm, {
      from: FOUNDRY.libraryDeployer,
      createAt: address,
      data,
      gasLimit: FOUNDRY.gasLimit,
    });
    const status = typeof result === "string" ? result : result.status;
    if (status === "success") continue;
    const message = `The library ${sanitize(name)}, which vm.getCode needs, could not be deployed: ${status}. Check code_size_limit.`;
    throw new CupelError("DEPLOYMENT_FAILED", message);
  }
  return Object.fromEntries(vm.state.libraries);
}

/** forge's, Hardhat's and solc's own forms. */
function readArtifactFile(vm: Vm, path: string, kind: CodeKind): Hex {
  if (!pathExists(vm, path)) throw new ForgeError(NO_ARTIFACT);
  const artifact = asFields(parseJson(readFileText(vm, path)));
  const [key, older] =
    kind === "creation" ? ["bytecode", "bin"] : ["deployedBytecode", "bin-runtime"];
  const field = artifact[key] ?? asFields(artifact.evm)[key] ?? artifact[older];
  const digits = `${asFields(field).object ?? field}`.replace(/^0x/, "");
  if (digits.length % 2 === 0 && !/[^0-9a-f]/i.test(digits)) return `0x${digits.toLowerCase()}`;
  throw new ForgeError(
    digits.includes("__") ? "expected bytecode, found unlinked bytecode with placeholder" : NO_CODE,
  );
}

/** Throws a `ForgeError` where forge reverts. */
export function findCode(vm: Vm, name: string, kind: CodeKind): Hex {
  const { files, findArtifact } = vm.options;
  const isFile = files !== undefined && name.endsWith(".json");
  // What forge would have built is compiled. Any other artifact has code of its own, whatever its name.
  const artifact =
    isFile && !isInside(files.out, resolve(files.root, name)) ? undefined : findArtifact?.(name);
  if (!artifact && isFile) return readArtifactFile(vm, name, kind);
  if (!artifact) {
    const message = `vm.getCode("${sanitize(name)}") names no contract of the project that compiles. Write it as File.sol:Name.`;
    throw new CupelError("UNKNOWN_CONTRACT", message);
  }
  const { contract, libraries } = artifact;
  const version = /:(\d+\.\d+\.\d+)$/.exec(name)?.[1];
  if (version && version !== contract.compiler.version.replace(/\+.*/, ""))
    throw new ForgeError(NO_ARTIFACT);
  if (contract[kind].object === "0x") throw new ForgeError(NO_CODE);
  return link(contract[kind], libraries.length > 0 ? deployLibraries(vm, libraries) : {});
}

export const CODE = reverting({
  "getCode(string)(bytes)": (vm, name: string) => findCode(vm, name, "creation"),
  "getDeployedCode(string)(bytes)": (vm, name: string) => findCode(vm, name, "runtime"),
  "currentFilePath()(string)": (vm) => vm.options.path ?? revertWith("no running contract found"),
});
