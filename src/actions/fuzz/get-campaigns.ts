import type { Session } from "../../session/session.js";
import type { Campaigns } from "./campaigns.js";

function open(session: Session): Promise<Campaigns> {
  return session.closeLater(import("./campaigns.js").then(({ Campaigns }) => new Campaigns()));
}

/** The session's campaigns. The fuzzer is loaded on first use. */
export function getCampaigns(session: Session): Promise<Campaigns> {
  return session.state(open);
}
