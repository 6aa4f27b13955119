// Any code can hold an implementation's address and do as it likes, so a proxy's must be known.

import { parseBytes } from "../abi/values.js";
import { checksumAddress, type Hex, keccak, wordToHex } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Build } from "../project/types.js";
import type { Session } from "../session/session.js";
import { ADMIN_SLOT, BEACON_SLOT } from "../storage-layout/proxy-slots.js";
import { checkBuild } from "./code/check-build.js";
import { type Dependency, describeDependency } from "./code/dependencies.js";
import {
  accountFor,
  accountForAddress,
  listPlaceholders,
  type Placeholder,
} from "./code/placeholders.js";
import { confirmRoute, type Hop, isPlainForwarder, type Layers } from "./code/proxy.js";
import { compiledAs, compiledFrom } from "./compiled.js";
import { Inconclusive } from "./inconclusive.js";
import type { ProvedAccount } from "./proof/proved-block.js";
import { noteCodeMatch } from "./verdict.js";
import type { VerifyContext } from "./verify.js";

/** Code on the way to the implementation, and what it should be, if that is known. */
type Intermediary = {
  role: "forwarder" | "proxy" | Dependency;
  account: ProvedAccount;
  build?: Build | undefined;
  hash?: Hex;
  placeholders: Placeholder[];
};

/** `named`, a contract or a hash of code, is the first proxy that does more than forward, if any. */
export async function sourcesOfProxies(
  session: Session,
  hops: Hop[],
  dependencies: Dependency[],
  named: string | undefined,
  { block, findings }: VerifyContext,
): Promise<Intermediary[]> {
  const sourced = async (
    role: Intermediary["role"],
    account: ProvedAccount,
    name?: string,
  ): Promise<Intermediary> => {
    if (name !== undefined && /^\s*0x/i.test(name)) {
      return { role, account, hash: parseBytes(name, "proxy", { size: 32 }), placeholders: [] };
    }
    const build = await (name
      ? compiledAs(session, name, account, block.task)
      : compiledFrom(session, account, block.task));
    return {
      role,
      account,
      build,
      placeholders: build ? listPlaceholders(build.contract.runtime) : [],
    };
  };
  const outermost = hops.find((hop) => !isPlainForwarder(hop)) ?? hops[0];
  if (named && !outermost) {
    const claim = { variable: "the proxy", expected: sanitize(named), actual: "there is none" };
    findings.mismatches.push({ kind: "code", ...claim });
  }
  const found: Intermediary[] = [];
  for (const hop of hops) {
    const name = hop === outermost ? named : undefined;
    if (name || !isPlainForwarder(hop)) found.push(await sourced("proxy", hop.proxy, name));
    else found.push({ role: "forwarder", account: hop.proxy, placeholders: [] });
  }
  for (const dependency of dependencies) {
    // Code that runs on the storage must be what the user named, not just any of the project's.
    if (dependency.role === "delegate") findings.omitted.push(`${describeDependency(dependency)}.`);
    else found.push(await sourced(dependency, await block.account(dependency.address)));
  }
  return found;
}

export async function checkProxies(
  proxies: Intermediary[],
  layers: Layers,
  context: VerifyContext,
): Promise<Inconclusive | undefined> {
  const { findings } = context;
  for (const { role, account, build, hash, placeholders } of proxies) {
    const [place, actual] = [checksumAddress(account.address), keccak(account.code)];
    if (role === "forwarder") {
      findings.checked.push(`The proxy at ${place}, which forwards every call.`);
    } else if (build) {
      await accountForSlots(placeholders, account.code, context);
      accountForAddress(placeholders, account);
      await checkBuild(build, placeholders, account, context);
    } else if (hash === actual) {
      findings.checked.push(`The proxy's code at ${place}, by its hash.`);
    } else if (hash) {
      const variable = "hash of the proxy's code";
      findings.mismatches.push({ kind: "code", variable, expected: hash, actual });
      noteCodeMatch(findings, "none");
    } else if (role !== "proxy") {
      findings.omitted.push(`${describeDependency(role)}: add its source to the project.`);
    } else {
      const message = `${place} looks like a proxy, but its own code matches no contract of the project, and could do anything. Add its source and name it as proxy, or give as proxy the hash of code that you trust; this code's is ${actual}.`;
      return new Inconclusive("unknown-proxy", message);
    }
  }
  await confirmRoute(context, layers);
  return undefined;
}

/** OpenZeppelin's proxies obey an immutable admin or beacon, of which the slot is only a copy. */
async function accountForSlots(
  placeholders: Placeholder[],
  code: Hex,
  { account }: VerifyContext,
): Promise<void> {
  if (placeholders.length === 0) return;
  for (const [name, slot] of Object.entries({ admin: ADMIN_SLOT, beacon: BEACON_SLOT })) {
    const word = await account.storage.read(BigInt(slot));
    if (word !== 0n) accountFor(placeholders, code, [wordToHex(word)], `as in eip1967.${name}`);
  }
}
