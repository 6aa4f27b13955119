import { relative } from "node:path";
import { Endpoint } from "../../chain/rpc/endpoint.js";
import { parsePrivateKey } from "../../chain/transactions/signer.js";
import { tenderlySettings } from "../../compat/tenderly/settings.js";
import { ZERO_ADDRESS } from "../../primitives/bytes.js";
import { environment } from "../../primitives/environment.js";
import { getErrorMessage } from "../../primitives/errors.js";
import { count, formatSome } from "../../primitives/wording.js";
import type { Readiness } from "../../project/readiness.js";
import type { Session } from "../../session/session.js";
import { type Observation, ok, problem, warning } from "./observation.js";

const MAX_OBSTACLES = 5;
const MAX_PATHS = 5;

const KINDS = { foundry: "A Foundry project", hardhat: "A Hardhat project", plain: "A folder" };

export async function checkProject(session: Session): Promise<Observation[]> {
  const project = await session.project();
  const readiness = await project.readiness();
  const { kind, sources, opened, missingVersions, notes } = readiness;
  const part = opened === project.root ? "" : ` in ${relative(project.root, opened)}`;
  const found = `${KINDS[kind]} at ${project.root}, with ${count(sources, "Solidity file")}${part}.`;
  return [
    sources > 0 ? ok(found) : warning(`${found} Name the project with --project.`),
    ...describeObstacles(readiness),
    ...missingVersions.map((version) =>
      warning(
        `It needs solc ${version}, which the first compile downloads. To stay offline, put that solc on the PATH.`,
      ),
    ),
    ...notes.map(warning),
  ];
}

/** A request compiles only its own files, so an obstacle is a problem only if it leaves none. */
function describeObstacles({ sources, obstacles }: Readiness): Observation[] {
  const blocked = obstacles.flatMap(({ paths }) => paths);
  const observe = blocked.length < sources ? warning : problem;
  const effect = (paths: string[]): string =>
    `${count(paths.length, "file")} of ${sources} cannot be compiled: ${formatSome(paths, MAX_PATHS, String)}.`;
  const listed = obstacles
    .slice(0, MAX_OBSTACLES)
    .map(({ cause, paths }) => observe(`${cause} Until then, ${effect(paths)}`));
  const others = obstacles.slice(MAX_OBSTACLES).flatMap(({ paths }) => paths);
  if (others.length === 0) return listed;
  return [...listed, observe(`For causes that are not listed, ${effect(others)}`)];
}

/** No value is shown: any of them may be, or hold, a key. */
export async function checkVariables(): Promise<Observation[]> {
  const observations: Observation[] = [];
  const check = async (name: string, parse: () => unknown): Promise<void> => {
    try {
      if (await parse()) observations.push(ok(`${name} is set.`));
    } catch (error) {
      const message = getErrorMessage(error);
      observations.push(problem(message.startsWith(name) ? message : `${name}: ${message}`));
    }
  };
  for (const [name, url] of Object.entries(environment.inherited())) {
    if (/^(\w+_)?RPC_URL$/.test(name)) await check(name, () => url?.trim() && new Endpoint(url));
  }
  const key = environment.privateKey();
  await check("PRIVATE_KEY", () => key && parsePrivateKey(key, "PRIVATE_KEY"));
  await check("ETHERSCAN_API_KEY", environment.etherscanKey);
  await check("TENDERLY_*", () => tenderlySettings().credentials);
  return observations.length > 0 ? observations : [ok("No node or key is set. None is needed.")];
}

export async function checkNode(session: Session): Promise<Observation[]> {
  if (session.options.rpc === undefined) return [ok("None was asked. --rpc checks one.")];
  const node = await session.node();
  const [chainId, block] = [await node.chainId(), await node.quantity("eth_blockNumber")];
  const sends = (await node.isDevelopment())
    ? "It is a development node, so sending needs no key."
    : "It is a real network: sending needs --allow-broadcast and PRIVATE_KEY.";
  const lacks = (params: [string, unknown[]], loss: string): Promise<Observation[]> =>
    node.request(...params).then(
      () => [],
      (error) => [warning(`${getErrorMessage(error)} For ${loss}, use another node.`)],
    );
  return [
    ok(`${node.label} serves chain ${chainId}, at block ${block}. ${sends}`),
    ...(await lacks(["eth_getProof", [ZERO_ADDRESS, [], "latest"]], "proofs of whole storage")),
    ...(await lacks(["eth_getBalance", [ZERO_ADDRESS, block / 2n]], "the state of old blocks")),
  ];
}
