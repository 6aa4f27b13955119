// The process in which one verification file runs: it may print, exit or hang as it likes.
import { createRequire } from "node:module";
import { createJiti } from "jiti";
import type { FileOutcome, FileRequest } from "../actions/verify/run-file.js";
import { setRunner } from "../actions/verify/validate-evm.js";
import * as cupel from "../index.js";
import * as assay from "../library/verify.js";
import { type Failure, getErrorMessage, toFailure } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Verdict } from "../verify/verdict.js";

function modulesFor(file: string): Record<string, unknown> {
  const modules = { cupel, "cupel/verify": assay, "@cmichel/assay": assay };
  try {
    createRequire(file).resolve("viem");
  } catch {
    // assay's files use viem, which a project with no node_modules gets from us.
    for (const name of ["viem", "viem/utils", "viem/chains"]) {
      const get = (): unknown => createRequire(import.meta.url)(name);
      Object.defineProperty(modules, name, { get, enumerable: true });
    }
  }
  return modules;
}

async function run({ file, fileOptions }: FileRequest): Promise<FileOutcome> {
  const calls: Promise<Verdict>[] = [];
  const errors: unknown[] = [];
  const task = { progress: (progress: string) => void process.send?.({ progress }) };
  setRunner({ fileOptions, task, follow: (call) => void calls.push(call) });
  process.on("uncaughtException", (error) => errors.push(error));
  const idle = new Promise((resolve) => process.once("beforeExit", resolve));

  const jiti = createJiti(file, { virtualModules: modulesFor(file), fsCache: false });
  let hasEnded = false;
  void jiti
    .import(file)
    .catch((error) => errors.push(error))
    .finally(() => {
      hasEnded = true;
    });
  // A file need not await its calls, so it has run when nothing is left to do.
  await idle;
  if (!hasEnded) errors.push(new Error("it waits for something that never comes"));

  const verdicts: Verdict[] = [];
  for (const call of calls) {
    const never = new Promise<never>((_, reject) =>
      setImmediate(reject, new Error("its assertions never end")),
    );
    await Promise.race([call, never]).then(
      (verdict) => verdicts.push(verdict),
      (error) => errors.push(error),
    );
  }
  // A file that catches its own errors says in this way that it did not get to its end.
  const status = process.exitCode ? [new Error(`it set the exit code ${process.exitCode}`)] : [];
  const holds = verdicts.every((one) => one.verified || one.status === "partial");
  // A verdict that does not hold is thrown, which is no further failure.
  const faults = holds ? [...errors, ...status] : errors.filter((error) => !isVerdict(error));
  return { verdicts, failure: faults.length > 0 ? describeFailure(faults[0]) : undefined };
}

function isVerdict(error: unknown): boolean {
  return error instanceof cupel.CupelError && error.code === "NOT_VERIFIED";
}

function describeFailure(error: unknown): Failure {
  if (error instanceof cupel.CupelError) return toFailure(error);
  const words = sanitize(getErrorMessage(error).replace(/Require stack:.*/s, ""), 600);
  return { code: "READ_ERROR", message: `The file stopped with an error: ${words}` };
}

process.on("disconnect", () => process.exit());
process.once("message", async (request: FileRequest) => {
  process.channel?.unref();
  process.send?.(await run(request), () => process.exit());
});
