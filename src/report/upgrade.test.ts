import { expect, test } from "vitest";
import { renderUpgrade, type UpgradeReport } from "./upgrade.js";

const SAFE: UpgradeReport = {
  safe: true,
  old: "VaultV1",
  new: "VaultV2",
  findings: [],
  conditions: [],
  unchecked: [],
  notes: [],
};

test("a safe upgrade says so, and whether the sources differ", () => {
  expect(renderUpgrade({ ...SAFE, sourceDiff: "" })).toMatchInlineSnapshot(`
    "SAFE: from VaultV1 to VaultV2

    The sources are the same."
  `);
});

test("conditions are in the headline", () => {
  const conditions = ["The upgrade must call migrate().", "The upgrade must set cap."];
  expect(renderUpgrade({ ...SAFE, conditions })).toMatchInlineSnapshot(`
    "SAFE ONLY ON 2 CONDITIONS: from VaultV1 to VaultV2
      condition: The upgrade must call migrate().
      condition: The upgrade must set cap."
  `);
});

test("an unsafe upgrade has its findings first, and the source diff last", () => {
  const report = {
    ...SAFE,
    safe: false,
    findings: [{ kind: "moved", message: "total moves from slot 0 to slot 1." }],
    conditions: ["The upgrade must set cap."],
    unchecked: ["Slots that only assembly uses."],
    notes: ["cap is new."],
    sourceDiff: "+  uint256 cap;\n   uint256 total;",
  };
  expect(renderUpgrade(report)).toMatchInlineSnapshot(`
    "NOT SAFE: from VaultV1 to VaultV2
      moved: total moves from slot 0 to slot 1.
      condition: The upgrade must set cap.
    Unchecked: Slots that only assembly uses.
    Note: cap is new.

    +  uint256 cap;
       uint256 total;"
  `);
});
