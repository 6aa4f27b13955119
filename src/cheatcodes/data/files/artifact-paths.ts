// Where forge would put the artifact of some code. The file need not exist.

import { basename, join } from "node:path";
import { decodeValues } from "../../../abi/decode.js";
import { type Hex, hexToBuffer } from "../../../primitives/bytes.js";
import type { Contract } from "../../../project/types.js";
import type { CheatcodeTable, Vm } from "../../vm.js";
import { refusal } from "./disk.js";
import { getFileAccess } from "./entries.js";

/** The share of its bytes by which forge lets code differ from an artifact's. */
const TOLERANCES = { creation: 0.1, runtime: 0.15 };

function withoutArguments({ abi, creation }: Contract, code: Hex): Hex {
  const inputs = abi.find((item) => item.type === "constructor")?.inputs;
  const { length } = creation.object;
  const hasArguments = inputs && decodeValues(inputs, `0x${code.slice(length)}`);
  return hasArguments ? (code.slice(0, length) as Hex) : code;
}

function getDifference(first: Hex, second: Hex): number {
  const [a, b] = [hexToBuffer(first), hexToBuffer(second)];
  const [shorter, longer] = a.length < b.length ? [a, b] : [b, a];
  const same = shorter.reduce((count, byte, i) => count + (byte === longer[i] ? 1 : 0), 0);
  return 1 - same / longer.length;
}

function findArtifactPath(vm: Vm, code: Hex, kind: "creation" | "runtime"): string {
  const { out } = getFileAccess(vm);
  const [nearest] = (vm.options.contracts ?? [])
    .map((contract) => {
      const own = kind === "creation" ? withoutArguments(contract, code) : code;
      return { contract, difference: getDifference(contract[kind].object, own) };
    })
    .filter(({ difference }) => difference <= TOLERANCES[kind])
    .sort((a, b) => a.difference - b.difference);
  if (nearest) return join(out, basename(nearest.contract.path), `${nearest.contract.name}.json`);
  throw refusal(
    "The code asks for the artifact of code that none of its imports has, and cupel has not built the rest of the project. Import that contract.",
  );
}

export const ARTIFACT_PATHS: CheatcodeTable = {
  "getArtifactPathByCode(bytes)(string)": (vm, code: Hex) => findArtifactPath(vm, code, "creation"),
  "getArtifactPathByDeployedCode(bytes)(string)": (vm, code: Hex) =>
    findArtifactPath(vm, code, "runtime"),
};
