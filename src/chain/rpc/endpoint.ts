import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";

const HIDDEN = "[hidden]";
/** Shorter parts of a path or query (`v2`, `eth`, `rpc`) are ordinary words, not keys. */
const SHORTEST_KEY = 5;

/** A node's URL. Providers put keys in its path, query or userinfo, so only its origin is shown. */
export class Endpoint {
  /** Without userinfo, which travels in `authorization`. */
  readonly #url: URL;
  readonly #authorization: string | undefined;
  readonly #secrets: RegExp | undefined;
  readonly label: string;
  readonly isLoopback: boolean;

  constructor(text: string) {
    const url = parseUrl(text);
    const { username, password, pathname, search } = url;
    const login = Buffer.from(`${decoded(username)}:${decoded(password)}`).toString("base64");
    this.#authorization = username || password ? `Basic ${login}` : undefined;
    this.#secrets = toPattern(getSecrets(url, this.#authorization ? login : ""));
    url.username = "";
    url.password = "";
    this.#url = url;
    this.label = pathname === "/" && !search ? url.origin : `${url.origin}/${HIDDEN}`;
    this.isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  }

  /** Equal for two spellings of one node's address. Holds the key: never show it. */
  get identity(): string {
    const host = this.#url.hostname.replace(/^localhost$/, "127.0.0.1");
    const { protocol, port, pathname, search } = this.#url;
    return [protocol, host, port, pathname, search, this.#authorization].join(" ");
  }

  get target(): { url: URL; authorization: string | undefined } {
    return { url: this.#url, authorization: this.#authorization };
  }

  /** Sanitizes a node's own words, which may repeat the URL of any of these endpoints. */
  static quote(text: string, ...endpoints: (Endpoint | undefined)[]): string {
    // Keys go before the text is cut, or the cut could leave half of one.
    let line = sanitize(text, Number.POSITIVE_INFINITY);
    // An Anvil that someone else started echoes the URL that it forks, which we were never told.
    line = line.replace(/\b((?:https?|wss?):\/\/)([^\s"'<>)]+)/gi, withoutKey);
    for (const endpoint of endpoints) {
      if (endpoint === undefined) continue;
      if (endpoint.#secrets) line = line.replace(endpoint.#secrets, HIDDEN);
    }
    return sanitize(line);
  }
}

function withoutKey(_match: string, scheme: string, rest: string): string {
  const end = rest.search(/[/?#]/);
  const authority = end < 0 ? rest : rest.slice(0, end);
  const host = authority.slice(authority.lastIndexOf("@") + 1);
  return end < 0 || end === rest.length - 1 ? `${scheme}${host}` : `${scheme}${host}/${HIDDEN}`;
}

function parseUrl(text: string): URL {
  const trimmed = text.trim();
  const isBareLoopback = /^(localhost|127(\.\d+){3}|\[::1\]):\d+\/?$/.test(trimmed);
  const full = isBareLoopback ? `http://${trimmed}` : trimmed;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  // The text is not repeated: a mistyped URL still holds its key.
  const problem = /^wss?:/i.test(trimmed)
    ? "is a WebSocket URL. Give the node's http:// or https:// URL"
    : "is not a valid http:// or https:// URL. Give one such as http://127.0.0.1:8545, or a network's name";
  throw new CupelError("INVALID_ARGUMENT", `The node's address ${problem}.`);
}

function getSecrets(url: URL, login: string): string[] {
  const parts = `${url.pathname}${url.search}`.split(/[/?&=]/);
  const values = [...url.searchParams.values()];
  const keys = [...parts, ...values].filter((part) => part.length >= SHORTEST_KEY);
  const path = url.pathname === "/" ? "" : url.pathname;
  const user = url.password && url.username.length < SHORTEST_KEY ? "" : url.username;
  return [path, url.search, user, url.password, login, ...keys]
    .filter(Boolean)
    .flatMap((secret) => [secret, decoded(secret), encodeURIComponent(decoded(secret))]);
}

function toPattern(secrets: string[]): RegExp | undefined {
  if (secrets.length === 0) return undefined;
  const longestFirst = [...new Set(secrets)].sort((a, b) => b.length - a.length);
  const escaped = longestFirst.map((secret) => secret.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(escaped.join("|"), "gi");
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function isUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

/** A user's name, a query, or a part of the path that is too long to be a word. */
export const URL_WITH_KEY =
  /(https?|wss?):\/\/[^\s"'/]{0,300}(@|\/[^\s"']{0,300}(\?|(?=[\w-]{0,99}\d)[\w-]{20})|\?)/i;
