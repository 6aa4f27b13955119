import { CupelError } from "../../primitives/errors.js";
import { isRecord } from "../../primitives/json.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { CompilerSettings } from "../config/types.js";
import type { SolcSettings } from "./standard-json.js";
import { isVersionAtLeast } from "./versions.js";

/** Each EVM version that we can run, with the first solc that targets it. */
const EVM_VERSIONS = [
  ["homestead", "0.4.21"],
  ["tangerineWhistle", "0.4.21"],
  ["spuriousDragon", "0.4.21"],
  ["byzantium", "0.4.21"],
  ["constantinople", "0.4.22"],
  ["petersburg", "0.5.5"],
  ["istanbul", "0.5.14"],
  ["berlin", "0.8.5"],
  ["london", "0.8.7"],
  ["paris", "0.8.18"],
  ["shanghai", "0.8.20"],
  ["cancun", "0.8.24"],
  ["prague", "0.8.27"],
  ["osaka", "0.8.29"],
] as const;

/** Before 0.5.5 Constantinople was a draft, which solc targeted only when told to. */
function usualEvmVersion(version: string): string {
  return isVersionAtLeast(version, "0.5.5") ? "osaka" : "byzantium";
}

/** A later EVM version has a higher rank. */
export function rankEvmVersion(asked: string): number {
  const names = EVM_VERSIONS.map(([name]) => name);
  const index = names.findIndex((name) => name.toLowerCase() === asked.toLowerCase());
  if (index >= 0) return index;
  const hint = didYouMean(asked, names) || " The newest that cupel runs is osaka.";
  throw new CupelError("INVALID_CONFIG", `The EVM version ${sanitize(asked)} is unknown.${hint}`);
}

/** The EVM version asked for, or the newest before it that this solc knows, as forge does. */
export function evmVersionFor(
  version: string,
  asked = usualEvmVersion(version),
): string | undefined {
  return EVM_VERSIONS.slice(0, rankEvmVersion(asked) + 1).findLast(([, since]) =>
    isVersionAtLeast(version, since),
  )?.[0];
}

/** Settings in solc's form, without those that this version would refuse. */
export function toSolcSettings(version: string, settings: CompilerSettings): SolcSettings {
  const since = <Value>(first: string, value: Value): Value | undefined =>
    isVersionAtLeast(version, first) ? value : undefined;
  const { optimizer = false, runs = 200, revertStrings = "default" } = settings;
  const given = settings.optimizerDetails;
  const details = given && { ...given, inliner: since("0.8.5", given.inliner) };
  const firstWithStrings = revertStrings === "strip" ? "0.6.0" : "0.6.3";
  return {
    optimizer: { enabled: optimizer, runs, details: since("0.5.5", details) },
    viaIR: since("0.7.5", settings.viaIR || undefined),
    evmVersion: evmVersionFor(version, settings.evmVersion),
    metadata: {
      bytecodeHash: since("0.6.0", settings.bytecodeHash),
      appendCBOR: since("0.8.18", settings.appendCBOR),
      useLiteralContent: settings.useLiteralContent,
    },
    debug: revertStrings === "default" ? undefined : since(firstWithStrings, { revertStrings }),
    libraries: settings.libraries && groupByFile(settings.libraries),
  };
}

function groupByFile(libraries: Record<string, string>): Record<string, Record<string, string>> {
  const byFile = new Map<string, Record<string, string>>();
  for (const [id, address] of Object.entries(libraries)) {
    const colon = id.lastIndexOf(":");
    const path = id.slice(0, colon);
    byFile.set(path, { ...byFile.get(path), [id.slice(colon + 1)]: address });
  }
  return Object.fromEntries(byFile);
}

/** By id, the libraries' addresses that a build records. solc's input groups them by file. */
export function getLibraryAddresses({ libraries = {} }: SolcSettings): Record<string, string> {
  const entries = Object.entries(libraries).flatMap(([key, value]) =>
    isRecord(value)
      ? Object.entries(value).map(([name, at]) => [`${key}:${name}`, at])
      : [[key, value]],
  );
  return Object.fromEntries(entries.map(([id, address]) => [id, `${address}`.toLowerCase()]));
}

/** The settings that an artifact records. */
export function fromSolcSettings(longVersion: string, solc: SolcSettings): CompilerSettings {
  const { optimizer, metadata } = solc;
  return {
    version: /^\d+\.\d+\.\d+/.exec(longVersion)?.[0],
    // Metadata gives details in place of `enabled` when they are not the standard ones.
    optimizer: optimizer?.enabled ?? optimizer?.details?.cse === true,
    runs: optimizer?.runs ?? 200,
    optimizerDetails: optimizer?.details,
    viaIR: solc.viaIR ?? false,
    evmVersion: solc.evmVersion,
    bytecodeHash: metadata?.bytecodeHash ?? "ipfs",
    appendCBOR: metadata?.appendCBOR ?? true,
    useLiteralContent: metadata?.useLiteralContent ?? false,
    revertStrings: solc.debug?.revertStrings ?? "default",
  };
}

/** Whether code built with the `recorded` settings is what the `stated` ones ask for. */
export function agrees(stated: CompilerSettings, recorded: CompilerSettings): boolean {
  const { evmVersion, optimizerDetails, runs, libraries: _, ...plain } = stated;
  const target = evmVersion && evmVersionFor(recorded.version ?? "0.0.0", evmVersion);
  return (
    holds(recorded, {
      ...plain,
      evmVersion: target,
      runs: recorded.optimizer ? runs : undefined,
    }) && holds(recorded.optimizerDetails, optimizerDetails)
  );
}

function holds(whole: unknown, part: unknown): boolean {
  if (part === undefined) return true;
  if (typeof part !== "object" || part === null) return whole === part;
  const fields = Object(whole) as Record<string, unknown>;
  return Object.entries(part).every(([key, value]) => holds(fields[key], value));
}

/** What is stated, and for the rest what the last build used. */
export function overlay(
  recorded: CompilerSettings | undefined,
  stated: CompilerSettings,
): CompilerSettings {
  const given = Object.entries(stated).filter(([, value]) => value !== undefined);
  return { ...recorded, ...Object.fromEntries(given) };
}
