export type Child = Node | string | false | null | undefined | Child[];

type Attributes = Record<string, string | number | boolean | undefined>;
type Tags = HTMLElementTagNameMap;

/** The one way to make an element. Strings become text nodes, so that no text is ever markup. */
export function h<Tag extends keyof Tags>(
  tag: Tag,
  attributes: string | Attributes = "",
  ...children: Child[]
): Tags[Tag] {
  const element = document.createElement(tag);
  const all = typeof attributes === "string" ? { class: attributes || undefined } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (value !== undefined) element.setAttribute(name, `${value}`);
  }
  append(element, children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren();
  append(element, children);
}

function append(element: Element, children: Child[]): void {
  for (const child of children) {
    if (Array.isArray(child)) append(element, child);
    else if (child) element.append(child);
  }
}

export function button(
  attributes: string | Attributes,
  act: () => void,
  ...children: Child[]
): HTMLButtonElement {
  const element = h("button", attributes, ...children);
  element.type = "button";
  element.addEventListener("click", act);
  return element;
}

/** Styles are set as properties, since the page's policy forbids `style` attributes. */
export function styled<Styled extends HTMLElement>(
  element: Styled,
  style: Record<string, string | number>,
): Styled {
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, `${value}`);
  return element;
}

const drawn = new WeakMap<Element, string>();

/** Draws anew only if the data has changed, so that a refresh leaves what is open or selected. */
export function fillIfChanged(element: Element, data: unknown, draw: () => Child): void {
  const key = JSON.stringify(data);
  if (drawn.get(element) === key) return;
  drawn.set(element, key);
  fill(element, draw());
}
