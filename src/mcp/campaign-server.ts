import { setTimeout as sleep } from "node:timers/promises";
import { getCampaigns } from "../actions/fuzz/get-campaigns.js";
import { ECHIDNA_TOOLS } from "../compat/echidna.js";
import type { Campaign } from "../fuzz/campaign/campaign.js";
import { Session } from "../session/session.js";
import { listen } from "./http.js";
import { resolveServerOptions } from "./options.js";
import type { ServedTools } from "./protocol.js";
import { Toolbox } from "./toolbox.js";

type CampaignServer = {
  url: string;
  campaign: Campaign;
  /** Gives a client that has been calling, or a page, the time to learn how the campaign ended. */
  linger(signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
};

const SILENCE_MS = 5000;
const LONGEST_LINGER_MS = 60_000;

/** Echidna's tools at `/mcp`, and all of cupel's at `/mcp/cupel`. The port is taken before `start`. */
export async function serveCampaign(
  project: string,
  port: number,
  start: () => Campaign,
): Promise<CampaignServer> {
  const settings = resolveServerOptions({ project });
  const session = new Session(settings.session);
  const campaigns = await getCampaigns(session);
  const echidnas = new Toolbox(session, settings, ECHIDNA_TOOLS);
  const ours = new Toolbox(session, settings);
  const offers = {
    "/mcp": { toolbox: async () => echidnas, subject: "campaign", hasPrompts: false },
    "/mcp/cupel": { toolbox: async () => ours, subject: "project", hasPrompts: true },
  } satisfies Record<string, ServedTools>;
  const listener = await listen(offers, port, session);
  const { campaign } = campaigns.add(start());
  return {
    url: listener.url,
    campaign,
    async linger(signal) {
      const endedAt = performance.now();
      const isWanted = (): boolean => {
        const [now, heardAt] = [performance.now(), listener.heardAt()];
        const isWatched = now - (listener.watchedAt() ?? -SILENCE_MS) < SILENCE_MS;
        if (isWatched && now < endedAt + SILENCE_MS) return true;
        if (heardAt === undefined || now > endedAt + LONGEST_LINGER_MS) return false;
        return now < Math.max(heardAt, endedAt) + SILENCE_MS;
      };
      while (isWanted() && !signal.aborted) await sleep(100);
    },
    async close() {
      await listener.close();
      await session.close();
    },
  };
}
