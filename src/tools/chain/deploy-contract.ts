import { minedLines } from "../../report/chain/mined.js";
import { deployContractInput, deployContractOutput } from "../../schemas/chain/deploy-contract.js";
import { defineTool, lazy } from "../tool.js";

export const deployContract = defineTool({
  name: "deploy_contract",
  title: "Deploy a contract",
  group: "chain",
  effect: "chain",
  description:
    "Compiles and deploys a contract of the project, or inline Solidity such as an attacker or a " +
    "mock. Libraries are deployed and linked unasked. Afterwards other tools know its functions, " +
    'events, errors and variables by address. A constructor that reverts gives status "reverted" ' +
    "and no address.",
  input: deployContractInput,
  output: deployContractOutput,
  run: lazy(async () => (await import("../../actions/chain/deploy-contract.js")).compileAndDeploy),
  render(output) {
    const { contract, address, libraries = [], revertReason, revertData } = output;
    return [
      address
        ? `Deployed ${contract} at ${address}.`
        : `${contract} was not deployed. Its creation reverted: ${revertReason ?? revertData}`,
      ...libraries.map((library) => `Library ${library.contract} at ${library.address}`),
      ...minedLines(output),
    ].join("\n");
  },
});
