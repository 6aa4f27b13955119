import { gzipSync } from "node:zlib";
import { CupelError } from "../../primitives/errors.js";

const BLOCK = 512;
const LONGEST_PATH = 100;

/** A gzipped ustar archive with no dates in it, so that the same files give the same bytes. */
export function tarball(files: Map<string, Uint8Array>): Uint8Array {
  const blocks = [...files].flatMap(([path, content]) => [
    header(path, content.length),
    content,
    Buffer.alloc(-content.length & (BLOCK - 1)),
  ]);
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]));
}

function header(path: string, size: number): Buffer {
  if (Buffer.byteLength(path) > LONGEST_PATH) {
    throw new CupelError("INTERNAL_ERROR", `${path} is too long a path for an archive.`);
  }
  const block = Buffer.alloc(BLOCK);
  const octal = (value: number, offset: number, digits: number): void => {
    block.write(`${value.toString(8).padStart(digits, "0")}\0`, offset);
  };
  block.write(path, 0);
  octal(0o644, 100, 7);
  octal(0, 108, 7);
  octal(0, 116, 7);
  octal(size, 124, 11);
  octal(0, 136, 11);
  // The checksum counts its own field as spaces.
  block.fill(" ", 148, 156);
  block.write("0", 156);
  block.write("ustar\u000000", 257);
  const checksum = block.reduce((sum, byte) => sum + byte, 0);
  octal(checksum, 148, 6);
  return block;
}
