import type { Oracle, OracleContext } from "./oracle.js";

/** Echidna's `testDestruction`. */
export function selfDestructOracle({ target, driver, addTest }: OracleContext): Oracle | undefined {
  if (!target.config.testDestruction) return undefined;
  const explanation = "ran SELFDESTRUCT";
  const name = "Target contract is not self-destructed";
  const own = addTest({ kind: "self-destruct of the target", name, explanation });
  const any = addTest({
    kind: "self-destruct",
    name: "No contract can be self-destructed",
    explanation,
  });
  return {
    afterCall() {
      const destructions = driver.destructions();
      if (destructions.ofGuarded) own.fail();
      if (destructions.ofAny) any.fail();
    },
  };
}
