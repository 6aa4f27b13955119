import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { foundryTest } from "../../src/fuzz/export/foundry-test.js";
import { runCampaign } from "../support/campaign.js";
import { underForge } from "../support/forge-run.js";
import { open, scratch } from "../support/scratch.js";

test("each planted bug's test fails under forge, and passes on the repaired twin", async () => {
  const root = scratch({ "foundry.toml": "[profile.default]\noptimizer = true\n" });
  cpSync(new URL("../../bench/planted", import.meta.url), join(root, "src"), { recursive: true });
  const planted = await open(root);
  const names = readdirSync(join(root, "src")).map((file) => file.replace(".sol", ""));
  const exported = [];
  for (const contract of names) {
    const campaign = await runCampaign(planted, { contract }, { testLimit: 1e9, timeout: 60 });
    exported.push(...campaign.findings().map(foundryTest));
  }
  const all = (outcome) =>
    Object.fromEntries(names.map((name) => [`${name}_echidna_holds`, outcome]));
  expect(underForge(root, exported)).toEqual(all("echidna_holds returned false"));
  const twins = exported.map(({ fileName, source }) => ({
    fileName,
    source: source
      .replace(/type\((?!Cupel)(\w+)\)\.creationCode/, "type($1Fixed).creationCode")
      .replace(/import \{(\w+)/, "import {$1Fixed, $1"),
  }));
  expect(underForge(root, twins)).toEqual(all("passed"));
}, 900_000);
