import { randomBytes } from "node:crypto";
import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { Abi, AbiFunction } from "viem";
import type { Hex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import { formatSome } from "../primitives/wording.js";
import type { Build } from "../project/types.js";
import { writeAtomically } from "../store/atomic.js";
import { describeNewer, newerFormat, readNewerFormat } from "../store/format.js";
import { workingFolder } from "../store/home.js";
import { formatPlainData, parsePlainData } from "../store/plain-data.js";
import { Signer } from "../store/signature.js";
import { readBytes } from "../store/text-file.js";
import type { PackedTrace } from "../trace/packed-trace.js";
import type { Simulation, SimulationSummary } from "./simulation.js";

/** Raise this when `SavedSimulation`, `SimulationSummary` or what they hold changes, and go on reading the old one. */
const FORMAT = "cupel-simulation-1";
const ID = /^sim-[0-9a-z]{15}$/;
const LIMITS = { count: 1000, bytes: 128 * 1024 * 1024 };
const MAX_INFLATED_BYTES = 256 * 1024 * 1024;
const MAX_NAMED = 5;

/** A simulation with all that it takes to show it again without the chain or the project. */
export type SavedSimulation = {
  /** Without the parts that depend on the output controls. */
  simulation: Simulation;
  trace: PackedTrace;
  called: AbiFunction | undefined;
  /** By deployed code; `0x` stands for the contract that the transaction creates. */
  builds: Map<Hex, Build>;
  /** What the user supplied. */
  abi: Abi;
};

/** `notes` name those of the page that cannot be listed. */
export type SimulationPage = { simulations: SimulationSummary[]; total: number; notes: string[] };

/**
 * Saved simulations, as two files each that never change: the run, then its summary. Ids sort by
 * time and have a random end, so servers share the folder with no lock. The oldest give way.
 */
export class SavedSimulations {
  readonly #projectRoot: string;
  readonly #limits: typeof LIMITS;
  readonly #signer = new Signer(FORMAT);
  #sizes = new Map<string, number>();
  #latest = 0;

  constructor(projectRoot: string, limits = LIMITS) {
    this.#projectRoot = projectRoot;
    this.#limits = limits;
  }

  async save(saved: SavedSimulation): Promise<string> {
    // The steps of a bundle keep their order even within a millisecond.
    this.#latest = Math.max(Date.now(), this.#latest + 1);
    const id = `sim-${this.#latest.toString(36).padStart(9, "0")}${randomBytes(3).toString("hex")}`;
    const summary = toSummary(id, this.#latest, saved.simulation);
    const plain = Buffer.from(formatPlainData(saved));
    const run = await promisify(gzip)(plain, { level: 1 });
    if (run.length > this.#limits.bytes / 4 || plain.length > MAX_INFLATED_BYTES) {
      throw new CupelError("LIMIT_EXCEEDED", `It takes ${plain.length} bytes, which is too many.`);
    }
    const folder = await this.#folder();
    const files = { [`${id}.run`]: run, [`${id}.summary`]: Buffer.from(JSON.stringify(summary)) };
    for (const [name, body] of Object.entries(files)) {
      await writeAtomically(join(folder, name), await this.#signer.seal(name, body));
    }
    await this.#trim(folder);
    return id;
  }

  /** `readUnsigned` is given what this user did not sign, and throws if that is no simulation. */
  async load(
    typed: string,
    readUnsigned: (data: unknown) => SavedSimulation,
  ): Promise<SavedSimulation> {
    const id = typed.trim();
    const name = `${id}.run`;
    const refusal = (message: string): CupelError => new CupelError("UNKNOWN_SIMULATION", message);
    const file = ID.test(id) ? await this.#file(await this.#folder(), name) : undefined;
    if (!file) {
      throw refusal(
        `There is no saved simulation ${sanitize(id, 60)}. Only the latest ${this.#limits.count} are kept; list them to find its id.`,
      );
    }
    const newer = newerIn(file);
    if (newer) throw refusal(`${id} ${describeNewer(newer, FORMAT)}. Upgrade cupel to open it.`);
    try {
      const body = await this.#signer.open(name, file);
      if (body) return (await inflate(body)) as SavedSimulation;
      return readUnsigned(await inflate(file.subarray(file.indexOf("\n") + 1)));
    } catch {
      throw refusal(`${id} is damaged. Simulate it again.`);
    }
  }

  /** The newest first. Pages count from 1. */
  async list(page: number, perPage: number): Promise<SimulationPage> {
    const folder = await this.#folder();
    const names = (await namesIn(folder)).filter((name) => name.endsWith(".summary"));
    const simulations: SimulationSummary[] = [];
    const unlisted = new Map<string, string[]>();
    for (const name of names.slice((page - 1) * perPage, page * perPage)) {
      const file = await this.#file(folder, name);
      const body = file && (await this.#signer.open(name, file));
      if (body) simulations.push(JSON.parse(`${body}`));
      else if (file) {
        const cause = whyUnlisted(file);
        unlisted.set(cause, [...(unlisted.get(cause) ?? []), name.replace(".summary", "")]);
      }
    }
    const notes = [...unlisted].map(
      ([cause, ids]) => `${cause}: ${formatSome(ids, MAX_NAMED, String)}.`,
    );
    return { simulations, total: names.length, notes };
  }

  #folder(): Promise<string> {
    return workingFolder(this.#projectRoot, "simulations");
  }

  #file(folder: string, name: string): Promise<Buffer | undefined> {
    return readBytes(join(folder, name)).catch(() => undefined);
  }

  async #trim(folder: string): Promise<void> {
    const sizes = new Map<string, number>();
    const ids = new Set<string>();
    let bytes = 0;
    for (const name of await namesIn(folder)) {
      const path = join(folder, name);
      const size = this.#sizes.get(name) ?? (await lstat(path).catch(() => undefined))?.size ?? 0;
      sizes.set(name, size);
      // A summary sorts before its run, and must not outlive it.
      if (name.endsWith(".summary")) continue;
      const id = name.replace(/\.run$/, "");
      bytes += size + (sizes.get(`${id}.summary`) ?? 0);
      if (ids.add(id).size <= this.#limits.count && bytes <= this.#limits.bytes) continue;
      if (await readNewerFormat(path, FORMAT)) continue;
      for (const old of [`${id}.summary`, name]) await rm(join(folder, old)).catch(() => {});
    }
    this.#sizes = sizes;
  }
}

async function inflate(body: Buffer): Promise<unknown> {
  const plain = await promisify(gunzip)(body, { maxOutputLength: MAX_INFLATED_BYTES });
  return parsePlainData(plain.toString());
}

function newerIn(file: Buffer): string | undefined {
  return newerFormat(file.toString("latin1", 0, 64), FORMAT);
}

function whyUnlisted(summary: Buffer): string {
  const newer = newerIn(summary);
  if (newer) return `Not listed, since each ${describeNewer(newer, FORMAT)}`;
  return "Not listed, since this user did not sign them, but they may open by id";
}

async function namesIn(folder: string): Promise<string[]> {
  const names = await readdir(folder);
  const isOurs = (name: string): boolean => ID.test(name.replace(/\.(run|summary)$/, ""));
  return names
    .filter((name) => name.includes(".") && isOurs(name))
    .sort()
    .reverse();
}

function toSummary(simulationId: string, time: number, simulation: Simulation): SimulationSummary {
  const { call, from, reverted, revertReason, gasUsed, chainId, blockNumber, txHash } = simulation;
  return {
    simulationId,
    savedAt: new Date(time).toISOString(),
    call: sanitize(call, 120),
    from,
    reverted,
    ...(revertReason && { revertReason: sanitize(revertReason, 120) }),
    gasUsed,
    ...(chainId && { chainId }),
    blockNumber,
    ...(txHash && { txHash }),
  };
}
