import type { Abi, AbiFunction } from "viem";
import { meets } from "../../abi/known-builds.js";
import type { Node } from "../../chain/node.js";
import { explain, explainAgain, type Recording } from "../../debug/explain.js";
import { BuildLookup } from "../../debug/lookup.js";
import { bareBuild, namesOnly } from "../../debug/names-only.js";
import type { OutputControls, Simulation } from "../../debug/simulation.js";
import { wholeTrace } from "../../debug/whole-trace.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { tracePage } from "../../report/html/trace.js";
import { lookUpOnExplorers } from "../../session/explorer-lookup.js";
import { buildNamed, learnProject, recogniseCode } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";
import { packTrace, unpackTrace } from "../../trace/packed-trace.js";
import { isCreation } from "../../trace/trace.js";
import { savePage } from "../save-page.js";
import { readUnsigned } from "./read-unsigned.js";

/** What the user said about a transaction, beyond its bytes. */
type Context = {
  node: Node;
  called?: AbiFunction | undefined;
  /** The contract that it creates. */
  created?: string | undefined;
  abi?: Abi;
  notes?: string[];
};

/** Explains a recording, and writes its page if that is asked for. */
export async function present(
  session: Session,
  recording: Recording,
  context: Context,
  controls: OutputControls & { save: boolean; html?: boolean | undefined },
  task: Task,
): Promise<Simulation & { htmlPath?: string }> {
  const shown = await explainAndSave(session, recording, context, controls, task);
  if (!controls.html) return shown;
  task.progress?.("Writing the page");
  const lookup = await createLookup(session, context, task);
  const page = tracePage(await wholeTrace(recording, context.called, lookup));
  return { ...shown, htmlPath: await savePage(session, page) };
}

async function explainAndSave(
  session: Session,
  recording: Recording,
  context: Context,
  controls: OutputControls & { save: boolean },
  task: Task,
): Promise<Simulation> {
  const { called, abi = [] } = context;
  const lookup = await createLookup(session, context, task);
  const shown = await explain(recording, called, controls, lookup);
  if (!controls.save) return shown;

  const { callTrace, stateDiff, hiddenOpcodeFrames, ...simulation } = shown;
  const creates = recording.trace.frames.some(isCreation);
  const builds = new Map([...lookup.found].map(([code, it]) => [code, namesOnly(it, creates)]));
  try {
    const saved = { simulation, trace: packTrace(recording.trace), called, builds, abi };
    return { ...shown, simulationId: await (await session.savedSimulations()).save(saved) };
  } catch (error) {
    if (!(error instanceof CupelError)) throw error;
    const note = `This simulation was not saved. ${sanitize(error.message)}`;
    return { ...shown, notes: [...(shown.notes ?? []), note] };
  }
}

/** A saved simulation under other controls. The project is asked only for what was not saved. */
export async function presentSaved(
  session: Session,
  simulationId: string,
  controls: OutputControls,
  task: Task,
): Promise<Simulation> {
  const archive = await session.savedSimulations();
  const { simulation, trace, called, builds, abi } = await archive.load(simulationId, readUnsigned);
  const abiRegistry = await session.abiRegistry();
  abiRegistry.learnAbi(abi);
  for (const { declarations, contract } of builds.values()) {
    abiRegistry.learnAbi([...declarations, ...contract.abi]);
  }
  const created = builds.get("0x");
  const lookup = new BuildLookup({
    abiRegistry,
    async identify(code, needs) {
      const saved = builds.get(code);
      if (saved && meets(saved, needs)) return saved;
      return (await recogniseCode(session, code, needs, task)) ?? saved;
    },
    learnProject: () => learnProject(session, task),
    creation: created && (async () => created),
  });
  const shown = await explainAgain(simulation, unpackTrace(trace), called, controls, lookup);
  return { ...shown, simulationId: simulationId.trim() };
}

async function createLookup(session: Session, context: Context, task: Task): Promise<BuildLookup> {
  const { node, created } = context;
  const abiRegistry = await session.abiRegistry();
  const lookup = new BuildLookup({
    abiRegistry,
    labels: session.labelsOn(node),
    patient: session.options.patient,
    async identify(code, needs, { address, notes }) {
      const own = await recogniseCode(session, code, needs, task);
      if (own) return own;
      const at = { address, code };
      const { verified, build, note } = await lookUpOnExplorers(session, node, at, needs, task);
      const wasCompiled = Object.values(needs).includes(true);
      if (verified && !wasCompiled) notes.add(`Some names and ABIs are ${verified.explorer}'s.`);
      else if (note) notes.add(note);
      if (build) abiRegistry.learnAbi(build.declarations);
      return build ?? (verified && bareBuild(verified.name, verified.abi));
    },
    learnProject: () => learnProject(session, task),
    creation: created
      ? (needs) => buildNamed(session, created, { ...needs, bytecode: true }, task)
      : undefined,
  });
  for (const note of context.notes ?? []) lookup.notes.add(note);
  return lookup;
}
