import type { Address } from "../../primitives/bytes.js";
import { asFields, asText } from "../../primitives/json.js";
import type { Task } from "../../primitives/task.js";
import { fetchFromService, type Service, serviceError } from "../rpc/web-api.js";
import { parseExplorerAbi, parseExplorerSources, type Verified } from "./verified.js";

export const SOURCIFY_URL = "https://sourcify.dev/server";

const SOURCIFY: Service = { name: "Sourcify", errorCode: "EXPLORER_ERROR", timeoutMs: 15_000 };

/** Sourcify's API v2. Nothing if it has not verified the contract, or does not serve the chain. */
export async function fetchFromSourcify(
  base: string,
  chainId: bigint,
  address: Address,
  task: Task,
): Promise<Verified | undefined> {
  const url = `${base}/v2/contract/${chainId}/${address}?fields=abi,sources,compilation`;
  const { status, json } = await fetchFromService(SOURCIFY, url, undefined, task);
  const reply = asFields(json);
  // A wrong URL gets a 404 too, which says nothing about the contract.
  if (reply.match === null || reply.customCode === "unsupported_chain") return undefined;
  const compilation = asFields(reply.compilation);
  if (status !== 200 || typeof compilation.name !== "string") {
    const words = asText(reply.message) || "no contract";
    const advice = status < 500 ? "Check SOURCIFY_URL" : "Try again later";
    throw serviceError(SOURCIFY, `answered HTTP ${status} with ${words}`, advice);
  }
  return {
    explorer: "Sourcify",
    name: compilation.name,
    path: asText(compilation.fullyQualifiedName).replace(/:[^:]*$/, "") || undefined,
    language: asText(compilation.language),
    compilerVersion: asText(compilation.compilerVersion),
    settings: asFields(compilation.compilerSettings),
    sources: parseExplorerSources(reply.sources),
    abi: parseExplorerAbi(reply.abi),
  };
}
