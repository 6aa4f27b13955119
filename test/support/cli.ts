// The one way to launch the built `cupel`.
import { fileURLToPath } from "node:url";
import { type ProcessOptions, startProcess } from "./process.js";
import { scratch } from "./scratch.js";

const BIN = fileURLToPath(new URL("../../bin/cupel.js", import.meta.url));

export type CliOptions = ProcessOptions & {
  /** A command that runs cupel's, to limit what it may do. */
  launcher?: string[];
  /** All of its standard input. */
  input?: string;
};

/** The command line, for a library that starts the process itself. */
export function cliCommand(args: string[], launcher: string[] = []) {
  return [...launcher, process.execPath, BIN, ...args];
}

/** Starts cupel in `cwd`, or else in an empty folder. Working files go to the project's `.cupel/`. */
export function startCli(args: string[], options: CliOptions = {}) {
  const { launcher, input, cwd = scratch(), env, detached } = options;
  const settings = { cwd, env: { CUPEL_HOME: "", ...env }, detached };
  const cli = startProcess(cliCommand(args, launcher), settings);
  if (input !== undefined) cli.child.stdin.end(input);
  return cli;
}

/** Runs cupel to its end, and gives `code`, `stdout` and `stderr`. */
export function runCli(args: string[], options?: CliOptions) {
  return startCli(args, options).ended;
}
