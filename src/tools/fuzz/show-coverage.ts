import { z } from "zod";
import { deployed } from "../../actions/fuzz/live-campaign.js";
import type { Target } from "../../fuzz/campaign/target.js";
import { CupelError } from "../../primitives/errors.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Contract } from "../../project/types.js";
import { campaignId } from "../../schemas/campaign-status.js";
import { defineTool } from "../tool.js";

const MAX_CHARACTERS = 200_000;

async function contractNamed(wanted: string, target: Target): Promise<Contract> {
  const { listBuilds } = await import("../../fuzz/campaign/target.js");
  const all = new Map(
    listBuilds(target).flatMap(({ contracts }) => contracts.map((c) => [c.id, c])),
  );
  const [only, ...rivals] = [...all.values()].filter(
    ({ id, name }) =>
      name === wanted || `/${id}`.endsWith(`/${wanted}`) || wanted.endsWith(`/${id}`),
  );
  if (only && rivals.length === 0) return only;
  if (only) {
    const ids = sanitize([only, ...rivals].map(({ id }) => id).join(", "), 1000);
    throw new CupelError("AMBIGUOUS_CONTRACT", `That name matches ${ids}. Pass the full name.`);
  }
  const names = [...all.values()].map(({ name }) => name);
  const hint =
    didYouMean(wanted, names) || ` The target is ${sanitize(target.build.contract.name)}.`;
  throw new CupelError(
    "UNKNOWN_CONTRACT",
    `No contract by that name: ${sanitize(wanted, 120)}.${hint}`,
  );
}

export const showCoverage = defineTool({
  name: "show_coverage",
  title: "Show a campaign's coverage",
  group: "fuzz",
  effect: "none",
  description:
    "The file of one contract, with each line marked by how the calls that ran it ended: " +
    "* success, r revert, o out of gas, e another error. A line without a mark never ran.",
  input: z.object({
    contract: z.string().trim().min(1).describe("Name or path/File.sol:Name."),
    campaignId,
  }),
  output: z.object({
    path: z.string(),
    text: z.string(),
    linesWithCode: z.number(),
    unreached: z.array(z.number()).describe("The lines with code that never ran."),
  }),

  async run(session, { contract, campaignId }, task) {
    const { campaign, live } = await deployed(session, campaignId, task);
    const { coverageText } = await import("../../fuzz/coverage/files.js");
    const { path } = await contractNamed(contract, live.target);
    const file = campaign.lineCoverage().find((one) => one.path === path);
    if (!file) {
      const message = `${sanitize(path)} has no coverage: coverageExcludes leaves it out, or its source is not known.`;
      throw new CupelError("FILE_NOT_FOUND", message);
    }
    const whole = coverageText(file);
    const kept = whole.slice(0, whole.lastIndexOf("\n", MAX_CHARACTERS) + 1);
    const cut = `… cut at ${kept.length} of ${whole.length} characters. dump_lcov has every line.\n`;
    const unreached = [...file.lines].filter(([, { hits }]) => hits === 0).map(([line]) => line);
    return {
      path: sanitize(path),
      text: kept === whole ? whole : kept + cut,
      linesWithCode: file.lines.size,
      unreached: unreached.sort((a, b) => a - b),
    };
  },
  // No line of the source can close the fence, since each starts with its number.
  render: ({ text }) => `\`\`\`\n${text}\`\`\``,
});
