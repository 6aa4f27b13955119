import { resolve } from "node:path";
import { toFailure } from "../../primitives/errors.js";
import { sanitize, sanitizeLines } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { type FileResult, verificationJob } from "../../report/ci/verification.js";
import { renderPage } from "../../report/html/document.js";
import { type PageCheck, verificationPage } from "../../report/html/storage.js";
import { withPageLine } from "../../report/sections.js";
import { renderStorage } from "../../report/storage.js";
import { renderVerdict } from "../../report/verdict.js";
import { Session } from "../../session/session.js";
import { writeAtomically } from "../../store/atomic.js";
import { checkUpgrade } from "../../tools/verify/check-upgrade.js";
import { scaffoldVerification } from "../../tools/verify/scaffold-verification.js";
import { decideOutcome, withoutCells } from "../../verify/verdict.js";
import { openCiFiles } from "../ci-files.js";
import { EXIT, exitCodeAfterWriting } from "../exit-codes.js";
import { log, print, printResult } from "../output.js";
import { checkPageFile, tryWriting } from "../output-files.js";
import { withProgress } from "../progress-line.js";

type VerifyFlags = {
  rpc?: string;
  project: string;
  contract?: string;
  block?: string;
  output?: string;
  allowRenames?: boolean;
  json?: boolean;
  html?: string;
  junit?: string;
  sarif?: string;
};

/** An empty embedded chain would have nothing to look at. */
const LOCAL_NODE = "http://127.0.0.1:8545";

async function withSession<T>(
  { project, html }: VerifyFlags,
  work: (session: Session, task: Task) => Promise<T>,
): Promise<T> {
  const session = new Session({ project: resolve(project), pageFile: await checkPageFile(html) });
  return withProgress((task) => work(session, task)).finally(() => session.close());
}

export async function printStorage(address: string, flags: VerifyFlags): Promise<number> {
  const { runDump } = await import("../../actions/verify/dump-storage.js");
  const { contract, block: blockNumber, rpc = LOCAL_NODE } = flags;
  const input = { address, contract, blockNumber, rpc, html: flags.html !== undefined };
  const listing = await withSession(flags, (session, task) => runDump(session, input, task));
  printResult(flags, listing, withPageLine(renderStorage(listing), listing));
  return listing.complete ? EXIT.allHolds : EXIT.notDone;
}

export async function writeScaffold(address: string, flags: VerifyFlags): Promise<number> {
  const { runScaffold } = await import("../../actions/verify/scaffold.js");
  const { contract, block: blockNumber, output, rpc = LOCAL_NODE } = flags;
  const input = { address, contract, blockNumber, output, rpc };
  const result = await withSession(flags, (session, task) => runScaffold(session, input, task));
  printResult(flags, result, scaffoldVerification.render(result));
  return EXIT.allHolds;
}

export async function compareVersions(
  old: string,
  next: string,
  flags: VerifyFlags,
): Promise<number> {
  const { runUpgradeCheck } = await import("../../upgrade/check-upgrade.js");
  const input = { old, new: next, allowRenames: flags.allowRenames, rpc: flags.rpc ?? LOCAL_NODE };
  const result = await withSession(flags, (session, task) => runUpgradeCheck(session, input, task));
  printResult(flags, result, checkUpgrade.render(result));
  return result.safe ? EXIT.allHolds : EXIT.finding;
}

export async function verifyFiles(paths: string[], flags: VerifyFlags): Promise<number> {
  const { runFile } = await import("../../actions/verify/run-file.js");
  const writeCiFiles = await openCiFiles("verify", flags);
  const pageFile = await checkPageFile(flags.html);
  const checks: PageCheck[] = [];
  const { rpc, block } = flags;
  const fileOptions = { folder: process.cwd(), rpc, block, withCells: pageFile !== undefined };
  const files: FileResult[] = [];
  for (const file of paths) {
    try {
      const found = await withProgress((task) => runFile(file, fileOptions, task));
      checks.push(...found.map((verdict) => ({ verdict, file: sanitize(file) })));
      const verdicts = found.map(withoutCells);
      files.push({ file, verified: verdicts.every(({ verified }) => verified), verdicts });
      const reports = verdicts.map((verdict) => `${sanitize(file)}\n${renderVerdict(verdict)}`);
      if (!flags.json) print(`${files.length > 1 ? "\n" : ""}${reports.join("\n\n")}`);
    } catch (error) {
      const failure = toFailure(error);
      files.push({ file, verified: false, verdicts: [], error: failure });
      checks.push({ error: sanitizeLines(failure.message), file: sanitize(file) });
      log(failure.message);
    }
  }
  const verified = files.every((file) => file.verified);
  const hasCiFiles = await writeCiFiles(verificationJob(files, fileOptions.folder));
  const hasPage = pageFile === undefined || (await writePage(checks, pageFile));
  const htmlPath = hasPage ? pageFile : undefined;
  if (flags.json || htmlPath)
    printResult(flags, { verified, files, htmlPath }, withPageLine("", { htmlPath }).slice(1));
  return exitCodeAfterWriting(getExitCode(files), hasCiFiles && hasPage);
}

function writePage(checks: PageCheck[], path: string): Promise<boolean> {
  return tryWriting(async () => writeAtomically(path, await renderPage(verificationPage(checks))));
}

/** A partial check has done all that its file asks. `verified` says that this is not everything. */
function getExitCode(files: FileResult[]): number {
  const outcomes = files.flatMap(({ verdicts }) => verdicts).map(decideOutcome);
  if (outcomes.includes("finding")) return EXIT.finding;
  const isUndone = outcomes.includes("notDone") || files.some(({ error }) => error);
  return isUndone ? EXIT.notDone : EXIT.allHolds;
}
