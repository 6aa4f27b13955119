// The contracts that `getCode` and `getDeployedCode` name.
import { CupelError } from "../../errors.js";
import type { Hex } from "../../evm/types.js";
import type { Build, Contract, Declaration } from "../../solidity/types.js";
import { inert } from "../../untrusted.js";
import type { CheatOptions } from "./vm.js";

/** The name is `Name`, `File.sol`, `path/File.sol:Name` or `out/File.sol/Name.json`; a version may follow. */
export function findArtifact<Item extends Declaration>(
  items: Item[],
  text: string,
): Item | undefined {
  const plain = text.replace(/:\d+\.\d+\.\d+$/, "").replace(/^\.\//, "");
  const [, file, named] =
    /([^/]+\.sol)\/([^/.]+)[\d.]*\.json$/.exec(plain) ??
    /^(?:(.+\.sol):?)?(.*)$/s.exec(plain) ??
    [];
  const inFile = items.filter(({ path }) => !file || path === file || path.endsWith(`/${file}`));
  const name = named || /([^/]+)\.sol$/.exec(file ?? "")?.[1];
  const byName = inFile.filter((item) => item.name === name);
  const fitting = byName.length === 0 && !named ? inFile : byName;
  const exact = fitting.filter(({ path }) => path === file);
  const found = new Map((exact.length > 0 ? exact : fitting).map((item) => [item.id, item]));
  if (found.size <= 1) return found.values().next().value;
  const ids = inert([...found.keys()].join(", "));
  const message = `vm.getCode("${inert(text)}") could mean ${ids}. Name one as path/File.sol:Name.`;
  throw new CupelError("AMBIGUOUS_CONTRACT", message);
}

export function codeOf(contract: Contract, kind: "creation" | "runtime"): Hex {
  const { object, links } = contract[kind];
  if (object !== "0x" && Object.keys(links).length === 0) return object;
  const cause = object === "0x" ? "has no code" : "needs libraries to be linked";
  const message = `vm.getCode names ${inert(contract.name)}, which ${cause}. Deploy a contract with new.`;
  throw new CupelError("NOT_DEPLOYABLE", message);
}

/** For a worker that has these builds and cannot ask the project for more. */
export function codeAmong(builds: Build[]): CheatOptions["code"] {
  const contracts = builds.flatMap((build) => [...build.contracts, build.contract]);
  return (name, kind) => {
    const contract = findArtifact(contracts, name);
    if (contract) return codeOf(contract, kind);
    const message = `vm.getCode("${inert(name)}") names no contract that the harness imports. Import its file there.`;
    throw new CupelError("UNKNOWN_CONTRACT", message);
  };
}
