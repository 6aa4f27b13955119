// What every page has: its data, the bar at the top, the headline and the foot.
import type { PageEnvelope } from "../html/document.js";
import { button, type Child, fill, h } from "./dom.js";
import { prepareForPrint } from "./print.js";

export type Frame = { main: HTMLElement; listSections(): void };

async function readEnvelope<Data>(): Promise<PageEnvelope<Data>> {
  const embedded = JSON.parse(document.getElementById("data")?.textContent ?? "");
  if (typeof embedded !== "string") return embedded;
  const binary = atob(embedded);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(json).json();
}

export async function show<Data>(
  kind: string,
  draw: (data: Data, frame: Frame) => void,
): Promise<void> {
  const { data, version, writtenAt } = await readEnvelope<Data>();
  const main = h("main");
  const nav = h("nav", { "aria-label": "Sections" });
  let listed = "";
  const listSections = (): void => {
    const sections = [...main.querySelectorAll<HTMLElement>("[data-title]:not([hidden])")];
    const titles = sections.map(({ dataset }) => dataset.title).join();
    if (titles === listed) return;
    listed = titles;
    const link = (section: HTMLElement): Child =>
      button("link", () => goTo(section), section.dataset.title);
    fill(nav, sections.map(link));
  };
  const time = writtenAt && ` on ${writtenAt.slice(0, 10)} at ${writtenAt.slice(11, 16)} UTC`;
  document.body.append(
    h("header", "bar", h("p", "brand", h("b", "", "cupel"), ` ${kind}`), nav),
    main,
    h("footer", "", time ? `Written by cupel ${version}${time}.` : `Served by cupel ${version}.`),
  );
  prepareForPrint();
  draw(data, { main, listSections });
  listSections();
}

export function goTo(element: HTMLElement): void {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView();
}
