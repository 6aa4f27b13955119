import { parseAddress } from "../../abi/values.js";
import { parseBlock } from "../../chain/blocks.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { verificationPage } from "../../report/html/storage.js";
import type { VerifyInput } from "../../schemas/verify/verify-deployment.js";
import { pathInProject } from "../../session/in-project.js";
import type { Session } from "../../session/session.js";
import { NO_LAYOUT } from "../../storage-layout/proxy-slots.js";
import { withAge } from "../../verify/age.js";
import type { FileOptions } from "../../verify/assay/validate.js";
import { checkContract } from "../../verify/check-contract.js";
import { compiled } from "../../verify/compiled.js";
import { decideOutcome, type Verdict, withoutCells } from "../../verify/verdict.js";
import { verify } from "../../verify/verify.js";
import { savePage } from "../save-page.js";
import { toVerifyOptions } from "./dump-storage.js";
import { runFile } from "./run-file.js";

/** With several checks, the worst verdict and then each one. */
type Verdicts = Verdict & { verdicts?: Verdict[] };

export async function runVerification(
  session: Session,
  input: VerifyInput,
  task: Task,
): Promise<Verdicts & { htmlPath?: string }> {
  const { verdicts, ...worst } = await computeVerdict(session, input, task);
  const result = {
    ...withoutCells(worst),
    ...(verdicts && { verdicts: verdicts.map(withoutCells) }),
  };
  if (!input.html) return result;
  const file = input.file && sanitize(input.file);
  const page = verificationPage((verdicts ?? [worst]).map((verdict) => ({ verdict, file })));
  return { ...result, htmlPath: await savePage(session, page) };
}

async function computeVerdict(session: Session, input: VerifyInput, task: Task): Promise<Verdicts> {
  const { file, rpc, blockNumber, html: withCells, ...claimed } = input;
  const block = parseBlock(blockNumber, "blockNumber");
  if (file !== undefined && Object.keys(claimed).length === 0)
    return verifyFile(session, file, { rpc, block: blockNumber, withCells }, task);
  if (file !== undefined || input.address === undefined || input.contract === undefined) {
    throw new CupelError("INVALID_ARGUMENT", "Give address, contract and storage; or file alone.");
  }
  const address = parseAddress(input.address, "address");
  const setting = await toVerifyOptions(session, rpc, task);
  const build = await compiled(session, input.contract, task);
  const verdict = await verify(
    { ...setting, withCells },
    {
      address,
      block,
      checkCode: (context) => checkContract(session, build, input, context),
      storage: {
        layout: build.contract.storageLayout ?? NO_LAYOUT,
        assertions: Object.entries(input.storage ?? {}).map(([path, value]) => ({ path, value })),
        partial: input.partial ?? false,
      },
    },
  );
  const notes = [...build.notes, ...verdict.notes];
  return {
    ...(await withAge(verdict, block, setting.node, task)),
    ...(verdict.status === "no-code" && { codeMatch: "none" as const }),
    contract: sanitize(build.contract.id),
    notes,
  };
}

/** The verdict on a file is its worst one. */
async function verifyFile(
  session: Session,
  file: string,
  { rpc, block, withCells }: Pick<FileOptions, "rpc" | "block" | "withCells">,
  task: Task,
): Promise<Verdicts> {
  if (!session.options.allowScripts) {
    const message =
      "A verification file is a program, and this server runs none. Start it with --allow-scripts, or give address, contract and storage.";
    throw new CupelError("SCRIPTS_REFUSED", message);
  }
  const { root } = await session.project();
  pathInProject(root, file);
  // A server with a chain of its own checks that one; else the file's chain decides.
  const hasChain =
    rpc || session.options.rpc || session.options.fork || (await session.chains()).anvilPid;
  const node = hasChain ? await session.node(rpc, task) : undefined;
  const url = node?.isEmbedded ? node.label : rpc || session.options.rpc;
  const verdicts = await runFile(
    file,
    { folder: root, rpc: url, block, isEmbedded: node?.isEmbedded, withCells },
    task,
  );
  const worst =
    verdicts.find((verdict) => decideOutcome(verdict) === "finding") ??
    verdicts.find((verdict) => decideOutcome(verdict) === "notDone") ??
    verdicts.find(({ verified }) => !verified) ??
    (verdicts[0] as Verdict);
  return verdicts.length > 1 ? { ...worst, verdicts } : worst;
}
