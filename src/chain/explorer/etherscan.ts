import type { Address } from "../../primitives/bytes.js";
import { asFields, asList, asText, type Fields, parseJson } from "../../primitives/json.js";
import type { Task } from "../../primitives/task.js";
import { fetchFromService, type Service, serviceError } from "../rpc/web-api.js";
import { parseExplorerAbi, parseExplorerSources, type Verified } from "./verified.js";

export const ETHERSCAN_URL = "https://api.etherscan.io/v2/api";

/** Etherscan's API v2, which serves all its chains at one URL. Nothing if it is not verified. */
export async function fetchFromEtherscan(
  { base, key }: { base: string; key: string },
  chainId: bigint,
  address: Address,
  task: Task,
): Promise<Verified | undefined> {
  const service: Service = {
    name: "Etherscan",
    errorCode: "EXPLORER_ERROR",
    key,
    timeoutMs: 15_000,
    // The limit of a second passes. That of a day does not, so its words reach the user.
    isRateLimit: (json) => /^(?!.*daily).*rate limit/i.test(asText(asFields(json).result)),
  };
  const query = { chainid: `${chainId}`, module: "contract", action: "getsourcecode", address };
  const url = `${base}?${new URLSearchParams({ ...query, apikey: key })}`;
  const { status, json } = await fetchFromService(service, url, undefined, task);
  const { result, message } = asFields(json);
  const [entry] = asList(result);
  if (typeof entry?.SourceCode !== "string") {
    const words = asText(result) || asText(message) || `HTTP ${status}`;
    if (/not verified|no data found/i.test(words)) return undefined;
    const advice = "Check ETHERSCAN_API_KEY, and that its plan covers the chain";
    throw serviceError(service, `answered: ${words}`, advice);
  }
  if (entry.SourceCode === "") return undefined;

  const compilerVersion = asText(entry.CompilerVersion);
  const language = compilerVersion.startsWith("vyper") ? "Vyper" : "Solidity";
  return {
    explorer: "Etherscan",
    name: asText(entry.ContractName),
    path: asText(entry.ContractFileName) || undefined,
    language,
    compilerVersion,
    ...getInput(entry, language === "Vyper" ? "vy" : "sol"),
    abi: parseExplorerAbi(parseJson(asText(entry.ABI))),
  };
}

/** `SourceCode` is standard JSON in doubled braces, a JSON object of files, or one file's text. */
function getInput(entry: Fields, extension: string): Pick<Verified, "sources" | "settings"> {
  const text = asText(entry.SourceCode);
  const json = asFields(parseJson(text.startsWith("{{") ? text.trim().slice(1, -1) : text));
  if (json.sources)
    return { sources: parseExplorerSources(json.sources), settings: asFields(json.settings) };

  const evmVersion = asText(entry.EVMVersion);
  const runs = /^\d+$/.test(`${entry.Runs}`) ? Number(entry.Runs) : 200;
  const settings = {
    optimizer: { enabled: `${entry.OptimizationUsed}` === "1", runs },
    ...(!/^(default)?$/i.test(evmVersion) && { evmVersion }),
  };
  const files = parseExplorerSources(json);
  const path = `${asText(entry.ContractName)}.${extension}`;
  return { sources: files.length > 0 ? files : [{ path, content: text }], settings };
}
