import { createHmac, randomBytes } from "node:crypto";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { writeIfAbsent } from "./atomic.js";
import { userCache } from "./home.js";

const SECRET_BYTES = 32;

/** Signs working files with a secret of this user's, because a repository can ship their folder. */
export class Signer {
  readonly #format: string;
  /** Becomes the user's secret if there is none, and serves until it can be saved. */
  readonly #proposed = randomBytes(SECRET_BYTES);
  #secret: Buffer | undefined;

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
    this.#secret ??= await userSecret(this.#proposed);
    const signature = createHmac("sha256", this.#secret ?? this.#proposed)
      .update(this.#format + name)
      .update(body);
    return `${this.#format} ${signature.digest("hex")}\n`;
  }
}

/** Of processes that start together, all get the secret of the first. */
async function userSecret(proposed: Buffer): Promise<Buffer | undefined> {
  const path = join(userCache(), "cache-secret");
  const read = (): Promise<Buffer | undefined> => readFile(path).catch(() => undefined);
  const saved = await read();
  if (saved?.length === SECRET_BYTES) return saved;
  if (saved) await rm(path).catch(() => {});
  await writeIfAbsent(path, proposed, 0o600).catch(() => {});
  const first = await read();
  return first?.length === SECRET_BYTES ? first : undefined;
}
