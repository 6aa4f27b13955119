import { createRequire } from "node:module";
import { CupelError } from "../../primitives/errors.js";

export type FoundryTool = "anvil" | "forge" | "cast";

const PLATFORMS: Record<string, string> = {
  "darwin-arm64": "darwin-arm64",
  "darwin-x64": "darwin-amd64",
  "linux-arm64": "linux-arm64",
  "linux-x64": "linux-amd64",
  "win32-x64": "win32-amd64",
};

/** The binary's module path within Foundry's npm packages, if they have one for the platform. */
export function binarySpecifier(
  tool: FoundryTool,
  platform: string,
  arch: string,
): string | undefined {
  const suffix = PLATFORMS[`${platform}-${arch}`];
  const file = platform === "win32" ? `${tool}.exe` : tool;
  return suffix && `@foundry-rs/${tool}-${suffix}/bin/${file}`;
}

/** From the platform's own package: the install script of Foundry's wrappers needs a POSIX shell. */
export function foundryBinary(tool: FoundryTool): string {
  const { platform, arch } = process;
  const otherwise = tool === "anvil" ? ", or run a node yourself and pass --rpc" : "";
  const specifier = binarySpecifier(tool, platform, arch);
  if (!specifier) {
    const message = `Foundry publishes no ${tool} for ${platform} on ${arch}. Use another machine${otherwise}.`;
    throw new CupelError("UNSUPPORTED", message);
  }
  try {
    return createRequire(import.meta.url).resolve(specifier);
  } catch {
    const message = `${specifier} is not installed. Install again with optional dependencies (--include=optional)${otherwise}.`;
    throw new CupelError("UNSUPPORTED", message);
  }
}
