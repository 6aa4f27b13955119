// The nodes that a test names. `rpc_endpoints` gives names their meaning, but only the user allows a node.

import type { AbiValue } from "../../abi/abi-type.js";
import { URL_WITH_KEY } from "../../chain/rpc/endpoint.js";
import { CupelError } from "../../primitives/errors.js";
import { CheatcodeRevert, RevertKind, revertWith } from "../cheatcode-revert.js";
import type { ForkHost } from "../fork-host.js";
import { type CheatcodeTable, type Text, toCheatText, type Vm } from "../vm.js";

const VARIABLE = /\$\{([^}]*)\}/g;

export function getForkHost({ options }: Vm): ForkHost {
  if (options.forks) return options.forks;
  const message =
    "The harness makes a fork, and the campaign has no node. Give it one with --rpc-url.";
  throw new CupelError("UNSUPPORTED", message);
}

/** An alias stands for its own URL where that may hold a key of the user's. `createFork` takes both. */
function getRpcUrl({ options, settings, state }: Vm, alias: string): string | CheatcodeRevert {
  if (options.forks?.("isAllowed", alias)) return alias;
  const written =
    settings.rpcEndpoints.get(alias) ?? (/^(http|ws)/.test(alias) ? alias : undefined);
  const hint = "a node is allowed with --allow-fork";
  if (written === undefined) return revertWith(`invalid rpc url: ${alias}`, RevertKind.None, hint);
  if (written !== alias && URL_WITH_KEY.test(written.replace(VARIABLE, ""))) return alias;
  const { values, withheld, problem } = options.variables ?? {};
  const find = (name: string): string | undefined => state.variables.get(name) ?? values?.get(name);
  for (const [, name = ""] of written.matchAll(VARIABLE)) {
    if (find(name) !== undefined) continue;
    if (withheld?.has(name) || problem) return alias;
    return revertWith(`environment variable \`${name}\` not found`, RevertKind.None, hint);
  }
  return written.replace(VARIABLE, (_, name: string) => find(name) ?? "");
}

export function findRpcUrl(vm: Vm, alias: string): string | undefined {
  const url = getRpcUrl(vm, alias);
  return url instanceof CheatcodeRevert ? undefined : url;
}

/** The name under which the user has allowed a node, or else the best one for a message to give. */
export function resolveNode(vm: Vm, name: string): string {
  const aliases = [...vm.settings.rpcEndpoints.keys()].filter(
    (alias) => findRpcUrl(vm, alias) === name,
  );
  const names = [...aliases, name, findRpcUrl(vm, name) ?? name];
  return names.find((one) => getForkHost(vm)("isAllowed", one)) ?? (names[0] as string);
}

function listRpcUrls(vm: Vm): AbiValue | CheatcodeRevert {
  const pairs = [...vm.settings.rpcEndpoints.keys()].sort().map((key) => [key, getRpcUrl(vm, key)]);
  return pairs.flat().find((it) => it instanceof CheatcodeRevert) ?? (pairs as string[][]);
}

export const RPC_URLS: CheatcodeTable = {
  "rpcUrl(string)(string)": (vm, alias: Text) => getRpcUrl(vm, toCheatText(alias)),
  "rpcUrls()(string[2][])": listRpcUrls,
  "rpcUrlStructs()((string,string)[])": listRpcUrls,
};
