import type { CampaignPage } from "../html/campaign-data.js";
import { CampaignView } from "./campaign/campaign.js";
import { show } from "./frame.js";

void show<CampaignPage>("campaign", (page, { main }) => {
  const view = new CampaignView();
  main.append(view.element);
  view.update(page);
});
