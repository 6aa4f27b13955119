import { groupedCount } from "../../primitives/wording.js";
import type { PageCheck, VerificationPage } from "../html/storage.js";
import { button, type Child, fill, h } from "./dom.js";
import { goTo, show } from "./frame.js";
import { badge, code, headline, table } from "./parts.js";
import { drawVerdict, verdictBadge } from "./verdict.js";

function drawCheck(check: PageCheck): Child {
  if ("verdict" in check) return drawVerdict(check.verdict, check.file);
  return headline(badge("bad", "Not verified"), check.file, h("p", "lines", check.error));
}

/** 0 for what failed, 1 for what is checked only in part, 2 for the rest. */
function getRank(check: PageCheck): number {
  if (!("verdict" in check)) return 0;
  if (check.verdict.status === "partial") return 1;
  return check.verdict.verified ? 2 : 0;
}

function overall(checks: PageCheck[]): HTMLElement {
  const count = (rank: number): number => checks.filter((it) => getRank(it) === rank).length;
  const all = groupedCount(checks.length, "check");
  if (count(0) > 0) return headline(badge("bad", "Not verified"), `${count(0)} of ${all} failed`);
  if (count(1) === 0) return headline(badge("good", "Verified"), `All ${all} hold`);
  return headline(
    badge("warning", "Not verified: partial"),
    `${count(1)} of ${all} left something out`,
  );
}

void show<VerificationPage>("verification", ({ checks }, { main }) => {
  const [only] = checks;
  if (only && checks.length === 1) return fill(main, drawCheck(only));

  const parts = checks
    .toSorted((a, b) => getRank(a) - getRank(b))
    .map((check) => ({ check, article: h("article", "", drawCheck(check)) }));
  const rows = parts.map(({ check, article }) => {
    const verdict = "verdict" in check ? check.verdict : undefined;
    // The table leads to each check, so the bar does not repeat their sections.
    for (const part of article.querySelectorAll("section")) part.removeAttribute("data-title");
    return [
      verdict ? verdictBadge(verdict) : badge("bad", "Not verified"),
      button("link", () => goTo(article), verdict?.contract ?? verdict?.address ?? "Error"),
      code(verdict?.address),
      code(check.file),
    ];
  });
  const articles = parts.map(({ article }) => article);
  fill(main, overall(checks), table(["Verdict", "Contract", "Address", "File"], rows), articles);
});
