import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { binarySpecifier } from "./foundry-binary.js";

const lock = JSON.parse(
  readFileSync(new URL("../../../package-lock.json", import.meta.url), "utf8"),
);

test("each platform gets the package that npm installs there", () => {
  const packages = Object.entries<{ os: string[]; cpu: string[] }>(lock.packages).filter(([path]) =>
    path.startsWith("node_modules/@foundry-rs/anvil-"),
  );
  expect(packages.length).toBeGreaterThanOrEqual(5);
  for (const [path, { os, cpu }] of packages) {
    const file = os[0] === "win32" ? "anvil.exe" : "anvil";
    expect(`node_modules/${binarySpecifier("anvil", os[0], cpu[0])}`).toBe(`${path}/bin/${file}`);
  }
  expect(binarySpecifier("anvil", "freebsd", "x64")).toBeUndefined();
});
