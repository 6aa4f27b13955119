// Where campaigns make themselves known to workers. All of it expires unless it is kept up.
import { z } from "zod";
import { parseJson } from "../../primitives/json.js";
import { LIFETIME_MS, NAME, PROTOCOL_VERSION } from "./mailbox.js";
import type { ValkeyConnections } from "./server.js";

/** Its form never changes. `name` is that of the coordinator's mailbox. */
export type CampaignListing = z.infer<typeof NOTICE> & { name: string };

const NOTICE = z.object({
  protocolVersion: z.string().regex(/^[!-~]{1,40}$/),
  contract: z.string(),
  workers: z.int().nonnegative(),
});

const CAMPAIGNS = "cupel:campaigns";
export const LISTING_MS = 8000;
const MAX_CAMPAIGNS = 1000;

function noticeKey(name: string): string {
  return `cupel:notice:${name}`;
}

function planKey(name: string): string {
  return `cupel:plan:${name}`;
}

/** Puts back whatever the server has lost. */
export async function publishListing(
  server: ValkeyConnections,
  { name, contract, workers }: Omit<CampaignListing, "protocolVersion">,
  plan: Buffer,
): Promise<void> {
  const { commands } = server;
  const listing = JSON.stringify({ protocolVersion: PROTOCOL_VERSION, contract, workers });
  await server.attempt(async () => {
    if ((await commands.pexpire(planKey(name), LIFETIME_MS)) === 0)
      await commands.set(planKey(name), plan, "PX", LIFETIME_MS);
    await Promise.all([
      commands.set(noticeKey(name), listing, "PX", LISTING_MS),
      commands.sadd(CAMPAIGNS, name),
      commands.pexpire(CAMPAIGNS, LIFETIME_MS),
    ]);
  });
}

export async function removeListing(server: ValkeyConnections, name: string): Promise<void> {
  const { commands } = server;
  await server.attempt(() =>
    Promise.all([commands.del(noticeKey(name), planKey(name)), commands.srem(CAMPAIGNS, name)]),
  );
}

export async function fetchListings(server: ValkeyConnections): Promise<CampaignListing[]> {
  const { commands } = server;
  const listings = await server.attempt(async () => {
    const listed = await commands.srandmember(CAMPAIGNS, MAX_CAMPAIGNS);
    const names = listed.filter((name) => NAME.test(name));
    const texts = names.length > 0 ? await commands.mget(names.map(noticeKey)) : [];
    const expired = names.filter((_, index) => texts[index] === null);
    if (expired.length > 0) await commands.srem(CAMPAIGNS, expired);
    return names.flatMap((name, index) => {
      const listing = NOTICE.safeParse(parseJson(texts[index] ?? "")).data;
      return listing ? [{ ...listing, name }] : [];
    });
  });
  return listings ?? [];
}

export async function fetchPlan(
  server: ValkeyConnections,
  name: string,
): Promise<Buffer | undefined> {
  return (await server.attempt(() => server.commands.getBuffer(planKey(name)))) ?? undefined;
}
