import { decodeValues } from "../abi/decode.js";
import { inUnits } from "../abi/format.js";
import { refuse } from "../abi/invalid-input.js";
import type { BlockId } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import { readToken } from "../debug/assets/tokens.js";
import type { Token } from "../debug/assets/transfers.js";
import type { Address, Hex } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import { ethCall } from "./node-read.js";
import type { Unit } from "./standards.js";

/** `asset()`, of ERC-4626 */
const ASSET_CALL = "0x38d52e0f";

export type Amount = { name: string; raw: string; formatted: string };
export type Figure = { name: string; unit: Unit | undefined; value: unknown };

/** Shows amounts in whole tokens. One serves one call, as an upgrade can change the decimals. */
export class Amounts {
  readonly #tokens = new Map<Unit, Promise<Token>>();
  readonly #address: Address;
  readonly #view: (to: Address, data: Hex) => Promise<Hex | undefined>;

  constructor(node: Node, address: Address, block: BlockId, task: Task) {
    this.#address = address;
    // Decimals are optional, and a result stands without them.
    this.#view = async (to, data) => {
      const answer = await ethCall(node, { to, data }, block, task).catch(() => undefined);
      return answer?.ended === "success" ? answer.output : undefined;
    };
  }

  /** Those of the figures that are amounts of a token which states its decimals. */
  async of(figures: Figure[]): Promise<Amount[]> {
    const amounts: Amount[] = [];
    for (const { name, unit, value } of figures) {
      const raw = `${value}`;
      if (!unit || !/^\d+$/.test(raw)) continue;
      const { decimals, symbol = "tokens" } = await this.#token(unit);
      if (decimals === undefined) continue;
      amounts.push({ name, raw, formatted: `${inUnits(raw, decimals)} ${symbol}` });
    }
    return amounts;
  }

  /** "1 ether" of a token with 6 decimals is a trillion tokens, and is never what was meant. */
  async refuseEtherUnits(typed: Figure[]): Promise<void> {
    for (const { name, unit, value } of typed) {
      if (!unit || !/eth(er)?\s*$/i.test(`${value}`)) continue;
      const { decimals = 18, symbol = "the token" } = await this.#token(unit);
      if (decimals === 18) continue;
      const cause = `counts 18 decimals, but ${symbol} has ${decimals}. Write it like "1.5e${decimals}".`;
      throw refuse(name, value, cause);
    }
  }

  #token(unit: Unit): Promise<Token> {
    const token = this.#tokens.get(unit) ?? this.#read(unit);
    this.#tokens.set(unit, token);
    return token;
  }

  async #read(unit: Unit): Promise<Token> {
    if (unit === "token") return readToken({ view: this.#view }, this.#address);
    const reply = await this.#view(this.#address, ASSET_CALL);
    const asset = reply && decodeValues([{ type: "address" }], reply)?.values[0];
    return asset ? readToken({ view: this.#view }, asset as Address) : {};
  }
}

export function amountLines(amounts: Amount[] = []): string[] {
  return amounts.map(({ name, raw, formatted }) => `${name}: ${raw} (${formatted})`);
}
