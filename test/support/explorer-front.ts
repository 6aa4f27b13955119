import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export const ETHERSCAN_KEY = "K3YK3YK3YSECRETSECRETSECRET";
/** Etherscan serves it, and Sourcify does not. */
export const UNSERVED_CHAIN = "10";

/** A contract as it was submitted for verification. */
export type Submission = {
  name: string;
  path: string;
  abi: unknown[];
  compilerVersion: string;
  sources: Record<string, { content: string }>;
  settings: Record<string, unknown>;
  /** Whether Etherscan has it as one flattened file, and not as standard JSON. */
  flattened?: boolean;
};

/** Stand-ins for Sourcify's and Etherscan's v2 APIs on loopback. Fill the maps by lower-case address. */
export async function startExplorers() {
  const sourcify = new Map<string, Submission>();
  const etherscan = new Map<string, Submission>();
  const requests: string[] = [];
  /** Replies that the next requests get, whatever they ask. */
  const scripted: { status: number; body: unknown; headers?: Record<string, string> }[] = [];

  const server = createServer((request, response) => {
    requests.push(request.url ?? "");
    const { pathname, searchParams } = new URL(request.url ?? "", "http://127.0.0.1");
    const [, chainId, address = ""] = /^\/server\/v2\/contract\/(\d+)\/(\w+)$/.exec(pathname) ?? [];
    const answer = () => {
      if (pathname === "/v2/api")
        return { status: 200, body: asEtherscan(etherscan, searchParams) };
      if (!chainId) return sourcifyError(404, "route_not_found", "No such route");
      if (chainId === UNSERVED_CHAIN)
        return sourcifyError(404, "unsupported_chain", "No such chain");
      const fields = searchParams.get("fields")?.split(",") ?? [];
      return asSourcify(sourcify.get(address.toLowerCase()), chainId, address, fields);
    };
    const reply = scripted.shift() ?? answer();
    response.writeHead(reply.status, "headers" in reply ? reply.headers : {});
    response.end(JSON.stringify(reply.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = {
    SOURCIFY_URL: `${url}/server`,
    ETHERSCAN_URL: `${url}/v2/api`,
    ETHERSCAN_API_KEY: ETHERSCAN_KEY,
  };
  const stop = () => new Promise((resolve) => server.close(resolve));
  return { sourcify, etherscan, requests, scripted, env, stop };
}

function sourcifyError(status: number, customCode: string, message: string) {
  return { status, body: { customCode, message, errorId: "1ac6b91a-0605-4459-93dc-18f210a70192" } };
}

function asSourcify(
  found: Submission | undefined,
  chainId: string,
  address: string,
  fields: string[],
) {
  const match = found ? "exact_match" : null;
  const brief = { match, creationMatch: match, runtimeMatch: match, chainId, address };
  if (!found) return { status: 404, body: brief };
  const compilation = {
    language: "Solidity",
    compiler: "solc",
    compilerVersion: found.compilerVersion,
    compilerSettings: found.settings,
    name: found.name,
    fullyQualifiedName: `${found.path}:${found.name}`,
  };
  const { abi, sources } = found;
  const asked = Object.entries({ abi, sources, compilation }).filter(([key]) =>
    fields.includes(key),
  );
  const always = { ...brief, matchId: "1", verifiedAt: "2024-07-24T12:00:00Z" };
  return { status: 200, body: { ...always, ...Object.fromEntries(asked) } };
}

function asEtherscan(contracts: Map<string, Submission>, query: URLSearchParams) {
  if (query.get("apikey") !== ETHERSCAN_KEY) {
    return { status: "0", message: "NOTOK", result: "Invalid API Key (#err2)" };
  }
  const contractAddress = query.get("address") ?? "";
  const found = contracts.get(contractAddress.toLowerCase());
  const ok = (entry: object) => ({ status: "1", message: "OK", result: [entry] });
  if (!found) return ok({ SourceCode: "", ABI: "Contract source code not verified" });
  const { sources, settings } = found;
  const optimizer = (settings.optimizer ?? {}) as { enabled?: boolean; runs?: number };
  return ok({
    SourceCode: found.flattened
      ? sources[found.path]?.content
      : `{${JSON.stringify({ language: "Solidity", sources, settings })}}`,
    ABI: JSON.stringify(found.abi),
    ContractName: found.name,
    CompilerVersion: `v${found.compilerVersion}`,
    OptimizationUsed: optimizer.enabled ? "1" : "0",
    Runs: `${optimizer.runs ?? 200}`,
    EVMVersion: settings.evmVersion ?? "Default",
    Library: "",
    Proxy: "0",
    Implementation: "",
  });
}
