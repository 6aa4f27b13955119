import { randomBytes } from "node:crypto";
import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { deserialize, serialize } from "node:v8";
import { gunzip, gzip } from "node:zlib";
import type { Abi, AbiFunction } from "viem";
import { CupelError } from "../errors.js";
import type { Hex } from "../evm/types.js";
import type { PackedTrace } from "../execution/packed-trace.js";
import type { Build } from "../solidity/types.js";
import { writeAtomically } from "../store/atomic.js";
import { workingFolder } from "../store/home.js";
import { Signer } from "../store/signature.js";
import { readBytes } from "../store/text-file.js";
import { inert } from "../untrusted.js";
import type { Simulation, Summary } from "./simulation.js";

/** Raise this when `Saved`, `Summary` or what they hold changes shape or meaning. */
const FORMAT = "cupel-simulation-1";
const ID = /^sim-[0-9a-z]{15}$/;
const LIMITS = { count: 1000, bytes: 128 * 1024 * 1024 };

/** A simulation with all that it takes to show it again without the chain or the project. */
export type Saved = {
  /** Without the parts that depend on the output controls. */
  simulation: Simulation;
  trace: PackedTrace;
  called: AbiFunction | undefined;
  /** By deployed code; `0x` stands for the contract that the transaction creates. */
  builds: Map<Hex, Build>;
  /** What the user supplied. */
  abi: Abi;
};

/**
 * Saved simulations, as two files each that never change: the run, then its summary. Ids sort by
 * time and have a random end, so servers share the folder with no lock. The oldest give way.
 */
export class Archive {
  readonly #projectRoot: string;
  readonly #limits: typeof LIMITS;
  readonly #signer = new Signer(FORMAT);
  #sizes = new Map<string, number>();
  #latest = 0;

  constructor(projectRoot: string, limits = LIMITS) {
    this.#projectRoot = projectRoot;
    this.#limits = limits;
  }

  async save(saved: Saved): Promise<string> {
    // The steps of a bundle keep their order even within a millisecond.
    this.#latest = Math.max(Date.now(), this.#latest + 1);
    const id = `sim-${this.#latest.toString(36).padStart(9, "0")}${randomBytes(3).toString("hex")}`;
    const summary = summaryOf(id, this.#latest, saved.simulation);
    const run = await promisify(gzip)(serialize(saved), { level: 1 });
    if (run.length > this.#limits.bytes / 4) {
      throw new CupelError("LIMIT_EXCEEDED", `It takes ${run.length} bytes, which is too many.`);
    }
    const folder = await this.#folder();
    const files = { [`${id}.run`]: run, [`${id}.summary`]: Buffer.from(JSON.stringify(summary)) };
    for (const [name, body] of Object.entries(files)) {
      await writeAtomically(join(folder, name), await this.#signer.seal(name, body));
    }
    await this.#trim(folder);
    return id;
  }

  async load(typed: string): Promise<Saved> {
    const id = typed.trim();
    const name = `${id}.run`;
    const file = ID.test(id) ? await this.#file(await this.#folder(), name) : undefined;
    const body = file && (await this.#signer.open(name, file));
    if (body) return deserialize(await promisify(gunzip)(body));
    const format = /^cupel-simulation-\d{1,9}(?= )/.exec(
      file?.toString("latin1", 0, 40) ?? "",
    )?.[0];
    let message = `${id} is damaged, or was saved by another user. Simulate it again.`;
    if (!file) {
      message = `There is no saved simulation ${inert(id, 60)}. Only the latest ${this.#limits.count} are kept; list them to find its id.`;
    } else if (format && format !== FORMAT) {
      message = `${id} is in the format ${format}, and this version of cupel reads ${FORMAT}. Use the version that saved it, or simulate it again.`;
    }
    throw new CupelError("UNKNOWN_SIMULATION", message);
  }

  /** The newest first. Pages count from 1. */
  async list(page: number, perPage: number): Promise<{ simulations: Summary[]; total: number }> {
    const folder = await this.#folder();
    const names = (await namesIn(folder)).filter((name) => name.endsWith(".summary"));
    const wanted = names.slice((page - 1) * perPage, page * perPage);
    const read = async (name: string): Promise<Summary[]> => {
      const file = await this.#file(folder, name);
      const body = file && (await this.#signer.open(name, file));
      return body ? [JSON.parse(`${body}`)] : [];
    };
    const simulations = (await Promise.all(wanted.map(read))).flat();
    return { simulations, total: names.length };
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
      for (const old of [`${id}.summary`, name]) await rm(join(folder, old)).catch(() => {});
    }
    this.#sizes = sizes;
  }
}

async function namesIn(folder: string): Promise<string[]> {
  const names = await readdir(folder);
  const isOurs = (name: string): boolean => ID.test(name.replace(/\.(run|summary)$/, ""));
  return names
    .filter((name) => name.includes(".") && isOurs(name))
    .sort()
    .reverse();
}

function summaryOf(simulationId: string, time: number, simulation: Simulation): Summary {
  const { call, from, reverted, revertReason, gasUsed, chainId, blockNumber, txHash } = simulation;
  return {
    simulationId,
    savedAt: new Date(time).toISOString(),
    call: inert(call, 120),
    from,
    reverted,
    ...(revertReason && { revertReason: inert(revertReason, 120) }),
    gasUsed,
    ...(chainId && { chainId }),
    blockNumber,
    ...(txHash && { txHash }),
  };
}
