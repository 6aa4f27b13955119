import { checksumAddress } from "../../decode/hex.js";
import { parseAddress, parseBytes, parseInteger } from "../../decode/values.js";
import { CupelError } from "../../errors.js";
import type { Overrides } from "../../execution/messages.js";
import { inert } from "../../untrusted.js";
import type { SimulateInput } from "./simulate-tx.js";

export function parseOverrides(given: SimulateInput["stateOverrides"] = {}): Overrides {
  const overrides: Overrides = new Map();
  for (const [key, { balance, nonce, code, state, stateDiff }] of Object.entries(given)) {
    const address = parseAddress(key, "A key of stateOverrides");
    const label = `stateOverrides.${checksumAddress(address)}`;
    if (overrides.has(address)) refuse(`${label} is given twice. Merge the two.`);
    if (state && stateDiff) {
      refuse(`${label} has both state, which replaces all storage, and stateDiff. Give one.`);
    }
    overrides.set(address, {
      ...(balance !== undefined && { balance: parseInteger(balance, `${label}.balance`) }),
      ...(nonce !== undefined && { nonce: parseInteger(nonce, `${label}.nonce`, { bits: 64 }) }),
      ...(code !== undefined && { code: parseBytes(code, `${label}.code`) }),
      ...(state && { state: parseSlots(state, `${label}.state`) }),
      ...(stateDiff && { stateDiff: parseSlots(stateDiff, `${label}.stateDiff`) }),
    });
  }
  return overrides;
}

function parseSlots(given: Record<string, unknown>, label: string): Map<bigint, bigint> {
  const slots = new Map<bigint, bigint>();
  for (const [key, value] of Object.entries(given)) {
    const slot = parseInteger(key, `A slot of ${label}`);
    if (slots.has(slot)) refuse(`${label} gives slot ${slot} twice. Keep one.`);
    slots.set(slot, parseInteger(value, `${label}.${inert(key, 70)}`));
  }
  return slots;
}

function refuse(message: string): never {
  throw new CupelError("INVALID_ARGUMENT", message);
}
