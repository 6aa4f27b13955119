import { encodeValues } from "../abi/encode.js";
import { hexToBuffer } from "../primitives/bytes.js";

/** What the end of a transaction means, beyond its status. */
export enum RevertKind {
  None,
  Discarded,
  AssertionFailed,
  Skipped,
}

/** A cheatcode's revert. The remark counts if this is also what the transaction reverts with. */
export class CheatcodeRevert {
  readonly data: Uint8Array;
  readonly remark: RevertKind;

  constructor(data: Uint8Array, remark = RevertKind.None) {
    this.data = data;
    this.remark = remark;
  }
}

/** `CheatcodeError(string)` */
export const CHEATCODE_ERROR = "0xeeaa9e6f";

export const DISCARD = new CheatcodeRevert(Buffer.from("FOUNDRY::ASSUME"), RevertKind.Discarded);
export const SKIP_PREFIX = "FOUNDRY::SKIP";

export function revertWith(message: string, remark = RevertKind.None): CheatcodeRevert {
  const encoded = encodeValues([{ type: "string" }], [message]);
  return new CheatcodeRevert(hexToBuffer(`${CHEATCODE_ERROR}${encoded.slice(2)}`), remark);
}

/** An assertion or an expectation does not hold. */
export function failure(message: string): CheatcodeRevert {
  return revertWith(message, RevertKind.AssertionFailed);
}
