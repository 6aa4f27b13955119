import { parseAddress } from "../../abi/values.js";
import { checksumAddress } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import {
  type InspectAction,
  type Inspection,
  toInspection,
} from "../../schemas/source/inspection.js";
import { layersAt } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";

/** Outlines a contract of the project, by its name or by the address of its code. */
export const outlineContract: InspectAction = async (session, { contract, address, rpc }, task) => {
  if (address !== undefined) return inspectDeployed(session, { contract, address, rpc }, task);
  if (contract === undefined) {
    const message = "Give contract (a name from list_contracts) or address.";
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  const { outline, notes } = await (await session.project()).outline(contract, task);
  return toInspection(outline, notes);
};

async function inspectDeployed(
  session: Session,
  input: { contract: string | undefined; address: string; rpc: string | undefined },
  task: Task,
): Promise<Inspection> {
  const account = parseAddress(input.address, "address");
  const address = checksumAddress(account);
  const node = await session.node(input.rpc, task);
  const layers = await layersAt(session, node, account, {}, task);
  const [front, back] = [layers[0], layers.at(-1)];
  if (!front || !back) {
    const message = `${address} has no code on ${node.label}. Check the address and rpc, or deploy first.`;
    throw new CupelError("UNKNOWN_CONTRACT", message);
  }
  const implementation = checksumAddress(back.address);
  const name = front.build && sanitize(front.build.contract.name);
  const proxy = layers.length > 1 ? { implementation, ...(name && { name }) } : undefined;
  const recognised = layers.findLast(({ build }) => build)?.build?.contract.id;
  const wanted = input.contract ?? recognised;
  if (wanted === undefined) {
    const subject = proxy
      ? `${address} is a proxy for ${implementation}, whose code`
      : `The code at ${address}`;
    const note = `${subject} is not that of any contract in the project. If you know its source, give contract.`;
    const elsewhere = back.verified
      ? [`${back.note} read_source with address gives its source.`]
      : [];
    const nothing = { inherits: [], functions: [], events: [], errors: [] };
    return { address, ...(proxy && { proxy }), ...nothing, notes: [note, ...elsewhere] };
  }
  const { outline, notes } = await (await session.project()).outline(wanted, task);
  if (!layers.some(({ build }) => build?.contract.id === outline.id)) {
    notes.push(
      `The deployed code is not what ${sanitize(outline.name)} compiles to here; it may differ.`,
    );
  } else if (!back.build) {
    notes.push(`This outlines the proxy: the code at ${implementation} is not the project's.`);
  }
  return { ...toInspection(outline, notes), address, ...(proxy && { proxy }) };
}
