import { cut } from "../../abi/format.js";
import { groupBy } from "../../primitives/group-by.js";
import { sanitize, sanitizeLines } from "../../primitives/sanitize.js";
import type { CiCheck, CiJob } from "./job.js";

const LONGEST_TEXT = 100_000;
const ELEMENTS = { failed: "failure", error: "error", open: "skipped" } as const;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** JUnit XML, with only the elements and attributes that Jenkins's schema has. */
export function renderJunit({ command, checks, warnings }: CiJob, seconds: number): string {
  const suites = [...groupBy(checks, ({ suite }) => suite)].flatMap(([name, own]) => {
    const skipped = own.filter(({ outcome }) => outcome === "open").length;
    return [
      `  <testsuite${attributes({ name, ...countResults(own), skipped })}>`,
      ...own.flatMap(caseLines),
      ...(warnings.length > 0 ? [`    <system-err>${text(warnings.join("\n"))}</system-err>`] : []),
      "  </testsuite>",
    ];
  });
  const whole = { name: `cupel ${command}`, ...countResults(checks), time: seconds.toFixed(3) };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes(whole)}>`,
    ...suites,
    "</testsuites>",
    "",
  ].join("\n");
}

function countResults(checks: CiCheck[]): { tests: number; failures: number; errors: number } {
  const having = (wanted: CiCheck["outcome"]): number =>
    checks.filter(({ outcome }) => outcome === wanted).length;
  return { tests: checks.length, failures: having("failed"), errors: having("error") };
}

function caseLines({ suite, name, outcome, summary, details = summary }: CiCheck): string[] {
  const element = outcome === "passed" ? "system-out" : ELEMENTS[outcome];
  const message = outcome === "passed" ? "" : attributes({ message: summary });
  return [
    `    <testcase${attributes({ classname: suite, name })}>`,
    `      <${element}${message}>${text(details)}</${element}>`,
    "    </testcase>",
  ];
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escaped(sanitize(`${value}`, 1000))}"`)
    .join("");
}

/** Jenkins and GitLab take `[[ATTACHMENT|path]]` in output as an order to publish that file. */
function text(content: string): string {
  return escaped(sanitizeLines(cut(content, LONGEST_TEXT))).replace(/\[(?=\[ATTACHMENT)/gi, "[ ");
}

/** Sanitizing has taken out what XML forbids, but for two characters. */
function escaped(content: string): string {
  return content.replace(/[&<>"\uFFFE\uFFFF]/g, (character) => ENTITIES[character] ?? "\uFFFD");
}
