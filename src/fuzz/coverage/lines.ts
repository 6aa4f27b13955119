// From the instructions that ran to the lines of source.

import type { CodeCoverage, Count } from "../../evm/fuzz-loop/coverage.js";
import { hexToBuffer } from "../../primitives/bytes.js";
import { compareCode } from "../../project/bytecode/match.js";
import { getLineNumber } from "../../project/bytecode/source-map.js";
import type { Build, Bytecode, Contract } from "../../project/types.js";
import { type LineBranch, listBranches } from "./branches.js";
import { listCoveredInstructions } from "./coverage.js";
import { findLineMarkers, type LineMarkers } from "./witnesses.js";

export type FileCoverage = {
  /** As the compiler names it. */
  path: string;
  content: string;
  /** By number, each line that has code. One that never ran has no hits. */
  lines: Map<number, Count>;
  /** The lines with a condition that has run and has gone only one way. */
  halfTaken: Set<number>;
};

export type Ran = { runtime: CodeCoverage[]; creation: CodeCoverage[] };

/** Without `withBranches`, no line is marked as half taken. */
export type LineOptions = { withBranches?: boolean };

type Part = keyof Ran;

/** They depend on the code alone, and take most of the time. */
const lineMarkers = new WeakMap<Bytecode, LineMarkers[]>();

function getLineMarkers(code: Bytecode, sources: NonNullable<Build["sources"]>): LineMarkers[] {
  const markers =
    lineMarkers.get(code) ??
    findLineMarkers(code, ({ file, start }) => {
      const source = sources[file];
      return source && start >= 0 ? getLineNumber(source, start) : undefined;
    });
  lineMarkers.set(code, markers);
  return markers;
}

/** Init code is a contract's creation code, with its libraries linked and its arguments after it. */
function creates({ creation }: Contract, { code }: CodeCoverage): boolean {
  if (creation.object === "0x" || code.length < creation.object.length) return false;
  // What comes before the first library tells most contracts apart, with no decoding.
  const firstLink = Math.min(
    ...Object.values(creation.links).flatMap((holes) => holes.map(({ start }) => start)),
  );
  if (!code.startsWith(creation.object.slice(0, 2 + 2 * firstLink))) return false;
  const start = hexToBuffer(code).subarray(0, creation.object.length / 2 - 1);
  for (const hole of Object.values(creation.links).flat())
    start.subarray(hole.start, hole.start + hole.length).fill(0);
  return start.equals(hexToBuffer(creation.object));
}

/** Nothing if several contracts have this code: what ran of one is not known to have run of another. */
function findOwner(covered: CodeCoverage, part: Part, contracts: Contract[]): Contract | undefined {
  const alike = (likeness: string): Contract[] =>
    contracts.filter((contract) => compareCode(contract, covered.code) === likeness);
  const exact = part === "runtime" ? alike("exact") : contracts.filter((c) => creates(c, covered));
  const owners = exact.length === 0 && part === "runtime" ? alike("metadata") : exact;
  return owners.length === 1 ? owners[0] : undefined;
}

function add(counts: Map<number, Count>, key: number, { hits, outcomes }: Count): void {
  const known = counts.get(key) ?? { hits: 0, outcomes: 0 };
  counts.set(key, { hits: known.hits + hits, outcomes: known.outcomes | outcomes });
}

/** What ran, by the contract whose code it is. */
function byOwner(ran: Ran, part: Part, contracts: Contract[]): Map<Contract, CodeCoverage[]> {
  const owned = new Map<Contract, CodeCoverage[]>(contracts.map((contract) => [contract, []]));
  for (const covered of ran[part]) {
    const owner = findOwner(covered, part, contracts);
    if (owner) owned.get(owner)?.push(covered);
  }
  return owned;
}

/** The count of each instruction that ran. */
function getCounts(codes: CodeCoverage[]): Map<number, Count> {
  const counts = new Map<number, Count>();
  for (const covered of codes)
    for (const instruction of listCoveredInstructions(covered))
      add(counts, instruction.pc, instruction);
  return counts;
}

/** A line ran as often as the busiest of its instructions. */
function busiest(counts: Count[]): Count {
  return counts.reduce(
    (a, b) => ({ hits: Math.max(a.hits, b.hits), outcomes: a.outcomes | b.outcomes }),
    { hits: 0, outcomes: 0 },
  );
}

/** Every source of the builds, in the order of their paths. */
export function lineCoverage(
  builds: Build[],
  ran: Ran,
  { withBranches = false }: LineOptions = {},
): FileCoverage[] {
  const files = new Map<string, FileCoverage>();
  const byId = new Map<string, { contract: Contract; sources: Build["sources"] }>();
  for (const { contracts, sources = {} } of builds) {
    for (const source of Object.values(sources))
      files.set(source.path, { ...source, lines: new Map(), halfTaken: new Set() });
    for (const contract of contracts) {
      if (contract.runtime.sourceMap && !byId.has(contract.id))
        byId.set(contract.id, { contract, sources });
    }
  }
  const contracts = [...byId.values()].map(({ contract }) => contract);
  const branches: LineBranch[] = [];
  for (const part of ["runtime", "creation"] as const) {
    for (const [contract, codes] of byOwner(ran, part, contracts)) {
      const sources = byId.get(contract.id)?.sources ?? {};
      const counts = getCounts(codes);
      for (const covered of withBranches && part === "runtime" ? codes : [])
        branches.push(...listBranches(contract, sources, covered.branches));
      for (const { file, line, pcs } of getLineMarkers(contract[part], sources)) {
        const lines = files.get(sources[file]?.path ?? "")?.lines;
        if (lines) add(lines, line, busiest(pcs.flatMap((pc) => counts.get(pc) ?? [])));
      }
    }
  }
  const turned = new Set(branches.flatMap(({ key, isHalfTaken }) => (isHalfTaken ? [] : key)));
  for (const { key, path, line } of branches)
    if (!turned.has(key)) files.get(path)?.halfTaken.add(line);
  return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}
