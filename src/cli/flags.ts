// Parsers of the flags that several commands have.
import { InvalidArgumentError } from "commander";

/** `--rpc "$RPC_URL"` with that variable unset must not pass for the default chain. */
export function parseNode(text: string): string {
  if (text.trim() !== "") return text;
  throw new InvalidArgumentError("It is empty. If it comes from a variable, set that.");
}

/** For a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For a flag that may be repeated, and may list several values with commas. */
export function collectList(values: string, earlier: string[] = []): string[] {
  return [...earlier, ...values.split(",").map((value) => value.trim())];
}

/** What is no port is refused where the server listens, as a bad configuration. */
export function parsePort(text: string): number {
  return /^\d+$/.test(text) ? Number(text) : Number.NaN;
}

/** `NAME=value`, or `NAME` for the value that the environment has. */
export function parseVariable(text: string): [name: string, value?: string] {
  const [, name, value] = /^([\w.-]+)=(.*)$/s.exec(text) ?? [];
  return name === undefined ? [text] : [name, value];
}
