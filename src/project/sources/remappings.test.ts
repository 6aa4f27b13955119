import { createRequire } from "node:module";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CupelError } from "../../primitives/errors.js";
import { formatRemapping, importedName, parseRemapping, remap } from "./remappings.js";

const solc = createRequire(import.meta.url)("solc");

const toPlainText = (...pieces: string[]) =>
  fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 6 });

test("any line is refused, or is a remapping that is written so that it reads the same", () => {
  fc.assert(
    fc.property(toPlainText(..."a/:= \\@.\t\n\u2028é"), (line) => {
      let remapping: ReturnType<typeof parseRemapping>;
      try {
        remapping = parseRemapping(line, "It");
      } catch (error) {
        expect(error).toBeInstanceOf(CupelError);
        return;
      }
      expect(parseRemapping(formatRemapping(remapping), "It")).toEqual(remapping);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test("an import leads to the name that solc asks for", () => {
  const start = fc.constantFrom("a", "a/", "a/b", "b/", "a/b/");
  const line = fc
    .tuple(fc.option(start), start, fc.constantFrom("", "x/", "y", "../z/"))
    .map(([context, prefix, target]) => `${context ? `${context}:` : ""}${prefix}=${target}`);
  const importer = fc.constantFrom("I.sol", "a/I.sol", "a/b/I.sol", "b//I.sol");
  const folder = toPlainText("a/", "b/", "./", "../");
  fc.assert(
    fc.property(fc.array(line, { maxLength: 4 }), importer, folder, (remappings, name, path) => {
      const sources = { [name]: { content: `import "${path}F.sol";` } };
      const input = { language: "Solidity", sources, settings: { remappings } };
      const asked: string[] = [];
      const supply = (wanted: string) => asked.push(wanted) && { contents: "" };
      solc.compile(JSON.stringify(input), { import: supply });
      const ours = remappings.map((text) => parseRemapping(text, "It"));
      expect([remap(ours, name, importedName(name, `${path}F.sol`))]).toEqual(asked);
    }),
    { seed: 1, numRuns: 100 },
  );
});
