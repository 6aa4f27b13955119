import { toFailure } from "../../primitives/errors.js";
import { inert } from "../../primitives/sanitize.js";
import { VERSION } from "../../primitives/version.js";
import type { Check, Diagnosis } from "../../report/doctor.js";
import type { Audit } from "../../session/session.js";
import { checkAnvil, checkCompilers, checkEngine, checkFolders, checkRuntime } from "./machine.js";
import type { Observation } from "./observation.js";
import { checkNode, checkProject, checkVariables } from "./setup.js";

type Probe = () => Observation[] | Promise<Observation[]>;

/** Looks, and changes nothing. The only host that it asks is the audit's node, if one is named. */
export async function diagnose(audit: Audit): Promise<Diagnosis> {
  const probes: Record<string, Probe> = {
    runtime: checkRuntime,
    engine: checkEngine,
    anvil: checkAnvil,
    solc: () => checkCompilers(audit),
    folders: checkFolders,
    project: () => checkProject(audit),
    variables: checkVariables,
    node: () => checkNode(audit),
  };
  const checks: Check[] = [];
  for (const [subject, probe] of Object.entries(probes)) {
    for (const { status, message } of await observe(probe)) {
      checks.push({ subject, status, message: inert(message, 1500) });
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
