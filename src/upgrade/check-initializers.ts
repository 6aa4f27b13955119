import { checksumAddress } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import type { FunctionOutline } from "../project/syntax/outline/outline.js";
import { unlessUncompilable } from "../session/recognise-code.js";
import type { Session } from "../session/session.js";
import { callInitializer, type InitializerCall } from "./call-initializer.js";
import type { Assessment } from "./hazard.js";
import { addedVariables, conditionsOnValues } from "./initial-values.js";
import {
  type Initializer,
  listInitializers,
  listLockingFunctions,
  writesState,
} from "./initializers.js";
import { judgeOnImplementation, judgeOnProxy } from "./judge-initializers.js";
import { type LiveProxy, type SimulatedVersion, UpgradeSimulation } from "./upgrade-simulation.js";
import type { Version } from "./versions.js";

/**
 * Tries each version's initializers as a stranger, and the new one's on the upgraded proxy too.
 * Every doubt about the new one's is a condition, so that the headline shows it.
 */
export async function checkInitializers(
  session: Session,
  [before, after]: [Version, Version],
  assessment: Assessment,
  task: Task,
): Promise<void> {
  const current = await checkNewSource(session, [before, after], assessment, task);
  const previous =
    before.build?.contract.abi.some(writesState) && (before.deployed || current.length > 0)
      ? listInitializers(before.build.contract.abi, (await getOutline(session, before, task)) ?? [])
      : [];
  if (previous.length + current.length === 0) return;
  const node = (before.deployed ?? after.deployed)?.node;
  const simulation = await UpgradeSimulation.open(await session.engines(), node, task);

  for (const initializer of before.deployed ? previous : []) {
    const tried = await tryOut(simulation, before, initializer);
    // An open initializer of the version that is being left is no reason to stay on it.
    const aside: Assessment = { ...assessment, findings: [], conditions: assessment.unchecked };
    if (tried) judgeOnImplementation(initializer, tried, getPlace("old", before), aside);
    assessment.notes.push(...aside.findings.map(({ message }) => message));
  }
  const proxy = before.deployed?.proxy;
  for (const initializer of current) {
    const tried = await tryOut(simulation, after, initializer);
    if (!tried) {
      assessment.conditions.push(
        `${initializer.name} must refuse a stranger. It was not tried: the new version needs arguments, libraries or other contracts to be deployed. Deploy it, and give its address.`,
      );
      continue;
    }
    judgeOnImplementation(initializer, tried, getPlace("new", after), assessment);
    if (proxy) {
      const onProxy = await tryOut(simulation, after, initializer, proxy);
      judgeOnProxy(initializer, onProxy?.state ?? "unknown", proxy, assessment);
    } else {
      judgeWithoutProxy(initializer, previous, assessment);
    }
  }
}

/** Gives the new version's initializers, and adds the conditions that its source alone shows. */
async function checkNewSource(
  session: Session,
  [before, after]: [Version, Version],
  { conditions }: Assessment,
  task: Task,
): Promise<Initializer[]> {
  if (!after.build) {
    conditions.push(
      "The new version's initializers, if it has any, must refuse a stranger. An artifact's are not tried: give its name or address.",
    );
    return [];
  }
  const { abi } = after.build.contract;
  const added = addedVariables(before.layout, after.layout);
  const hasFallback = abi.some(({ type }) => type === "fallback" || type === "receive");
  if (added.length === 0 && !hasFallback && !abi.some(writesState)) return [];
  const functions = await getOutline(session, after, task);
  if (!functions) {
    conditions.push(
      "The new version must have no initializer but those named like one, and no new variable with an initial value. To have that checked, add its source to the project.",
    );
    return listInitializers(abi, []);
  }
  conditions.push(...conditionsOnValues(added, functions));
  for (const { name, selector } of listLockingFunctions(functions)) {
    if (!selector && (name === "fallback" || name === "receive"))
      conditions.push(`${name}() can initialise, and must refuse a stranger. It was not tried.`);
  }
  return listInitializers(abi, functions);
}

/** A proxy that the old version initialised stays so. Any other initializer may be open on it. */
function judgeWithoutProxy(
  { name, fixedLock }: Initializer,
  previous: Initializer[],
  { conditions, unchecked }: Assessment,
): void {
  const advice = "Give the proxy as the old version.";
  if (fixedLock === "initializer" && previous.some((old) => old.fixedLock === "initializer")) {
    unchecked.push(`Whether the proxy has been initialised, which locks ${name} on it. ${advice}`);
  } else {
    conditions.push(
      `${name} must refuse a stranger on the proxy once the upgrade's transaction ends, which a lock on the implementation does not tell. ${advice}`,
    );
  }
}

/** Gives nothing if the version cannot be deployed. */
async function tryOut(
  simulation: UpgradeSimulation,
  version: Version,
  initializer: Initializer,
  proxy?: LiveProxy,
): Promise<InitializerCall | undefined> {
  const subject = getSubject(version);
  if (!subject) return undefined;
  return simulation.run(subject, proxy, (setup) =>
    callInitializer(setup, initializer, version.layout, proxy?.address),
  );
}

async function getOutline(
  session: Session,
  { build, isExplored }: Version,
  task: Task,
): Promise<FunctionOutline[] | undefined> {
  if (!build || isExplored) return undefined;
  const outlined = await unlessUncompilable(async () =>
    (await session.project()).outline(build.contract.id, task),
  );
  return outlined?.outline.functions;
}

function getPlace(age: "old" | "new", { deployed }: Version): string {
  const at = deployed ? `, ${checksumAddress(deployed.address)}` : "";
  return `the ${age} implementation itself${at}`;
}

function getSubject({ deployed, build }: Version): SimulatedVersion | undefined {
  if (deployed) return { address: deployed.address };
  if (!build) return undefined;
  const { abi, creation } = build.contract;
  const takesArguments = abi.some((item) => item.type === "constructor" && item.inputs.length > 0);
  const isWhole = creation.object !== "0x" && Object.keys(creation.links).length === 0;
  return isWhole && !takesArguments ? { initCode: creation.object } : undefined;
}
