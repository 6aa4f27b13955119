import { listBuilds, type Target } from "../../fuzz/campaign/target.js";
import { coverageText } from "../../fuzz/coverage/files.js";
import { CupelError } from "../../primitives/errors.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Contract } from "../../project/types.js";
import type { ShowCoverageAction } from "../../schemas/fuzz/show-coverage.js";
import { waitUntilLive } from "./get-campaigns.js";

const MAX_CHARACTERS = 200_000;

/** The file of one contract, with each line marked by how the calls that ran it ended. */
export const annotateCoverage: ShowCoverageAction = async (session, input, task) => {
  const { campaign, live } = await waitUntilLive(session, input.campaignId, task);
  const { path } = await contractNamed(input.contract, live.target);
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
};

async function contractNamed(wanted: string, target: Target): Promise<Contract> {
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
