import { resolve } from "node:path";
import { parseBlock } from "../../chain/blocks.js";
import { parseAddress } from "../../decode/values.js";
import { CupelError } from "../../errors.js";
import { isInside, realPath } from "../../solidity/paths.js";
import type { Task } from "../../task.js";
import { inert } from "../../untrusted.js";
import { NO_LAYOUT } from "../../verify/storage/proxy-slots.js";
import type { Verdict } from "../../verify/verdict.js";
import { verify } from "../../verify/verify.js";
import type { Audit } from "../audit.js";
import { checkContract, compiled } from "./check-contract.js";
import { settingOf } from "./run-dump.js";
import { runFile } from "./run-file.js";
import type { VerifyInput } from "./verify-deployment.js";

export async function runVerification(
  audit: Audit,
  input: VerifyInput,
  task: Task,
): Promise<Verdict & { verdicts?: Verdict[] }> {
  const { file, rpc, ...claimed } = input;
  if (file !== undefined && Object.keys(claimed).length === 0)
    return verifyFile(audit, file, rpc, task);
  if (file !== undefined || input.address === undefined || input.contract === undefined) {
    throw new CupelError("INVALID_ARGUMENT", "Give address, contract and storage; or file alone.");
  }
  const address = parseAddress(input.address, "address");
  const block = parseBlock(input.blockNumber, "blockNumber");
  const setting = await settingOf(audit, rpc, task);
  const build = await compiled(audit, input.contract, task);
  const verdict = await verify(setting, {
    address,
    block,
    checkCode: (bench) => checkContract(audit, build, input, bench),
    storage: {
      layout: build.contract.storageLayout ?? NO_LAYOUT,
      assertions: Object.entries(input.storage ?? {}).map(([path, value]) => ({ path, value })),
      partial: input.partial ?? false,
    },
  });
  const notes = [...build.notes, ...verdict.notes];
  return {
    ...verdict,
    ...(verdict.status === "no-code" && { codeMatch: "none" as const }),
    contract: inert(build.contract.id),
    notes,
  };
}

/** The verdict on a file is its worst one. */
async function verifyFile(
  audit: Audit,
  file: string,
  rpc: string | undefined,
  task: Task,
): Promise<Verdict & { verdicts?: Verdict[] }> {
  if (!audit.options.allowScripts) {
    const message =
      "A verification file is a program, and this server runs none. Start it with --allow-scripts, run cupel verify yourself, or give address, contract and storage.";
    throw new CupelError("SCRIPTS_REFUSED", message);
  }
  const { root } = await audit.project();
  const path = resolve(root, file);
  if (!isInside(root, realPath(path) ?? path)) {
    const message = `${inert(file)} is outside the project. Give a file within it.`;
    throw new CupelError("PATH_TRAVERSAL", message);
  }
  // A server with a chain of its own checks that one; else the file's chain decides.
  const hasChain =
    rpc || audit.options.rpc || audit.options.fork || (await audit.chains()).anvilPid;
  const node = hasChain ? await audit.node(rpc, task) : undefined;
  const url = node?.isEmbedded ? node.label : rpc || audit.options.rpc;
  const verdicts = await runFile(
    file,
    { folder: root, rpc: url, isEmbedded: node?.isEmbedded },
    task,
  );
  const worst =
    verdicts.find((one) => !one.verified) ??
    verdicts.find((one) => one.partial) ??
    (verdicts[0] as Verdict);
  return verdicts.length > 1 ? { ...worst, verdicts } : worst;
}
