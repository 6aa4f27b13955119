import { checksumAddress } from "../primitives/bytes.js";
import type { InitializerCall } from "./call-initializer.js";
import type { Assessment } from "./hazard.js";
import type { Initializer } from "./initializers.js";
import type { LiveProxy } from "./upgrade-simulation.js";

const ADVICE = "Lock it in its constructor, as OpenZeppelin's _disableInitializers() does.";

/** `place` names the implementation. */
export function judgeOnImplementation(
  { name, isMarked }: Initializer,
  { state, isUninitialized }: InitializerCall,
  place: string,
  { findings, conditions, notes }: Assessment,
): void {
  const fault = (message: string): void => {
    findings.push({ kind: "initializable", variable: name, message });
  };
  if (state === "once" || state === "always") {
    const advice = state === "once" ? ADVICE : "Nothing locks it, even after a first call.";
    fault(`Anyone can still initialise ${place}, with ${name}. ${advice}`);
  } else if (state === "locked") {
    notes.push(`${name} is locked on ${place}.`);
  } else if (state === "entered" || (isMarked && isUninitialized)) {
    const sign = isUninitialized ? "_initialized is 0" : "only after its lock let the call in";
    fault(
      `${name} is not locked on ${place}: it reverts for made-up arguments, but ${sign}. ${ADVICE}`,
    );
  } else if (state === "guarded") {
    notes.push(`${name} refuses a stranger on ${place}.`);
  } else {
    conditions.push(doubtAbout(name, place));
  }
}

/** One that works once is harmless if the upgrade calls it, which a beacon's upgrade cannot. */
export function judgeOnProxy(
  { name, fixedLock }: Initializer,
  state: InitializerCall["state"],
  proxy: LiveProxy,
  { findings, conditions, notes }: Assessment,
): void {
  const place = `the proxy, ${checksumAddress(proxy.address)}`;
  if ((state === "once" || state === "entered") && proxy.slot !== undefined) {
    const later = fixedLock ? "" : ", and no arguments may let a later call in";
    const risk =
      state === "once"
        ? `anyone can call it on ${place}`
        : `anyone may be able to call it on ${place}: a stranger's call gets past its lock, and reverts only later`;
    conditions.push(
      `The upgrade must call ${name} in its own transaction (upgradeToAndCall)${later}. Otherwise ${risk}.`,
    );
  } else if (state === "once" || state === "always") {
    const why =
      state === "always" ? "again and again" : "and a beacon's upgrade does not call it first";
    const message = `After the upgrade anyone can call ${name} on ${place}, ${why}. Restrict who may call it.`;
    findings.push({ kind: "initializable", variable: name, message });
  } else if (state === "locked" || state === "guarded") {
    notes.push(
      `After the upgrade ${name} ${state === "locked" ? "is locked" : "refuses a stranger"} on ${place}.`,
    );
  } else {
    conditions.push(doubtAbout(name, `${place}, after the upgrade`));
  }
}

function doubtAbout(name: string, place: string): string {
  return `${name} must refuse a stranger on ${place}. It reverts for made-up arguments, which does not show that it always does. Read its checks.`;
}
