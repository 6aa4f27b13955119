import type { AbiFunction } from "viem";
import { checksumAddress } from "../../decode/hex.js";
import type { Build } from "../../solidity/types.js";
import type { Task } from "../../task.js";
import type { Assessment } from "../../verify/upgrade/hazard.js";
import {
  type Attempt,
  attempt,
  initializersOf,
  nameOf,
  writesState,
} from "../../verify/upgrade/initializers.js";
import { type LiveProxy, Rehearsal, type Subject } from "../../verify/upgrade/rehearsal.js";
import type { Audit } from "../audit.js";
import { unlessUncompilable } from "../recognise.js";
import type { Version } from "./versions.js";

type Initializer = { item: AbiFunction; isMarked: boolean };

const ADVICE = "Call _disableInitializers() in its constructor.";

/** Tries each version's initializers as a stranger, and the new one's on the upgraded proxy too. */
export async function checkInitializers(
  audit: Audit,
  [before, after]: [Version, Version],
  assessment: Assessment,
  task: Task,
): Promise<void> {
  const { findings, unchecked, notes } = assessment;
  const olds = before.deployed ? await initializersIn(audit, before.build, task) : [];
  const news = await initializersIn(audit, after.build, task);
  if (!after.build) unchecked.push("The new version's initializers: give its name or address.");
  if (olds.length + news.length === 0) return;
  const node = (before.deployed ?? after.deployed)?.node;
  const rehearsal = await Rehearsal.open(await audit.engines(), node, task);

  for (const [version, initializers] of [
    [before, olds],
    [after, news],
  ] as const) {
    const isNext = version === after;
    const proxy = isNext ? before.deployed?.proxy : undefined;
    const subject = subjectOf(version);
    const at = version.deployed ? `, ${checksumAddress(version.deployed.address)}` : "";
    const place = `the ${isNext ? "new" : "old"} implementation itself${at}`;
    for (const initializer of initializers) {
      const { item } = initializer;
      const tryOn = async (on?: LiveProxy): Promise<Attempt | undefined> =>
        subject &&
        rehearsal.play(subject, on, (scene) => attempt(scene, item, version.layout, on?.address));
      const [name, bare] = [nameOf(item), await tryOn()];
      if (!bare) {
        unchecked.push(
          `Whether anyone can call ${name}: the new version needs arguments, libraries or other contracts to be deployed. Deploy it, and give its address.`,
        );
        continue;
      }
      const fault = faultOf(initializer, bare, place);
      // An open initializer of the version that is being left is no reason to stay on it.
      if (fault && isNext) findings.push({ kind: "initializable", variable: name, message: fault });
      else if (fault) notes.push(fault);
      else if (bare.state === "locked") notes.push(`${name} is locked on ${place}.`);
      else
        unchecked.push(
          `Whether anyone can call ${name} on ${place}: it reverts for made-up arguments.`,
        );
      if (proxy) judgeOnProxy(name, await tryOn(proxy), proxy, assessment);
    }
  }
  if (news.length > 0 && !before.deployed?.proxy) {
    unchecked.push(
      "Who can call the new initializers on a proxy after the upgrade, which a lock on the implementation does not tell. Give the proxy as the old version.",
    );
  }
}

function faultOf(
  { item, isMarked }: Initializer,
  tried: Attempt,
  place: string,
): string | undefined {
  if (tried.state === "once" || tried.state === "always") {
    const advice = tried.state === "once" ? ADVICE : "Nothing locks it, even after a first call.";
    return `Anyone can still initialise ${place}, with ${nameOf(item)}. ${advice}`;
  }
  if (tried.state === "locked" || !isMarked || !tried.isUninitialized) return undefined;
  return `${nameOf(item)} is not locked on ${place}: it reverts for made-up arguments, but _initialized is 0. ${ADVICE}`;
}

/** One that works once is harmless if the upgrade calls it, which a beacon's upgrade cannot. */
function judgeOnProxy(
  name: string,
  tried: Attempt | undefined,
  proxy: LiveProxy,
  { findings, conditions, unchecked, notes }: Assessment,
): void {
  const place = `the proxy, ${checksumAddress(proxy.address)}`;
  const fact = `After the upgrade anyone can call ${name} on ${place}`;
  const state = tried?.state ?? "unknown";
  if (state === "once" && proxy.slot !== undefined) {
    conditions.push(
      `The upgrade must call ${name} in its own transaction (upgradeToAndCall). Otherwise anyone can call it on ${place}.`,
    );
  } else if (state === "once" || state === "always") {
    const why =
      state === "always" ? "again and again" : "and a beacon's upgrade does not call it first";
    const message = `${fact}, ${why}. Restrict who may call it.`;
    findings.push({ kind: "initializable", variable: name, message });
  } else if (state === "unknown") {
    unchecked.push(
      `Whether anyone can call ${name} on ${place}, after the upgrade: it reverts for made-up arguments, with no sign of a lock.`,
    );
  } else {
    notes.push(
      `After the upgrade ${name} ${state === "locked" ? "is locked" : "refuses a stranger"} on ${place}.`,
    );
  }
}

async function initializersIn(
  audit: Audit,
  build: Build | undefined,
  task: Task,
): Promise<Initializer[]> {
  if (!build?.contract.abi.some(writesState)) return [];
  const outlined = await unlessUncompilable(async () =>
    (await audit.project()).outline(build.contract.id, task),
  );
  const marked = (outlined?.outline.functions ?? [])
    .filter(({ modifiers }) => modifiers.some((modifier) => /^(re)?initiali[sz]er/.test(modifier)))
    .map(({ name }) => name);
  return initializersOf(build.contract.abi, marked).map((item) => {
    return { item, isMarked: marked.includes(item.name) };
  });
}

function subjectOf({ deployed, build }: Version): Subject | undefined {
  if (deployed) return { address: deployed.address };
  if (!build) return undefined;
  const { abi, creation } = build.contract;
  const takesArguments = abi.some((item) => item.type === "constructor" && item.inputs.length > 0);
  const isWhole = creation.object !== "0x" && Object.keys(creation.links).length === 0;
  return isWhole && !takesArguments ? { initCode: creation.object } : undefined;
}
