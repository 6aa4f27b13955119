import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { CupelError, type Failure, fromFailure } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { shipped } from "../../primitives/shipped.js";
import type { Task } from "../../primitives/task.js";
import { readBytes } from "../../store/text-file.js";
import { startChild } from "../../threads/child-process.js";
import type { FileOptions } from "../../verify/assay/validate.js";
import type { Verdict } from "../../verify/verdict.js";

export type FileRequest = { file: string; fileOptions: FileOptions };
export type FileOutcome = { verdicts: Verdict[]; failure: Failure | undefined };
export type FileMessage = { progress: string } | FileOutcome;

/** The verdict of each `validateEVM` call in a file. What the file prints goes to stderr. */
export async function runFile(
  path: string,
  fileOptions: FileOptions,
  task: Task,
): Promise<Verdict[]> {
  const file = resolve(fileOptions.folder, path);
  const shown = sanitize(path);
  // A file that is missing, or is a pipe, is refused before a process starts.
  await readBytes(file);
  const entry = fileURLToPath(shipped("cli/verification-process.js"));
  const { process: child } = startChild(process.execPath, [entry], {
    cwd: fileOptions.folder,
    stdio: ["ignore", 2, 2, "ipc"],
    signal: task.signal,
  });
  const outcome = await new Promise<FileOutcome | undefined>((settle, reject) => {
    let last: FileOutcome | undefined;
    child.on("message", (message: FileMessage) => {
      if ("progress" in message) task.progress?.(message.progress);
      else last = message;
    });
    child.on("error", reject);
    child.on("close", () => settle(last));
    child.send({ file, fileOptions } satisfies FileRequest);
  });

  if (!outcome) {
    const message = `${shown} ended its process before its checks were reported. Remove its process.exit().`;
    throw new CupelError("READ_ERROR", message);
  }
  const { verdicts, failure } = outcome;
  if (failure) throw fromFailure({ ...failure, message: `${shown}: ${failure.message}` });
  if (verdicts.length > 0) return verdicts;
  const message = `${shown} never calls validateEVM, so nothing was verified. cupel scaffold writes a file that does.`;
  throw new CupelError("INVALID_ARGUMENT", message);
}
