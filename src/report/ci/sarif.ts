import { pathToFileURL } from "node:url";
import { cut } from "../../abi/format.js";
import { sanitizeLines } from "../../primitives/sanitize.js";
import { VERSION } from "../../primitives/version.js";
import { isInside, portable } from "../../project/sources/paths.js";
import { contentKey } from "../../store/cache.js";
import { type CiCheck, type CiJob, RULES } from "./job.js";

const SCHEMA =
  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const LONGEST_MESSAGE = 4000;
const HELP = {
  fuzz: "The message has the calls that lead here. Run cupel fuzz again to see their trace.",
  test: "The message says why it fails. Run cupel test with --match for its trace.",
  verify: "The message says what differs, and what was not checked. Run cupel verify on this file.",
};

/** SARIF 2.1.0 with what GitHub's code scanning requires. Paths are from `root`, the repository's. */
export function renderSarif(job: CiJob, root: string): string {
  const { command, checks, warnings, interruption } = job;
  const ids = [...new Set(checks.flatMap(({ finding }) => finding?.rule ?? []))];
  const rules = ids.map((id) => ({
    id: `cupel/${id}`,
    shortDescription: { text: RULES[id] },
    fullDescription: { text: RULES[id] },
    help: { text: HELP[command] },
  }));
  const errors = checks
    .filter(({ outcome }) => outcome === "error")
    .map(({ name, summary }) => `${name}: ${summary}`);
  if (interruption) errors.push(interruption);
  const toolExecutionNotifications = [
    ...errors.map((error) => ({ level: "error", message: toMessage(error) })),
    ...warnings.map((warning) => ({ level: "warning", message: toMessage(warning) })),
  ];
  const run = {
    tool: { driver: { name: "cupel", semanticVersion: VERSION, rules } },
    invocations: [{ executionSuccessful: errors.length === 0, toolExecutionNotifications }],
    results: checks.flatMap((check) => getResult(check, root) ?? []),
  };
  return `${JSON.stringify({ $schema: SCHEMA, version: "2.1.0", runs: [run] }, null, 2)}\n`;
}

function getResult(check: CiCheck, root: string): object | undefined {
  const { suite, name, outcome, summary, details = summary, finding } = check;
  if (!finding) return undefined;
  const { path, line } = finding.place;
  const artifactLocation = { uri: getUri(path, root) };
  return {
    ruleId: `cupel/${finding.rule}`,
    level: outcome === "failed" ? "error" : "warning",
    message: toMessage(details),
    locations: [{ physicalLocation: { artifactLocation, region: { startLine: line } } }],
    // By the check and not the line, so that two which fail at one place stay two alerts.
    partialFingerprints: { primaryLocationLineHash: contentKey(suite, name).slice(0, 16) },
  };
}

function getUri(path: string, root: string): string {
  if (!isInside(root, path)) return pathToFileURL(path).href;
  // A lone surrogate cannot be encoded.
  const parts = Buffer.from(portable(root, path)).toString().split("/");
  return parts.map(encodeURIComponent).join("/");
}

/** In a message, brackets make a link and braces a placeholder. */
function toMessage(content: string): { text: string } {
  const shown = sanitizeLines(cut(content, LONGEST_MESSAGE));
  return { text: shown.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&") };
}
