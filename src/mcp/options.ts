import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { LoneContract } from "../actions/contract/serve-alone.js";
import { type CompatProfile, PROFILES, type ProfileName } from "../compat/profiles.js";
import { tenderlySettings } from "../compat/tenderly/settings.js";
import { detectSourceKind } from "../contract-tools/sources/source-kind.js";
import { environment } from "../primitives/environment.js";
import { CupelError } from "../primitives/errors.js";
import { didYouMean } from "../primitives/nearest.js";
import { sanitize } from "../primitives/sanitize.js";
import { TOOL_GROUPS, type ToolGroup } from "../schemas/tool.js";
import type { SessionOptions } from "../session/session.js";

/** The flags of `cupel serve`. */
export type ServerOptions = {
  /** The project's folder, or one Solidity file. The default is the working directory. */
  project?: string | undefined;
  /** The node for tools that are given no `rpc`. Without one, an embedded Anvil starts. */
  rpc?: string | undefined;
  /** A URL or a network's name for the embedded Anvil to fork. */
  fork?: string | undefined;
  /** The groups of tools to serve. The default is all. */
  tools?: readonly ToolGroup[] | undefined;
  /** Stands in for another server. */
  compat?: ProfileName | undefined;
  /** Leaves out the tools that change a chain. */
  readOnly?: boolean | undefined;
  allowBroadcast?: boolean | undefined;
  allowScripts?: boolean | undefined;
  /** Lets tools ask Sourcify and Etherscan about contracts on public networks. */
  allowExplorer?: boolean | undefined;
  /** Serves the contract at this address alone: its functions are the only tools. */
  address?: string | undefined;
  /** That contract's ABI: a file, its text, or a contract of the project. Default: looked up. */
  abi?: string | undefined;
  /** One of several contracts in `abi`. */
  contract?: string | undefined;
  /** Where that contract is, by name or chain id. No other real network is used. */
  network?: string | undefined;
  /** Only these of its functions. */
  filter?: readonly string[] | undefined;
  /** `false` leaves out its events. */
  events?: boolean | undefined;
  /** `false` makes its write tools send unless they are told to simulate. */
  simulate?: boolean | undefined;
  /** What the server calls itself. */
  name?: string | undefined;
};

export type ServerSettings = {
  session: SessionOptions;
  groups: readonly ToolGroup[];
  profile: CompatProfile | undefined;
  contract: LoneContract | undefined;
};

const OPTIONS = Object.keys({
  project: 0,
  rpc: 0,
  fork: 0,
  tools: 0,
  compat: 0,
  readOnly: 0,
  allowBroadcast: 0,
  allowScripts: 0,
  allowExplorer: 0,
  address: 0,
  abi: 0,
  contract: 0,
  network: 0,
  filter: 0,
  events: 0,
  simulate: 0,
  name: 0,
} satisfies Record<keyof ServerOptions, 0>);

/** Checks the options before anything is served, so that a mistake shows at start-up. */
export function resolveServerOptions(options: ServerOptions): ServerSettings {
  // A mistyped readOnly would leave the writes in.
  for (const option of Object.keys(options)) requireKnown("createServer", option, OPTIONS);
  const { fork, compat, allowBroadcast, allowScripts, allowExplorer, readOnly = false } = options;
  const project = resolve(options.project ?? ".");
  if (!existsSync(project))
    refuse(`The project ${sanitize(project)} does not exist. Check --project.`);
  if (options.rpc !== undefined && !isHttpUrl(options.rpc)) {
    refuse("--rpc must be an http:// or https:// URL, such as http://127.0.0.1:8545.");
  }
  if (fork !== undefined && !isHttpUrl(fork) && !/^[\w -]+$/.test(fork)) {
    refuse("--fork must be an http:// or https:// URL, or a network's name such as mainnet.");
  }
  if (options.rpc !== undefined && fork !== undefined) {
    refuse("--rpc uses a node as it is and --fork copies one into Anvil. Give only one of them.");
  }
  if (readOnly && allowBroadcast) {
    refuse("--read-only leaves nothing for --allow-broadcast to allow. Give only one of them.");
  }

  const groups = options.tools ?? TOOL_GROUPS;
  if (groups.length === 0) refuse(`--tools needs a group: ${TOOL_GROUPS.join(", ")}.`);
  for (const group of groups) requireKnown("--tools", group, TOOL_GROUPS);
  if (compat !== undefined) requireKnown("--compat", compat, Object.keys(PROFILES));

  if (compat === "tenderly") tenderlySettings();

  const profile: CompatProfile | undefined = compat === undefined ? undefined : PROFILES[compat];
  const contract = loneContract(options);
  const usualRpc = contract ? environment.contractRpcUrl() : profile?.rpc;
  const rpc = options.rpc ?? (fork === undefined ? usualRpc : undefined);
  if (rpc !== undefined && !isHttpUrl(rpc)) refuse("RPC_URL must be an http:// or https:// URL.");
  const { sourceFolder, impersonates } = profile ?? {};
  const session = { project, sourceFolder, rpc, fork, allowBroadcast, allowScripts, allowExplorer };
  return { session: { ...session, readOnly, impersonates }, groups, profile, contract };
}

function loneContract(options: ServerOptions): LoneContract | undefined {
  const { abi, contract, network, filter, events, simulate = true } = options;
  const address = options.address ?? (abi && detectSourceKind(abi) === "address" ? abi : undefined);
  if (address === undefined) {
    const isMeant = [abi, contract, network, filter].some((option) => option !== undefined);
    if (isMeant || events === false || !simulate) {
      refuse("To serve one contract, give its address with --address.");
    }
    return undefined;
  }
  if (options.tools !== undefined || options.compat !== undefined) {
    refuse("--address serves only that contract's tools. Leave --tools and --compat out.");
  }
  const source = abi ?? contract ?? address;
  return { source, address, contract, network, filter, events, simulate };
}

function isHttpUrl(text: string): boolean {
  return URL.canParse(text) && /^https?:$/.test(new URL(text).protocol);
}

function requireKnown(flag: string, name: string, known: readonly string[]): void {
  if (known.includes(name)) return;
  const choices = `The choices are: ${known.join(", ")}.`;
  refuse(`${flag} does not know "${sanitize(name, 60)}".${didYouMean(name, known)} ${choices}`);
}

function refuse(message: string): never {
  throw new CupelError("INVALID_CONFIG", message);
}
