import type { Session } from "../../session/session.js";
import type { Campaigns } from "./campaigns.js";

function open(session: Session): Promise<Campaigns> {
  const campaigns = import("./campaigns.js").then(({ Campaigns }) => new Campaigns());
  session.onClose(async () => (await campaigns).close());
  return campaigns;
}

/** The session's campaigns. The fuzzer is loaded on first use. */
export function getCampaigns(session: Session): Promise<Campaigns> {
  return session.state(open);
}
