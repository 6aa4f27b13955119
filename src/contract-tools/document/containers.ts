import { describeInput } from "../../abi/invalid-input.js";
import { CupelError } from "../../primitives/errors.js";
import { asFields, type Fields, isRecord, parseJson } from "../../primitives/json.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { NatSpec } from "../../project/syntax/natspec.js";
import type { JsonPath } from "./json-map.js";

/** An ABI's unchecked entries, with what the JSON around them says. */
export type FoundEntries = NatSpec & {
  entries: unknown[];
  path: JsonPath;
  contractName?: string | undefined;
  guessed?: string[];
};

type Candidate = { id: string; fields: Fields; path: JsonPath };

const FORMS =
  "Give a JSON array of entries, a Foundry, Hardhat, Truffle or solc artifact, an explorer's reply, or one signature on each line.";

/** Finds the ABI in whatever a compiler or an explorer wrapped it in. */
export function findEntries(json: unknown, contract?: string, path: JsonPath = []): FoundEntries {
  const value = unquoted(json);
  if (Array.isArray(value)) return { entries: value, path };
  if (!isRecord(value)) throw noAbi(`It is ${describeInput(value)}.`);
  if ("abi" in value || "ABI" in value) return getArtifact(value, path);
  if (isRecord(value.contracts)) {
    const chosen = choose(findCandidates(value.contracts, [...path, "contracts"]), contract);
    return { ...getArtifact(chosen.fields, chosen.path), contractName: nameIn(chosen.id) };
  }
  if (isRecord(value.output)) {
    const held = findEntries({ ...value.output, output: undefined }, contract, [...path, "output"]);
    return { ...held, contractName: held.contractName ?? getTarget(value) };
  }
  if ("result" in value) return getReply(value.result, [...path, "result"]);
  if ("type" in value || "inputs" in value) return { entries: [value], path };
  throw noAbi(`It has no field abi. ${FORMS}`);
}

/** Etherscan's `getabi` gives the ABI as a string, and `getsourcecode` a list of one contract. */
function getReply(result: unknown, path: JsonPath): FoundEntries {
  const value = unquoted(result);
  if (!Array.isArray(value)) throw noAbi(`The explorer's reply says ${describeInput(result)}.`);
  const [first] = value;
  const isContract = isRecord(first) && "ABI" in first;
  return isContract ? getArtifact(first, [...path, 0]) : { entries: value, path };
}

function getArtifact(fields: Fields, path: JsonPath): FoundEntries {
  const key = "abi" in fields ? "abi" : "ABI";
  const entries = unquoted(fields[key]);
  if (!Array.isArray(entries)) throw noAbi(`Its field ${key} is ${describeInput(entries)}.`);
  // Foundry's parsed `metadata` drops some comments that `rawMetadata` keeps.
  const metadata = asRecord(fields.rawMetadata ?? fields.metadata);
  const output = asRecord(metadata.output);
  const names = [fields.contractName, fields.ContractName, asRecord(fields.compilation).name];
  const guessed = Array.isArray(fields.guessed) ? fields.guessed : [];
  return {
    entries,
    path: [...path, key],
    contractName: names.find(isText) ?? getTarget(metadata),
    userdoc: unquoted(fields.userdoc ?? output.userdoc),
    devdoc: unquoted(fields.devdoc ?? output.devdoc),
    guessed: guessed.filter(isText),
  };
}

/** Standard JSON lists contracts by file and then name; `--combined-json` by `file:name`. */
function findCandidates(contracts: Fields, path: JsonPath): Candidate[] {
  return Object.entries(contracts).flatMap(([key, value]) => {
    const fields = asRecord(value);
    if ("abi" in fields && !isRecord(fields.abi)) return { id: key, fields, path: [...path, key] };
    return Object.entries(fields).map(([name, inner]) => {
      return { id: `${key}:${name}`, fields: asRecord(inner), path: [...path, key, name] };
    });
  });
}

function choose(candidates: Candidate[], contract: string | undefined): Candidate {
  const hasEntries = ({ fields }: Candidate): boolean => {
    const entries = unquoted(fields.abi);
    return Array.isArray(entries) && entries.length > 0;
  };
  const filled = candidates.filter(hasEntries);
  if (filled.length === 0) throw noAbi('No contract in it has one. Ask solc for the output "abi".');
  const matches = filled.filter(({ id }) => [undefined, id, nameIn(id)].includes(contract));
  const [only] = matches;
  if (only && matches.length === 1) return only;
  const ids = (only ? matches : filled).map(({ id }) => id);
  const choices = `Choose one with contract (--contract): ${sanitize(ids.join(", "), 800)}.`;
  if (only) throw new CupelError("AMBIGUOUS_CONTRACT", `It holds several contracts. ${choices}`);
  const hint = didYouMean(contract ?? "", ids.map(nameIn));
  const message = `It holds no contract ${describeInput(contract)}.${hint} ${choices}`;
  throw new CupelError("UNKNOWN_CONTRACT", message);
}

function getTarget(metadata: Fields): string | undefined {
  return Object.values(asRecord(asRecord(metadata.settings).compilationTarget)).find(isText);
}

function nameIn(id: string): string {
  return id.slice(id.lastIndexOf(":") + 1);
}

/** Compilers and explorers often put JSON inside a JSON string. */
function unquoted(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  return parseJson(value) ?? value;
}

export function asRecord(value: unknown): Fields {
  return asFields(unquoted(value));
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}

function noAbi(cause: string): CupelError {
  return new CupelError("INVALID_ARGUMENT", `It holds no ABI. ${cause}`);
}
