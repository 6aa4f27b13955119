import type { Command } from "commander";
import { EXIT } from "../exit-codes.js";
import { parseNode } from "../flags.js";
import { printResult } from "../output.js";

const EXAMPLES = `
Examples:
  cupel doctor                                         this machine, and the project here
  cupel doctor --project ./protocol --rpc "$RPC_URL"   another project, and a node too`;

type DoctorFlags = { project: string; rpc?: string; json?: boolean };

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("say what is installed, found and misconfigured, and how to fix it")
    .option("--project <dir>", "the project's folder, or one Solidity file", ".")
    .option("--rpc <url>", "a node to check; without one, the network is not used", parseNode)
    .option("--json", "print one JSON document")
    .addHelpText("after", EXAMPLES)
    .action(doctor);
}

async function doctor({ project, rpc, json }: DoctorFlags): Promise<void> {
  const { Session } = await import("../../session/session.js");
  const { diagnose } = await import("../doctor/diagnose.js");
  const { renderDiagnosis } = await import("../../report/doctor.js");
  const session = new Session({ project, rpc });
  const diagnosis = await diagnose(session).finally(() => session.close());
  printResult({ json }, diagnosis, renderDiagnosis(diagnosis));
  process.exitCode = diagnosis.healthy ? EXIT.allHolds : EXIT.finding;
}
