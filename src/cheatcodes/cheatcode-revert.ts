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
  /** That of a `CheatcodeError`. It is forge's, since tests match on it. */
  readonly message: string | undefined;
  /** What a report adds to the message. */
  readonly hint: string | undefined;

  constructor(data: Uint8Array, remark = RevertKind.None, message?: string, hint?: string) {
    this.data = data;
    this.remark = remark;
    this.message = message;
    this.hint = hint;
  }
}

/** `CheatcodeError(string)` */
export const CHEATCODE_ERROR = "0xeeaa9e6f";

export const DISCARD = new CheatcodeRevert(Buffer.from("FOUNDRY::ASSUME"), RevertKind.Discarded);
export const SKIP_PREFIX = "FOUNDRY::SKIP";

export function revertWith(
  message: string,
  remark = RevertKind.None,
  hint?: string,
): CheatcodeRevert {
  const encoded = encodeValues([{ type: "string" }], [message]);
  return new CheatcodeRevert(
    hexToBuffer(`${CHEATCODE_ERROR}${encoded.slice(2)}`),
    remark,
    message,
    hint,
  );
}

/** An assertion or an expectation does not hold. */
export function failure(message: string, hint?: string): CheatcodeRevert {
  return revertWith(message, RevertKind.AssertionFailed, hint);
}
