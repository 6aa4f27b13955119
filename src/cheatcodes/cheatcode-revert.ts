import { encodeValues } from "../abi/encode.js";
import { hexToBuffer } from "../primitives/bytes.js";

/** What the end of a transaction means, beyond its status. */
export enum Remark {
  None,
  Discarded,
  AssertionFailed,
  Skipped,
}

/** A cheatcode's revert. The remark counts if this is also what the transaction reverts with. */
export class Reversion {
  readonly data: Uint8Array;
  readonly remark: Remark;

  constructor(data: Uint8Array, remark = Remark.None) {
    this.data = data;
    this.remark = remark;
  }
}

/** `CheatcodeError(string)` */
export const CHEATCODE_ERROR = "0xeeaa9e6f";

export const DISCARD = new Reversion(Buffer.from("FOUNDRY::ASSUME"), Remark.Discarded);
export const SKIP_PREFIX = "FOUNDRY::SKIP";

export function revertWith(message: string, remark = Remark.None): Reversion {
  const encoded = encodeValues([{ type: "string" }], [message]);
  return new Reversion(hexToBuffer(`${CHEATCODE_ERROR}${encoded.slice(2)}`), remark);
}

/** An assertion or an expectation does not hold. */
export function failure(message: string): Reversion {
  return revertWith(message, Remark.AssertionFailed);
}
