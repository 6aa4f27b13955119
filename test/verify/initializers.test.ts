import { beforeAll, describe, expect, test } from "vitest";
import { B, calldata } from "../support/verify-chain.js";
import { chain, server } from "./served-chain.js";

describe("a box behind a proxy", () => {
  let box: string;
  let proxy: string;
  const setUp = calldata("initialize()");
  beforeAll(async () => {
    box = await chain.deploy("Box");
    proxy = await chain.deploy("TokenProxy", box, setUp);
  });
  const upgrade = (next: string, old = proxy) => server.call("check_upgrade", { old, new: next });

  test("the initializers of a version that is not deployed are tried, or said not to be", async () => {
    for (const old of [proxy, "Box"]) {
      expect((await upgrade("OpenBox", old)).findings).toMatchObject([
        { variable: "initialize()" },
      ]);
    }
    expect((await upgrade("SizedBox")).conditions).toEqual([
      expect.stringMatching(/^initialize\(\) .* not tried/),
    ]);
  });

  test("an initializer whose caller picks the version is a finding", async () => {
    expect((await upgrade("VersionBox")).findings).toMatchObject([
      { variable: "reset(uint64)", message: expect.stringContaining("again and again") },
    ]);
  });

  test("an inconclusive initializer is a condition, as is a new variable's initial value", async () => {
    const { conditions, notes } = await upgrade("DoubtfulBox");
    for (const words of [
      "must set cap",
      "must call picky(uint8)",
      "must call wrapped()",
      "hidden(bytes) must refuse a stranger on the proxy",
      "initializeFee(uint8) must refuse a stranger on the proxy",
    ]) {
      expect(conditions.join()).toContain(words);
    }
    expect(notes.filter((note) => note.includes("locked on the proxy"))).toEqual([
      expect.stringContaining("initialize()"),
    ]);
  });

  test("locks that no argument opens leave no condition", async () => {
    expect(await upgrade("DoneBox")).toMatchObject({ safe: true, conditions: [] });
  });

  test("without a proxy, a reinitializer is a condition", async () => {
    expect((await upgrade("Box", "Box")).conditions).toEqual([]);
    expect((await upgrade("NextBox", "Box")).conditions.join()).toContain("seize() must refuse");
  });

  test("an initializer that a stranger can call on the upgraded proxy is a condition, if it works once", async () => {
    for (const next of ["NextBox", await chain.deploy("NextBox")]) {
      expect(await upgrade(next)).toMatchObject({
        safe: true,
        conditions: [expect.stringContaining("must call seize()")],
        notes: expect.arrayContaining([expect.stringContaining("migrate() refuses a stranger")]),
      });
    }
    const text = await server.text("check_upgrade", { old: proxy, new: "NextBox" });
    expect(text).toMatch(/^SAFE ONLY ON 1 CONDITION/);
    expect((await upgrade("CarelessBox")).findings).toMatchObject([
      { variable: "initializeAgain()", message: expect.stringContaining("again and again") },
    ]);
  });

  test("behind a beacon, whose upgrade calls nothing, it is a finding", async () => {
    const beacon = await chain.deploy("UpgradeableBeacon", box, B);
    const old = await chain.deploy("BeaconProxy", beacon, setUp);
    expect((await upgrade("NextBox", old)).findings).toMatchObject([{ variable: "seize()" }]);
  });

  test("a scaffold and a listing name the constant that a slot equals", async () => {
    const { notes } = await server.call("dump_storage", { address: proxy });
    expect(notes).toContainEqual(
      expect.stringMatching(/^The slot \S+ is the constant STATUS_SLOT/),
    );
    const { source } = await server.call("scaffold_verification", { address: proxy });
    expect(source).toMatch(/s\.add\w*Slot\(.*\); \/\/ The slot is the constant STATUS_SLOT\./);
  });
});
