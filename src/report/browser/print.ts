// Paper cannot scroll or unfold, so what is drawn on demand is drawn in full before printing.
import { type Child, fill, h } from "./dom.js";

const drawers = new WeakMap<Element, () => void>();

/** Content for paper only. */
export function printed(draw: () => Child): HTMLElement {
  const element = h("div", "printed");
  drawers.set(element, () => fill(element, draw()));
  return element;
}

/** A part that folds, and is drawn when it is first opened. */
export function disclosure(summary: Child, draw: () => Child, isOpen = false): HTMLDetailsElement {
  const element = h("details", "", h("summary", "", summary));
  const drawOnce = (): void => {
    if (element.children.length === 1) element.append(h("div", "disclosed", draw()));
  };
  drawers.set(element, drawOnce);
  element.addEventListener("toggle", drawOnce);
  element.open = isOpen;
  if (isOpen) drawOnce();
  return element;
}

export function prepareForPrint(): void {
  const opened: HTMLDetailsElement[] = [];
  addEventListener("beforeprint", () => {
    // The collection is live, so it reaches what is drawn on the way.
    for (const details of document.getElementsByTagName("details")) {
      if (details.open) continue;
      drawers.get(details)?.();
      details.open = true;
      opened.push(details);
    }
    for (const element of document.querySelectorAll(".printed")) drawers.get(element)?.();
  });
  addEventListener("afterprint", () => {
    for (const details of opened.splice(0)) details.open = false;
    for (const element of document.querySelectorAll(".printed")) element.replaceChildren();
  });
}
