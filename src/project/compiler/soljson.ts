/** What we use of a JavaScript build of solc. The C interface got its present names in 0.5 and 0.6. */
export type Soljson = {
  cwrap(name: string, returns: "string", takes: "number"[]): (...pointers: number[]) => string;
  lengthBytesUTF8(text: string): number;
  stringToUTF8(text: string, pointer: number, size: number): void;
  _solidity_compile?: unknown;
  _solidity_alloc?(size: number): number;
  _solidity_reset?(): void;
  _malloc(size: number): number;
  _free?(pointer: number): void;
};

/**
 * Compiles standard JSON that holds all its sources. solc's own wrapper passes the input on the
 * compiler's stack, which overflows at about 1.3 MB.
 */
export function compileOnHeap(soljson: Soljson, input: string): string {
  const entry = soljson._solidity_compile ? "solidity_compile" : "compileStandard";
  const compile = soljson.cwrap(entry, "string", ["number", "number", "number"]);
  const size = soljson.lengthBytesUTF8(input) + 1;
  const pointer = (soljson._solidity_alloc ?? soljson._malloc)(size);
  soljson.stringToUTF8(input, pointer, size);
  const output = compile(pointer, 0, 0);
  if (soljson._solidity_reset) soljson._solidity_reset();
  else soljson._free?.(pointer);
  return output;
}
