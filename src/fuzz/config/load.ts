// Gathers a campaign's settings from a file, the environment and the user. A file may have come
// with the repository, so it does not choose a host, or a folder outside the project.
import { basename, dirname, join, resolve } from "node:path";
import { environment } from "../../primitives/environment.js";
import { CupelError } from "../../primitives/errors.js";
import { inert } from "../../primitives/sanitize.js";
import { isInside, realPath } from "../../project/sources/paths.js";
import { SHELVES } from "../corpus/corpus-folder.js";
import type { Config } from "./config.js";
import { fromMedusa, isMedusa } from "./medusa.js";
import { readSetting, resolveConfig, type Settings } from "./settings.js";
import { overridesOf, unusedCryticArgs } from "./solc-args.js";

export type ConfigFile = { path: string; settings: Settings };

export type Sources = {
  root: string;
  file?: ConfigFile | undefined;
  /** Flags, or a caller's argument. They win. */
  given?: Settings;
  /** For a tool, whose paths all start at the project's root and stay inside it. */
  confined?: boolean;
  /** Whether the setting `server` is heeded. */
  serves?: boolean;
};

export type Loaded = { config: Config; notes: string[] };

const FOLDERS = ["corpusDir", "coverageDir"] as const;

export async function openConfigFile(path: string): Promise<ConfigFile> {
  // The YAML parser takes longer to load than a short campaign takes to run.
  const { readConfigFile } = await import("./config-file.js");
  return { path: resolve(path), settings: await readConfigFile(path) };
}

/** Where a path leads, or will once it has been made. */
function destination(path: string): string {
  const parent = dirname(path);
  return realPath(path) ?? (parent === path ? path : join(destination(parent), basename(path)));
}

/** With absolute folders, each of them inside one of the `bounds` if there are any. */
function anchor(settings: Settings, base: string, bounds?: string[]): Settings {
  const anchored = { ...settings };
  for (const key of FOLDERS) {
    const written = readSetting(key, settings[key] ?? "", key);
    if (written === undefined) continue;
    const folder = resolve(base, written);
    const places = [folder, ...SHELVES.map((shelf) => join(folder, shelf))].map(destination);
    if (bounds && !places.every((place) => bounds.some((bound) => isInside(bound, place)))) {
      const flag = key === "corpusDir" ? "--corpus-dir" : "--coverage-dir";
      const message = `${key} is ${inert(written)}, which leads out of the project. Give a folder inside it, or name this one with cupel fuzz ${flag}.`;
      throw new CupelError("PATH_TRAVERSAL", message);
    }
    anchored[key] = folder;
  }
  return anchored;
}

function translate(settings: Settings, user: Settings): { settings: Settings; notes: string[] } {
  return isMedusa(settings) ? fromMedusa(settings, Boolean(user.rpcUrl)) : { settings, notes: [] };
}

/** Echidna's paths start at the working directory, and Medusa's at its file. */
function fileLayer(
  file: ConfigFile,
  user: Settings,
  { root, confined }: Sources,
): ReturnType<typeof translate> {
  const { settings, notes } = translate(file.settings, user);
  if (Object.keys(settings).length === 0)
    notes.push(`${inert(basename(file.path))} holds no settings.`);
  const { rpcUrl, ...kept } = settings;
  if (rpcUrl && !user.rpcUrl) {
    const message = `${inert(basename(file.path))} sets rpcUrl, but a file cannot choose which host is reached. To fork, give the URL with --rpc-url or in ECHIDNA_RPC_URL.`;
    throw new CupelError("INVALID_CONFIG", message);
  }
  for (const key of FOLDERS) if (user[key]) delete kept[key];
  // One mode that was asked for means that mode alone.
  if (user.testMode) Object.assign(kept, { testAssertions: null, optimizationPrefix: null });
  const folder = destination(dirname(file.path));
  const bounds = [destination(root), folder];
  const here = destination(confined ? root : process.cwd());
  const startsHere = !isMedusa(file.settings) && bounds.some((bound) => isInside(bound, here));
  return { settings: anchor(kept, startsHere ? here : folder, bounds), notes };
}

function remarks(config: Config): string[] {
  const unused = inert(unusedCryticArgs(config).join(" "));
  const isEndless = config.testLimit === Number.MAX_SAFE_INTEGER && !config.timeout;
  return [
    ...(unused ? [`Of cryticArgs, ${unused} has no effect: cupel builds the project itself.`] : []),
    ...(isEndless ? ["There is no test limit and no timeout: it runs until it is stopped."] : []),
  ];
}

export function loadConfig(sources: Sources): Loaded {
  const { root, file, confined } = sources;
  const given = translate(sources.given ?? {}, environment.echidna());
  const stated = Object.entries(given.settings).filter(
    ([, value]) => value != null && value !== "",
  );
  const user = anchor(
    { ...environment.echidna(), ...Object.fromEntries(stated) },
    confined ? root : process.cwd(),
    confined ? [destination(root)] : undefined,
  );
  const filed = file ? fileLayer(file, user, sources) : { settings: {}, notes: [] };
  const layers = [filed.settings, user];
  const { config, notes } = resolveConfig(...layers);
  if (config.rpcBlock !== undefined && config.rpcUrl === undefined) {
    const message =
      "rpcBlock asks for a fork, but no node is named. Give its URL with --rpc-url or in ECHIDNA_RPC_URL.";
    throw new CupelError("INVALID_CONFIG", message);
  }
  if (config.server !== undefined && !sources.serves)
    notes.push("server has no effect here: only cupel fuzz opens a port.");
  else if (config.server !== undefined && !config.chosen.includes("testLimit")) {
    // Echidna's default would be used up before a client has connected.
    config.testLimit = Number.MAX_SAFE_INTEGER;
    config.chosen = [...config.chosen, "testLimit"];
  }
  // A mistake in the compiler's flags is found now, with the others.
  overridesOf(config);
  return { config, notes: [...filed.notes, ...given.notes, ...notes, ...remarks(config)] };
}
