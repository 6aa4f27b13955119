import fc from "fast-check";
import { ContractAddress } from "ox";
import { expect, test } from "vitest";
import { bytesToHex, keccak } from "./bytes.js";
import { computeCreate2Address, computeCreateAddress } from "./create-address.js";

const bytes = (length: number) =>
  fc.uint8Array({ minLength: length, maxLength: length }).map(bytesToHex);

test("CREATE's address is the one that ox computes, for a nonce of any length", () => {
  const nonces = fc.oneof(fc.bigInt(0n, 300n), fc.bigInt(0n, 2n ** 64n - 1n));
  fc.assert(
    fc.property(bytes(20), nonces, (from, nonce) => {
      expect(computeCreateAddress(from, nonce)).toBe(ContractAddress.fromCreate({ from, nonce }));
    }),
    { seed: 1, examples: [0n, 127n, 128n, 256n].map((nonce) => [`0x${"ab".repeat(20)}`, nonce]) },
  );
});

test("CREATE2's address is the one that ox computes", () => {
  fc.assert(
    fc.property(bytes(20), bytes(32), bytes(50), (from, salt, bytecode) => {
      expect(computeCreate2Address(from, salt, keccak(bytecode))).toBe(
        ContractAddress.fromCreate2({ from, salt, bytecode }),
      );
    }),
    { seed: 1 },
  );
});
