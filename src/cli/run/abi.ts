import { resolve } from "node:path";
import { parseAddress } from "../../abi/values.js";
import { requireValidAbi } from "../../contract-tools/document/document.js";
import { writePackage } from "../../contract-tools/package/write.js";
import {
  type FoundInterface,
  readNamedSource,
  resolveSourceChainId,
} from "../../contract-tools/sources/named-source.js";
import { createAbiSession } from "../../contract-tools/sources/source-kind.js";
import { summariseAbi } from "../../contract-tools/summary.js";
import { environment } from "../../primitives/environment.js";
import { renderGenerated, renderSummary, renderValidation } from "../../report/abi.js";
import { EXIT } from "../exit-codes.js";
import { printResult } from "../output.js";
import { withProgress } from "../progress-line.js";

type SourceFlags = {
  contract?: string;
  project?: string;
  network?: string;
  rpcUrl?: string;
  json?: boolean;
};

type GenerateFlags = SourceFlags & {
  output: string;
  address?: string;
  name?: string;
  readOnly?: boolean;
  events?: boolean;
  simulate?: boolean;
  filter?: string[];
  force?: boolean;
};

export async function runInspect(source: string, flags: SourceFlags): Promise<number> {
  const found = await read(source, flags);
  const summary = summariseAbi(requireValidAbi(found, found.label));
  printResult(flags, summary, renderSummary(summary));
  return EXIT.allHolds;
}

export async function runValidate(
  source: string,
  flags: SourceFlags & { strict?: boolean },
): Promise<number> {
  const { contract, label, problems, errors, warnings } = await read(source, flags);
  const valid = errors === 0 && !(flags.strict && warnings > 0);
  const { counts, notes } = summariseAbi(contract);
  const validation = { valid, errors, warnings, problems, counts, notes };
  printResult(flags, validation, renderValidation(label, validation));
  return valid ? EXIT.allHolds : EXIT.finding;
}

export async function runGenerate(source: string, flags: GenerateFlags): Promise<number> {
  const given = flags.address === undefined ? undefined : parseAddress(flags.address, "--address");
  const chainId = await resolveSourceChainId(flags.network);
  const found = await read(source, flags);
  const { deployed } = found;
  const contract = requireValidAbi(found, found.label);
  const network = flags.network ?? (deployed && `${deployed.chainId}`);
  const generated = await writePackage({
    ...flags,
    folder: resolve(flags.output),
    contract,
    address: given ?? deployed?.address,
    network,
    chainId: chainId ?? deployed?.chainId,
    rpc: flags.rpcUrl,
  });
  printResult(flags, generated, renderGenerated(generated));
  return EXIT.allHolds;
}

function read(source: string, flags: SourceFlags): Promise<FoundInterface> {
  const { contract, network, project } = flags;
  const rpc = flags.rpcUrl ?? environment.contractRpcUrl();
  const options = { project: resolve(project ?? "."), rpc };
  const session = createAbiSession(source, options, project !== undefined);
  const named = { source, contract, network };
  return withProgress((task) => readNamedSource(session, named, task)).finally(() =>
    session.close(),
  );
}
