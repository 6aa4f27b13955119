import type { Abi } from "viem";
import { NO_CODE } from "../project/compiler/standard-json.js";
import type { Build, Contract } from "../project/types.js";

/** A build without its sources and deployed code, which is enough to decode calls and storage. */
export function namesOnly(build: Build, withCreationCode: boolean): Build {
  const slim = (contract: Contract): Contract => {
    const object = withCreationCode ? contract.creation.object : "0x";
    return { ...contract, creation: { ...NO_CODE, object }, runtime: NO_CODE };
  };
  const creatable = build.contracts.filter(({ creation }) => creation.object !== "0x");
  const contracts = withCreationCode ? creatable.map(slim) : [];
  return { contract: slim(build.contract), contracts, declarations: build.declarations, notes: [] };
}

/** A contract of which only a name and an ABI are known. */
export function bareBuild(name: string, abi: Abi): Build {
  const contract: Contract = {
    id: name,
    name,
    path: "",
    kind: "contract",
    abi,
    creation: NO_CODE,
    runtime: NO_CODE,
    compiler: { version: "" },
    origin: "artifact",
  };
  return { contract, contracts: [], declarations: [], notes: [] };
}
