// `solidity-ast` is not installed with cupel, so no type that the package exports may lead here.
import type { Node, YulNode } from "solidity-ast/node.js";
import { descendants } from "../code-nodes.js";
import type { Span } from "../source-index.js";

export type AnyNode = Node | YulNode;

export function getSpan({ src }: { src: string }): Span {
  const colon = src.indexOf(":");
  const start = Number(src.slice(0, colon));
  return { start, end: start + Number.parseInt(src.slice(colon + 1), 10) };
}

/** Some nodes and all those under them, in the order of the text, parents first. */
export function listNodes(roots: AnyNode[]): AnyNode[] {
  return descendants<AnyNode>(roots)
    .map((node) => ({ node, start: Number.parseInt(node.src, 10) }))
    .sort((a, b) => a.start - b.start)
    .map(({ node }) => node);
}

/** The text of a string literal, unless it is written in hex or is no UTF-8. */
export function getString(node: AnyNode | undefined): string | undefined {
  if (node?.nodeType !== "Literal" && node?.nodeType !== "YulLiteral") return undefined;
  const isText = node.kind === "string" || node.kind === "unicodeString";
  return isText ? (node.value ?? undefined) : undefined;
}

/** The last name of `name` or `something.name`. */
export function getName(node: AnyNode): string | undefined {
  if (node.nodeType === "MemberAccess") return node.memberName;
  return node.nodeType === "Identifier" ? node.name : undefined;
}

/** An object without the fields that are undefined or empty lists, which only take room. */
export function compact<Fields extends object>(fields: Fields): Fields {
  const kept = Object.entries(fields).filter(([, value]) =>
    Array.isArray(value) ? value.length > 0 : value !== undefined,
  );
  return Object.fromEntries(kept) as Fields;
}

/** Finds what the AST has no node for: brackets, semicolons and keywords. */
export class Punctuation {
  /** As Latin-1, each byte is one character. */
  readonly #bytes: string;

  constructor(content: string) {
    this.#bytes = Buffer.from(content).toString("latin1");
  }

  /** Where a pattern first matches from an offset on, outside comments. No string may be between. */
  find(pattern: RegExp, from: number): Span {
    const search = new RegExp(String.raw`//[^\r\n]*|/\*.*?\*/|(${pattern.source})`, "gs");
    search.lastIndex = from;
    for (let match = search.exec(this.#bytes); match; match = search.exec(this.#bytes)) {
      if (match[1]) return { start: match.index, end: search.lastIndex };
    }
    return { start: from, end: from };
  }
}
