import type { Address } from "../../primitives/bytes.js";
import type { Task } from "../../primitives/task.js";
import { type Fields, fieldsOf, listOf, parseJson } from "../rpc/lenient.js";
import { askService, type Service, serviceError } from "../rpc/web-api.js";
import { abiOf, sourcesOf, textOf, type Verified } from "./verified.js";

export const ETHERSCAN_URL = "https://api.etherscan.io/v2/api";

/** Etherscan's API v2, which serves all its chains at one URL. Nothing if it is not verified. */
export async function askEtherscan(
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
    isRateLimit: (json) => /^(?!.*daily).*rate limit/i.test(textOf(fieldsOf(json).result)),
  };
  const query = { chainid: `${chainId}`, module: "contract", action: "getsourcecode", address };
  const url = `${base}?${new URLSearchParams({ ...query, apikey: key })}`;
  const { status, json } = await askService(service, url, undefined, task);
  const { result, message } = fieldsOf(json);
  const [entry] = listOf(result);
  if (typeof entry?.SourceCode !== "string") {
    const words = textOf(result) || textOf(message) || `HTTP ${status}`;
    if (/not verified|no data found/i.test(words)) return undefined;
    const advice = "Check ETHERSCAN_API_KEY, and that its plan covers the chain";
    throw serviceError(service, `answered: ${words}`, advice);
  }
  if (entry.SourceCode === "") return undefined;

  const compilerVersion = textOf(entry.CompilerVersion);
  const language = compilerVersion.startsWith("vyper") ? "Vyper" : "Solidity";
  return {
    explorer: "Etherscan",
    name: textOf(entry.ContractName),
    path: textOf(entry.ContractFileName) || undefined,
    language,
    compilerVersion,
    ...inputOf(entry, language === "Vyper" ? "vy" : "sol"),
    abi: abiOf(parseJson(textOf(entry.ABI))),
  };
}

/** `SourceCode` is standard JSON in doubled braces, a JSON object of files, or one file's text. */
function inputOf(entry: Fields, extension: string): Pick<Verified, "sources" | "settings"> {
  const text = textOf(entry.SourceCode);
  const json = fieldsOf(parseJson(text.startsWith("{{") ? text.trim().slice(1, -1) : text));
  if (json.sources) return { sources: sourcesOf(json.sources), settings: fieldsOf(json.settings) };

  const evmVersion = textOf(entry.EVMVersion);
  const runs = /^\d+$/.test(`${entry.Runs}`) ? Number(entry.Runs) : 200;
  const settings = {
    optimizer: { enabled: `${entry.OptimizationUsed}` === "1", runs },
    ...(!/^(default)?$/i.test(evmVersion) && { evmVersion }),
  };
  const files = sourcesOf(json);
  const path = `${textOf(entry.ContractName)}.${extension}`;
  return { sources: files.length > 0 ? files : [{ path, content: text }], settings };
}
