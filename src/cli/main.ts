import { Command, CommanderError } from "commander";
import { toFailure } from "../errors.js";
import { visible } from "../untrusted.js";
import { VERSION } from "../version.js";
import { addAbiCommands } from "./abi.js";
import { addDebugCommands } from "./debug.js";
import { addDoctorCommand } from "./doctor.js";
import { EXIT } from "./exit-codes.js";
import { addFuzzCommand } from "./fuzz.js";
import { addServeCommand } from "./serve.js";
import { addTestCommand } from "./test.js";
import { addVerifyCommands } from "./verify.js";
import { addWorkerCommand } from "./worker.js";

const EXAMPLES = `
Examples:
  cupel serve --project ./protocol    give an MCP client the tools to audit a project
  cupel fuzz Vault.sol                search for calls that break its properties
  cupel help serve                    the options of one command

Exit codes: 0 all holds, 1 a finding, 2 the job could not be done,
3 a verification is only partial, 78 bad server configuration.`;

function report(error: unknown): void {
  process.stderr.write(`cupel: ${visible(toFailure(error).message)}\n`);
}

// A reader that has seen enough (`| head`) is no failure, and must not change the verdict.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  process.stderr.write(`cupel: Could not write the output: ${error.message}\n`);
  process.exit(EXIT.notDone);
});
process.stderr.on("error", () => {});

// Node's own exit code for a crash is 1, which would read as a finding.
process.on("uncaughtException", (error) => {
  report(error);
  process.exit(EXIT.notDone);
});

const program = new Command("cupel")
  .description("Read, simulate, debug and fuzz EVM contracts.")
  .version(VERSION)
  .addHelpText("after", EXAMPLES)
  .showHelpAfterError("Add --help for the usage.")
  // The value of a mistyped `--flag=URL` may hold a key or a password.
  .configureOutput({
    outputError: (text, write) => write(text.replace(/(unknown option '[^=']*)=.*'/, "$1'")),
  })
  .exitOverride();

// Each command declares its flags here and imports its work only when it runs.
addServeCommand(program);
addDebugCommands(program);
addFuzzCommand(program);
addWorkerCommand(program);
addTestCommand(program);
addAbiCommands(program);
addVerifyCommands(program);
addDoctorCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.allHolds : EXIT.notDone;
  } else {
    report(error);
    process.exitCode = EXIT.notDone;
  }
}
