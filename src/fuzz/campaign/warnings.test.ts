import { expect, test } from "vitest";
import { listWarnings } from "./warnings.js";

test("no contract's functions crowd another's out of the warnings", () => {
  const failing = (contract: string, length: number) =>
    Array.from({ length }, (_, n) => ({ contract, signature: `f${n}()`, calls: 5, reverts: 5 }));
  const functions = [
    ...failing("Vault#implementation", 20),
    ...failing("Manager", 20),
    ...failing("Vault", 2),
  ];
  const target = {
    suite: {},
    config: {},
    build: { contract: { name: "Harness" }, contracts: [] },
    deployments: [],
  };
  const warnings = listWarnings(target, { functions, coverage: [], asserted: [], uncalled: [] });
  expect(warnings.slice(0, 5).map((line) => line.split(" ")[0])).toEqual([
    "Manager.f0()",
    "Vault.f0()",
    "Manager.f1()",
    "Vault.f1()",
    "Manager.f2()",
  ]);
  expect(warnings.join()).not.toContain("#implementation");
  expect(warnings.at(-1)).toBe("32 more functions never succeeded.");
});
