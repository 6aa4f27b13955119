import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { copyFixtures, fixture } from "../support/fixtures.js";
import { type Files, open, scratch } from "../support/scratch.js";

const crlf = (text: string) => text.replaceAll("\n", "\r\n");

const FORMS: [string, (text: string) => string | Buffer][] = [
  ["a BOM", (text) => `\uFEFF${text}`],
  ["CRLF and blank lines", (text) => crlf(`\n${text}\n\n`)],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${crlf(text)}`, "utf16le")],
  ["big-endian UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
];

const FOUNDRY = {
  "foundry.toml":
    '# café\n[profile.default]\nsrc = "mes sources" # here\ninclude_paths = ["more"]\n',
  "remappings.txt": "# ours\n\nfees/=lib/frais é/\n",
  "package.json": '{ "name": "shop" }',
  "lib/frais é/Fees.sol": "library Fees {}\n",
  "more/Extra.sol": "interface Extra {}\n",
  "mes sources/Own.sol": "interface Own {}\n",
  "mes sources/Till.sol":
    '// é\npragma solidity ^0.8.0;\nimport "fees/Fees.sol";\nimport "Extra.sol";\nimport "shop/mes sources/Own.sol";\ncontract Till {}\n',
};

// Every scratch folder has a space and an accent in its name.
describe.each(FORMS)("saved with %s", (_, save) => {
  test("a Foundry project's configuration leads each import to its file", async () => {
    const files: Files = {};
    for (const [path, text] of Object.entries(FOUNDRY)) files[path] = save(text);
    const tree = await (await open(scratch(files))).sources();
    const { sources } = await tree.closure(await tree.own(tree.config.sourceFolder));
    expect(sources.map(({ name, text }) => `${name}:${text.contracts[0]?.name}`)).toEqual([
      "lib/frais é/Fees.sol:Fees",
      "mes sources/Own.sol:Own",
      "mes sources/Till.sol:Till",
      "more/Extra.sol:Extra",
    ]);
  });

  test.each(["hardhat-2", "hardhat-3"])("%s's configuration and artifacts serve", async (name) => {
    const fees = readFileSync(fixture(`projects/${name}/packages/fees/Fees.sol`));
    const clean = copyFixtures(scratch({ "node_modules/fees/Fees.sol": fees }), `projects/${name}`);
    const saved = copyFixtures(scratch({ "node_modules/fees/Fees.sol": fees }), `projects/${name}`);
    for (const path of readdirSync(saved, { recursive: true }).map((it) => join(saved, `${it}`))) {
      if (/\.(json|js)$/.test(path)) writeFileSync(path, save(readFileSync(path, "utf8")));
    }
    const build = async (folder: string) =>
      (await (await open(folder)).build("Till", { sourceMaps: true })).contract;
    const contract = await build(saved);
    expect(contract.origin).toBe("artifact");
    expect(contract).toEqual(await build(clean));
  });
});
