// Parsers of the flags that several commands have.

/** For a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** What is no port is refused where the server listens, as a bad configuration. */
export function parsePort(text: string): number {
  return /^\d+$/.test(text) ? Number(text) : Number.NaN;
}
