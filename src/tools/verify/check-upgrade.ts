import { renderUpgrade } from "../../report/upgrade.js";
import { upgradeInput, upgradeOutput } from "../../schemas/verify/upgrade.js";
import { defineTool } from "../tool.js";

export const checkUpgrade = defineTool({
  name: "check_upgrade",
  title: "Check an upgrade",
  group: "verify",
  effect: "none",
  description:
    "Compares the storage layouts of two versions of a contract: variables that move, change " +
    "type, are removed or collide, in gaps and ERC-7201 namespaces too. It also tries the " +
    "initializers as a stranger, on the proxy if old is one. For an address it shows the source diff.",
  input: upgradeInput,
  output: upgradeOutput,
  async run(session, given, task) {
    const { runUpgradeCheck } = await import("../../upgrade/check-upgrade.js");
    return runUpgradeCheck(session, given, task, (await session.project()).root);
  },
  render: renderUpgrade,
});
