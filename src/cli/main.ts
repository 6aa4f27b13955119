import { Command, CommanderError } from "commander";
import { type Failure, toFailure } from "../primitives/errors.js";
import { VERSION } from "../primitives/version.js";
import { addAbiCommands } from "./commands/abi.js";
import { addDebugCommands } from "./commands/debug.js";
import { addDeployCommand } from "./commands/deploy.js";
import { addDoctorCommand } from "./commands/doctor.js";
import { addFuzzCommand } from "./commands/fuzz.js";
import { addServeCommand } from "./commands/serve.js";
import { addTestCommand } from "./commands/test.js";
import { addVerifyCommands } from "./commands/verify.js";
import { addWorkerCommand } from "./commands/worker.js";
import { EXIT } from "./exit-codes.js";
import { log, printFailure } from "./output.js";

const EXAMPLES = `
Examples:
  cupel serve --project ./protocol    give an MCP client the tools to audit a project
  cupel fuzz Vault.sol                search for calls that break its properties
  cupel help serve                    the options of one command

Exit codes: 0 all holds, 1 a finding, 2 the job could not be done, 78 bad server configuration.`;

/** From the arguments as they were typed, since the failure may be that they do not parse. */
function answerAsJson(failure: Failure): void {
  const [name = "", ...args] = process.argv.slice(2);
  const { options = [] } = program.commands.find((command) => command.name() === name) ?? {};
  const isAsked = args.some(
    (arg, i) =>
      ["--json", "--format=json"].includes(arg) || (arg === "--format" && args[i + 1] === "json"),
  );
  if (isAsked && options.some(({ long }) => long === "--json")) printFailure(name, failure);
}

function report(error: unknown): void {
  const failure = toFailure(error);
  log(failure.message);
  answerAsJson(failure);
}

/** The value of a mistyped `--flag=URL` may hold a key or a password. */
function withoutValue(complaint: string): string {
  return complaint.replace(/(unknown option '[^=']*)=.*'/, "$1'");
}

// A reader that has seen enough (`| head`) is no failure, and must not change the verdict.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  log(`Could not write the output: ${error.message}`);
  process.exit(EXIT.notDone);
});
process.stderr.on("error", () => {});

// Node's own exit code for a crash is 1, which would read as a finding.
process.on("uncaughtException", (error) => {
  report(error);
  process.exit(EXIT.notDone);
});

const program = new Command("cupel")
  .description("Read, simulate, debug, fuzz and verify EVM contracts.")
  .version(VERSION)
  .addHelpText("after", EXAMPLES)
  .showHelpAfterError("Add --help for the usage.")
  .configureOutput({ outputError: (text, write) => write(withoutValue(text)) })
  .exitOverride();

// Each command declares its flags here and imports its work only when it runs.
addServeCommand(program);
addDeployCommand(program);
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
  const isUsage = error instanceof CommanderError;
  const isHelp = isUsage && error.exitCode === 0;
  process.exitCode = isHelp ? EXIT.allHolds : EXIT.notDone;
  // Commander has written its own complaint to stderr.
  if (!isUsage) report(error);
  else if (!isHelp)
    answerAsJson({ code: "INVALID_ARGUMENT", message: withoutValue(error.message) });
}
