import type { Address } from "../../evm/types.js";
import type { Task } from "../../task.js";
import { fieldsOf, parseJson } from "../lenient.js";
import { askService, type Service, serviceError } from "../web-api.js";
import { abiOf, hashOf, sourcesOf, textOf, type Verified } from "./verified.js";

export const ETHERSCAN_URL = "https://api.etherscan.io/v2/api";

type Entry = Record<string, unknown>;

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
    isRateLimit: (json) => /rate limit/i.test(textOf(fieldsOf(json).result)),
  };
  const ask = async (query: Record<string, string>): Promise<Entry> => {
    const fields = { chainid: `${chainId}`, module: "contract", ...query, apikey: key };
    const url = `${base}?${new URLSearchParams(fields)}`;
    const { status, json } = await askService(service, url, undefined, task);
    const { result, message } = fieldsOf(json);
    if (Array.isArray(result)) return fieldsOf(result[0]);
    if (/not verified|no data found/i.test(textOf(result) + textOf(message))) return {};
    const words = textOf(result) || `HTTP ${status}`;
    throw serviceError(service, `answered: ${words}`, "Check ETHERSCAN_API_KEY and the chain");
  };

  const entry = await ask({ action: "getsourcecode", address });
  if (textOf(entry.SourceCode) === "") return undefined;
  const creation = await ask({ action: "getcontractcreation", contractaddresses: address }).catch(
    (): Entry => {
      // Some plans and chains lack this, and the source is of use without it.
      task.signal?.throwIfAborted();
      return {};
    },
  );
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
    creationTx: hashOf(creation.txHash),
  };
}

/** `SourceCode` is standard JSON in doubled braces, a JSON object of files, or one file's text. */
function inputOf(entry: Entry, extension: string): Pick<Verified, "sources" | "settings"> {
  const text = textOf(entry.SourceCode);
  const json = fieldsOf(parseJson(text.startsWith("{{") ? text.trim().slice(1, -1) : text));
  if (json.sources) return { sources: sourcesOf(json.sources), settings: fieldsOf(json.settings) };

  const evmVersion = textOf(entry.EVMVersion);
  const settings = {
    optimizer: { enabled: `${entry.OptimizationUsed}` === "1", runs: Number(entry.Runs) || 200 },
    ...(!/^(default)?$/i.test(evmVersion) && { evmVersion }),
  };
  const files = sourcesOf(json);
  const path = `${textOf(entry.ContractName)}.${extension}`;
  return { sources: files.length > 0 ? files : [{ path, content: text }], settings };
}
