// The pieces that give all pages one look.
import { type Child, h, styled } from "./dom.js";

export type Tone = "good" | "bad" | "warning" | "plain";
export type Fact = [label: string, value: Child];

/** Each tone has a sign of its own, so that none depends on colour. */
const SIGNS: Record<Tone, string> = { good: "✓", bad: "✕", warning: "!", plain: "•" };

export function sign(tone: Tone): HTMLElement {
  return h("span", { class: `sign ${tone}`, "aria-hidden": true }, SIGNS[tone]);
}

export function badge(tone: Tone, text: string): HTMLElement {
  return h("span", `badge ${tone}`, sign(tone), text);
}

export function code(text: string | undefined): Child {
  return text !== undefined && h("code", "", text);
}

export function muted(...children: Child[]): HTMLElement {
  return h("span", "muted", children);
}

export function headline(verdict: HTMLElement, title: Child, ...below: Child[]): HTMLElement {
  return h("div", "headline", h("h1", "", verdict, " ", h("span", "", title)), below);
}

/** A fact with no value is left out. */
export function facts(layout: "across" | "down", list: Fact[]): HTMLElement {
  const pair = ([label, value]: Fact): Child =>
    value && h("div", "", h("dt", "", label), h("dd", "", value));
  return h("dl", `facts ${layout}`, list.map(pair));
}

export function notices(tone: Tone, label: string, lines: string[]): Child {
  return lines.map((line) =>
    h("p", `notice ${tone}`, sign(tone), h("span", "", h("b", "", `${label} `), line)),
  );
}

export function section(title: string, ...children: Child[]): HTMLElement {
  return h("section", { "data-title": title, "aria-label": title }, h("h2", "", title), children);
}

export function list(lines: string[], tone: Tone = "plain"): HTMLElement {
  const items = lines.map((line) => h("li", "", sign(tone), h("span", "", line)));
  return h("ul", "list", items);
}

export function hint(...children: Child[]): HTMLElement {
  return h("p", "hint", children);
}

/** A heading that starts with `#` is that of a column of numbers. */
export function table(headings: string[], rows: Child[][], className = ""): HTMLElement {
  const columns = headings.map((heading) => ({
    label: heading.replace(/^#/, ""),
    kind: heading.startsWith("#") ? "number" : undefined,
  }));
  const head = columns.map(({ label, kind }) => h("th", { scope: "col", class: kind }, label));
  const cell = (content: Child, index: number): Child =>
    h("td", { class: columns[index]?.kind, "data-label": columns[index]?.label }, content);
  const body = rows.map((row) => h("tr", "", row.map(cell)));
  return h("table", className, h("thead", "", h("tr", "", head)), h("tbody", "", body));
}

/** A share as a bar. The number always stands beside it. */
export function meter(part: number, whole: number, tone: Tone): HTMLElement {
  const width = `${whole === 0 ? 0 : (100 * part) / whole}%`;
  return h("span", { class: `meter ${tone}`, "aria-hidden": true }, styled(h("i"), { width }));
}
