import { toFailure } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { VERSION } from "../../primitives/version.js";
import type { Diagnosis, DoctorCheck } from "../../report/doctor.js";
import type { Session } from "../../session/session.js";
import { checkAnvil, checkCompilers, checkEngine, checkFolders, checkRuntime } from "./machine.js";
import type { Observation } from "./observation.js";
import { checkNode, checkProject, checkVariables } from "./setup.js";

type Probe = () => Observation[] | Promise<Observation[]>;

/** Looks, and changes nothing. The only host that it asks is the session's node, if one is named. */
export async function diagnose(session: Session): Promise<Diagnosis> {
  const probes: Record<string, Probe> = {
    runtime: checkRuntime,
    engine: checkEngine,
    anvil: checkAnvil,
    solc: () => checkCompilers(session),
    folders: checkFolders,
    project: () => checkProject(session),
    variables: checkVariables,
    node: () => checkNode(session),
  };
  const checks: DoctorCheck[] = [];
  for (const [subject, probe] of Object.entries(probes)) {
    for (const { status, message } of await observe(probe)) {
      checks.push({ subject, status, message: sanitize(message, 1500) });
    }
  }
  return { version: VERSION, healthy: checks.every(({ status }) => status !== "problem"), checks };
}

async function observe(probe: Probe): Promise<Observation[]> {
  try {
    return await probe();
  } catch (error) {
    return [{ status: "problem", message: toFailure(error).message }];
  }
}
