import type { Abi } from "viem";
import { listFunctions, toSignature } from "../abi/functions.js";
import type { Assessment } from "./hazard.js";
import type { LiveProxy } from "./upgrade-simulation.js";

const UUID = "proxiableUUID()";
const UPGRADE_AND_CALL = "upgradeToAndCall(address,bytes)";
const UPGRADES = [UPGRADE_AND_CALL, "upgradeTo(address)", "updateCodeAddress(address)"];

/** A UUPS proxy is upgraded by its implementation, so the next one must be able to do so too. */
export function checkUpgradePath(
  before: Abi,
  after: Abi,
  proxy: LiveProxy | undefined,
  { findings, conditions }: Assessment,
): void {
  const previous = listFunctions(before).map(toSignature);
  const current = listFunctions(after).map(toSignature);
  if (!previous.includes(UUID) && !previous.includes(UPGRADE_AND_CALL)) return;
  const upgrades = UPGRADES.filter((signature) => previous.includes(signature));
  const lost = [
    ...(previous.includes(UUID) && !current.includes(UUID) ? [UUID] : []),
    ...(UPGRADES.some((signature) => current.includes(signature)) ? [] : upgrades),
  ];
  const [variable] = lost;
  if (!variable) return;
  const effect =
    variable === UUID
      ? "the upgrade reverts or, if it is forced, may be the last"
      : "this upgrade is the last: the proxy can never be upgraded again";
  const message = `The old version upgrades itself (UUPS), and the new one lacks ${lost.join(" and ")}. So ${effect}.`;
  if (proxy && (proxy.hasAdmin || proxy.slot === undefined)) {
    conditions.push(`The proxy must be upgraded by its admin or its beacon. ${message}`);
  } else {
    findings.push({ kind: "not-upgradeable", variable, message });
  }
}
