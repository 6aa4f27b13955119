import { createHmac, randomBytes } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { userCache } from "./home.js";

const SECRET_BYTES = 32;

/** Signs working files with a secret of this user's, because a repository can ship their folder. */
export class Signer {
  readonly #format: string;
  #secret: Promise<Buffer> | undefined;

  constructor(format: string) {
    this.#format = format;
  }

  /** The body after a line with the format and the signature. */
  async seal(name: string, body: Uint8Array): Promise<Buffer> {
    return Buffer.concat([Buffer.from(await this.#header(name, body)), body]);
  }

  /** The body, unless the file is forged, corrupt or of another format. */
  async open(name: string, file: Buffer): Promise<Buffer | undefined> {
    const body = file.subarray(file.indexOf("\n") + 1);
    const header = file.toString("latin1", 0, file.length - body.length);
    return header === (await this.#header(name, body)) ? body : undefined;
  }

  async #header(name: string, body: Uint8Array): Promise<string> {
    this.#secret ??= userSecret();
    const signature = createHmac("sha256", await this.#secret)
      .update(this.#format + name)
      .update(body);
    return `${this.#format} ${signature.digest("hex")}\n`;
  }
}

async function userSecret(): Promise<Buffer> {
  const path = join(userCache(), "cache-secret");
  const saved = await readFile(path).catch(() => undefined);
  if (saved?.length === SECRET_BYTES) return saved;
  const secret = randomBytes(SECRET_BYTES);
  try {
    await mkdir(userCache(), { recursive: true });
    await writeFile(path, secret, { mode: 0o600, flag: saved ? "w" : "wx" });
    return secret;
  } catch {
    // Another process was first, or there is nowhere to keep a secret beyond this run.
    const theirs = await readFile(path).catch(() => undefined);
    return theirs?.length === SECRET_BYTES ? theirs : secret;
  }
}
