import { isIP } from "node:net";
import type { RedisOptions } from "ioredis";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";

const DEFAULT_PORT = 6379;

/** The text is not repeated: a mistyped URL still holds its password. */
function refusal(problem: string): CupelError {
  const message = `The URL after --redis ${problem}. Write it like redis://host:6379 or rediss://user:password@host:6380/0, with the password percent-encoded.`;
  return new CupelError("INVALID_ARGUMENT", message);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw refusal("has a % that starts no escape");
  }
}

/** Where a Valkey or Redis server is. */
export class ServerAddress {
  /** Without the user and the password. */
  readonly label: string;
  readonly #options: RedisOptions;

  constructor(text: string) {
    const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
    if (!url || !/^(redis|valkey)s?:$/.test(url.protocol) || !url.hostname)
      throw refusal("is not a redis://, rediss://, valkey:// or valkeys:// URL");
    if (url.search || url.hash || !/^(\/\d{0,5})?$/.test(url.pathname))
      throw refusal("has more after its host than a database's number");
    const host = url.hostname.replace(/^\[|\]$/g, "");
    const port = Number(url.port || DEFAULT_PORT);
    const db = Number(url.pathname.slice(1));
    const isTls = ["rediss:", "valkeys:"].includes(url.protocol);
    // As valkey-cli has it, one word before the @ is a password, unless a colon follows it.
    const hasUser = url.password !== "" || /\/\/[^/]*:@/.test(text);
    const [username, password] = hasUser ? [url.username, url.password] : ["", url.username];
    this.label = `${url.protocol}//${url.hostname}:${port}${db ? `/${db}` : ""}`;
    this.#options = {
      host,
      port,
      db,
      ...(username && { username: decoded(username) }),
      ...(password && { password: decoded(password) }),
      ...(isTls && { tls: isIP(host) ? {} : { servername: host } }),
    };
  }

  get options(): RedisOptions {
    return this.#options;
  }

  /** Sanitizes the server's words, which may repeat a command and so the password. */
  quote(text: string): string {
    const { password } = this.#options;
    const said = text.replace(/,? with args beginning with.*/s, "");
    return sanitize(password ? said.replaceAll(password, "[hidden]") : said).replace(/\.$/, "");
  }
}
