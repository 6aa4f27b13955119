import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseGlob } from "./glob.js";

describe("a glob of foundry.toml", () => {
  it.each([
    ["test/retired/**", "test/retired/deep/A.t.sol", true],
    ["test/retired/**", "test/retiredA.t.sol", false],
    ["test/*.sol", "test/deep/A.sol", true],
    ["**/A.sol", "A.sol", true],
    ["**/A.sol", "src/BA.sol", false],
    ["src/**/A.sol", "src/A.sol", true],
    ["./test/*", "test/A.sol", true],
    ["test/{unit,f{uzz,ork}}/*", "test/fork/A.sol", true],
    ["test/A{,B}.sol", "test/A.sol", false],
    ["src/[!a-c]?.sol", "src/d1.sol", true],
    ["src/[]a-].sol", "src/-.sol", true],
    ["src/\\*.sol", "src/A.sol", false],
    [".t.sol", "test/A.t.sol", true],
    ["test", "test/A.sol", false],
    ["*/test/**", "test/A.sol", false],
  ])("%s on %s is %s", (pattern, path, expected) => {
    expect(parseGlob(pattern, "skip")(path)).toBe(expected);
  });

  it("is tried on the absolute path too, given the root", () => {
    expect(parseGlob("*/test/**", "skip", "/home/vault")("test/A.sol")).toBe(true);
  });

  it.each(["a[b", "a{b", "a}", "a\\", "[z-a]", "{".repeat(101), "a".repeat(5000)])(
    "names the setting when pattern %# is invalid",
    (pattern) => expect(() => parseGlob(pattern, "skip")).toThrow(/^skip is not a valid glob/),
  );

  it("does not backtrack", () => {
    expect(parseGlob(`${"{*a,a*}".repeat(200)}b`, "skip")("a".repeat(400))).toBe(false);
  });

  it("agrees with a regular expression on stars and question marks", () => {
    const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units) });
    const property = fc.property(text("a", "/", "?", "*a"), text("a", "b", "/"), (tail, path) => {
      const regex = new RegExp(`^/${tail.replaceAll("?", ".").replaceAll("*", ".*")}$`);
      return parseGlob(`/${tail}`, "skip")(`/${path}`) === regex.test(`/${path}`);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
