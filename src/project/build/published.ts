import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { CompileJob } from "../compiler/compiler.js";
import { sourceText } from "../sources/source.js";

const MAX_CHARACTERS = 16 * 1024 * 1024;
/** Libraries are left unlinked, since code is matched whatever its links. */
const SETTINGS = [
  "experimental",
  "viaSSACFG",
  "optimizer",
  "viaIR",
  "evmVersion",
  "metadata",
  "debug",
  "remappings",
];

/** A contract's source as someone published it, with what it was compiled with. */
export type PublishedSource = {
  name: string;
  /** The file that declares it, if the publisher says. */
  path?: string | undefined;
  language: string;
  /** As published: `v0.8.26+commit.8a97fa7a`. */
  compilerVersion: string;
  /** solc's standard-JSON settings. */
  settings: Record<string, unknown>;
  sources: { path: string; content: string }[];
};

/** The file that declares the contract. */
export function mainSource({ name, path, sources }: PublishedSource): string | undefined {
  if (sources.some((source) => source.path === path)) return path;
  const declares = ({ content }: { content: string }): boolean =>
    content.includes(name) && sourceText(content).contracts.some((one) => one.name === name);
  return (sources.find(declares) ?? sources[0])?.path;
}

/** The compile that the publisher describes. It reads no file: every source is given. */
export function publishedJob(published: PublishedSource): { job: CompileJob; target: string } {
  const { name, language, compilerVersion } = published;
  const version = /^v?(\d{1,2}\.\d{1,2}\.\d{1,3})/.exec(compilerVersion)?.[1];
  if (language !== "Solidity" || !version) {
    const compiler = sanitize(`${language} ${compilerVersion}`, 60);
    throw new CupelError("UNSUPPORTED", `It is built with ${compiler}; cupel runs only solc.`);
  }
  if (published.sources.reduce((sum, { content }) => sum + content.length, 0) > MAX_CHARACTERS) {
    throw new CupelError("LIMIT_EXCEEDED", `Its sources pass ${MAX_CHARACTERS} characters.`);
  }
  const sources = published.sources.map(({ path, content }) => {
    return { name: path, file: undefined, text: sourceText(content) };
  });
  const kept = Object.entries(published.settings).filter(([key]) => SETTINGS.includes(key));
  const job = {
    closure: { sources, remappings: [], imports: new Map() },
    version,
    // Stating these keeps the compile from being tried again with others.
    settings: { optimizer: false, viaIR: false },
    verbatim: Object.fromEntries(kept),
  };
  return { job, target: `${mainSource(published)}:${name}` };
}
