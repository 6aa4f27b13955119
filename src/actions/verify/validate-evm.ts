import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import type { ValidateEVMOptions } from "../../verify/assay/spec.js";
import type { ArtifactLayout } from "../../verify/assay/typed-layout.js";
import type { FileOptions } from "../../verify/assay/validate.js";
import type { Verdict } from "../../verify/verdict.js";

/** Whoever runs a verification file hears of every call, whatever the file does with its result. */
export type FileRunner = {
  fileOptions: FileOptions;
  task: Task;
  follow(verdict: Promise<Verdict>): void;
};

let runner: FileRunner | undefined;

export function setRunner(next: FileRunner): void {
  runner = next;
}

/**
 * Checks a deployment's code and its whole storage. It prints its report to stderr and gives the
 * verdict. Unless that is `verified` or `partial` it is thrown, as a `CupelError` with `context.verdict`.
 *
 * @example
 * await validateEVM({
 *   deployment: { chain: "ethereum", address, blockNumber },
 *   creation: { runtimeCode: { layout: defineDeployedBytecodeLayout(artifact.deployedBytecode) } },
 *   storage: {
 *     layout: defineStorageLayout(artifact.storageLayout),
 *     assertions: (s) => s.add("owner", owner),
 *   },
 * });
 */
export async function validateEVM<const Layout extends ArtifactLayout>(
  options: ValidateEVMOptions<Layout>,
): Promise<Verdict> {
  const { fileOptions, task } = runner ?? { fileOptions: { folder: process.cwd() }, task: {} };
  const pending = import("../../verify/assay/validate.js").then(({ validateClaim }) =>
    validateClaim(options, fileOptions, task),
  );
  runner?.follow(pending);
  const verdict = await pending;
  const { renderVerdict } = await import("../../report/verdict.js");
  if (!verdict.verified && verdict.status !== "partial") {
    throw new CupelError("NOT_VERIFIED", renderVerdict(verdict), { verdict });
  }
  if (!runner) process.stderr.write(`${renderVerdict(verdict)}\n`);
  return verdict;
}
