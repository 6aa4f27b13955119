// A format is named `kind-version`, and a file that has one starts with that name and a space.
import { open, stat } from "node:fs/promises";

const NAME = /^([a-z-]{1,40})-(\d{1,9})(?= |$)/;
const HEAD_BYTES = 64;

/** The format that `head` starts with, if it is a later version of `known`. */
export function newerFormat(head: string, known: string): string | undefined {
  const [name, kind, version] = NAME.exec(head) ?? [];
  const [, knownKind, knownVersion] = NAME.exec(known) ?? [];
  return kind === knownKind && Number(version) > Number(knownVersion) ? name : undefined;
}

/** A file that has one belongs to a later cupel, and must be left as it is. */
export async function readNewerFormat(path: string, known: string): Promise<string | undefined> {
  try {
    // Opening a pipe would wait for ever.
    if (!(await stat(path)).isFile()) return undefined;
    const file = await open(path);
    const read = file.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0);
    const { buffer } = await read.finally(() => file.close());
    return newerFormat(buffer.toString("latin1"), known);
  } catch {
    return undefined;
  }
}

export function describeNewer(format: string, known: string): string {
  return `is in the format ${format}, and this version of cupel reads ${known}`;
}
