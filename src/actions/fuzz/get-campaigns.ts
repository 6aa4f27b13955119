import type { Audit } from "../../session/session.js";
import type { Campaigns } from "./campaigns.js";

function open(audit: Audit): Promise<Campaigns> {
  const campaigns = import("./campaigns.js").then(({ Campaigns }) => new Campaigns());
  audit.onClose(async () => (await campaigns).close());
  return campaigns;
}

/** The session's campaigns. The fuzzer is loaded on first use. */
export function getCampaigns(audit: Audit): Promise<Campaigns> {
  return audit.state(open);
}
