import { existsSync, mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isSolidity } from "../../project/sources/paths.js";
import { Session, type SessionOptions } from "../../session/session.js";

export type SourceKind = "address" | "file" | "solidity" | "inline" | "contract";

/** Whether a text is an ABI itself, and not the path of one. */
export function isInline(text: string): boolean {
  return /^\s*[[{]|\n/.test(text) || (text.includes("(") && !/\.\w+$/.test(text));
}

export function detectSourceKind(source: string): SourceKind {
  if (existsSync(source)) return isSolidity(source) ? "solidity" : "file";
  if (/^\s*0x\w*\s*$/i.test(source)) return "address";
  if (isInline(source)) return "inline";
  return /^(.+\.sol:)?[\w$]+$/i.test(source) ? "contract" : "file";
}

/**
 * A session for one ABI. It has a project only if the user named one, or the source is in one: a
 * client may start a server in any folder, which must be neither searched nor written to.
 */
export function createAbiSession(
  source: string,
  options: SessionOptions,
  hasProject: boolean,
): Session {
  const kind = detectSourceKind(source);
  // To name nothing but an address is to ask for it to be looked up.
  const allowExplorer = options.allowExplorer || kind === "address";
  if (kind === "solidity") return new Session({ ...options, project: source });
  if (hasProject || kind === "contract") return new Session({ ...options, allowExplorer });
  const project = mkdtempSync(join(tmpdir(), "cupel-"));
  const session = new Session({ ...options, project, allowExplorer });
  session.onClose(() => rm(project, { recursive: true, force: true }));
  return session;
}
