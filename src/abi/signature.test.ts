import fc from "fast-check";
import { parseAbiItem, toFunctionSignature } from "viem";
import { expect, test } from "vitest";
import { CupelError } from "../primitives/errors.js";
import { toSignature } from "./functions.js";
import { parseSignature } from "./signature.js";

fc.configureGlobal({ seed: 1, numRuns: 1000 });

const { list } = fc.letrec<{ list: string; parameter: string }>((tie) => ({
  list: fc.array(tie("parameter"), { minLength: 1, maxLength: 3 }).map((all) => `(${all.join()})`),
  parameter: fc
    .tuple(
      fc.oneof(
        { maxDepth: 2 },
        fc.constantFrom("uint", "int24", "address", "bool", "bytes", "bytes4", "string"),
        tie("list"),
      ),
      fc.constantFrom("", "[]", "[2]", "[][10]"),
      fc.constantFrom("", " amount", " $x_1"),
    )
    .map((parts) => parts.join("")),
}));

const read = (text: string) => toSignature(parseSignature(text, "function", "It"));

test("a declaration has the signature that viem gives it", () => {
  fc.assert(
    fc.property(list, list, (inputs, outputs) => {
      const text = `function f${inputs} view returns ${outputs}`;
      expect(read(text)).toBe(toFunctionSignature(parseAbiItem(text) as never));
    }),
  );
});

test("a damaged signature is refused on one clean line, or reads as one that reads as itself", () => {
  const pieces = [..."()[],; 0\n\0\u202e\ud800", "", "tuple", "returns", "[0]", "__proto__", "7"];
  fc.assert(
    fc.property(list, fc.nat(), fc.nat(2), fc.constantFrom(...pieces), (inputs, n, cut, piece) => {
      const text = [...`f${inputs}`].toSpliced(n % inputs.length, cut, piece).join("");
      let signature: string;
      try {
        signature = read(text);
      } catch (error) {
        expect(error).toBeInstanceOf(CupelError);
        expect((error as Error).message).toMatch(/^[^\p{Cc}\p{Cf}\p{Cs}]{1,2000}$/u);
        return;
      }
      expect(read(signature)).toBe(signature);
    }),
  );
});
