import { fork } from "node:child_process";
import { resolve } from "node:path";
import { CupelError, type Failure, fromFailure } from "../../primitives/errors.js";
import { inert } from "../../primitives/sanitize.js";
import { shipped } from "../../primitives/shipped.js";
import type { Task } from "../../primitives/task.js";
import { readBytes } from "../../store/text-file.js";
import type { Venue } from "../../verify/assay/validate.js";
import type { Verdict } from "../../verify/verdict.js";

export type FileOrder = { file: string; venue: Venue; parentPid: number };
export type FileOutcome = { verdicts: Verdict[]; failure: Failure | undefined };
export type FileMessage = { progress: string } | FileOutcome;

/** The verdict of each `validateEVM` call in a file. What the file prints goes to stderr. */
export async function runFile(path: string, venue: Venue, task: Task): Promise<Verdict[]> {
  const file = resolve(venue.folder, path);
  const shown = inert(path);
  // PowerShell's > writes UTF-16, in which the first, ASCII, character has a zero half.
  if ((await readBytes(file)).subarray(0, 4).includes(0)) {
    const message = `${shown} is in UTF-16, which Node cannot run. Save it as UTF-8.`;
    throw new CupelError("READ_ERROR", message);
  }
  const child = fork(shipped("cli/verification-process.js"), {
    cwd: venue.folder,
    execArgv: [],
    stdio: ["ignore", 2, 2, "ipc"],
    killSignal: "SIGKILL",
    ...(task.signal && { signal: task.signal }),
  });
  const outcome = await new Promise<FileOutcome | undefined>((settle, reject) => {
    let last: FileOutcome | undefined;
    child.on("message", (message: FileMessage) => {
      if ("progress" in message) task.progress?.(message.progress);
      else last = message;
    });
    child.on("error", reject);
    child.on("close", () => settle(last));
    child.send({ file, venue, parentPid: process.pid } satisfies FileOrder);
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
