import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../support/client.js";
import { fixtureText } from "../support/fixtures.js";
import { filesIn, fuzzIn, getVerdicts } from "../support/fuzz-cli.js";
import { scratch, write } from "../support/scratch.js";

const PATIENCE = fixtureText("inputs/Patience.sol");
const TARGET = "0x00a329c0648769A73afAc7F9381E08FB43dBEA72";

function listed(folder: string) {
  return readdirSync(folder, { recursive: true }).map(String);
}

test("two campaigns share a corpus, whose reproducer is replayed, and outlives a renaming", async () => {
  const folder = scratch({ "Patience.sol": PATIENCE });
  const args = ["Patience.sol", "--corpus-dir", "corpus"];
  const runs = await Promise.all([
    fuzzIn(folder, args),
    fuzzIn(folder, [...args, "--workers", "2"]),
  ]);
  expect(runs.map(({ code }) => code)).toEqual([1, 1]);
  const [reproducer = ""] = filesIn(join(folder, "corpus/reproducers"), ".txt");
  expect(JSON.parse(reproducer).at(-1)).toMatchObject({
    call: { tag: "SolCall", contents: ["claim", []] },
    dst: TARGET.toLowerCase(),
    gas: 12_500_000,
    value: `0x${"0".repeat(64)}`,
  });

  const again = await fuzzIn(folder, [...args, "--test-limit", "1"]);
  expect(again.code).toBe(1);
  expect(again.report.stats.calls).toBe(0);
  expect(again.stderr).not.toContain("Skipped");

  const before = listed(join(folder, "corpus"));
  expect(before.filter((name) => name.endsWith(".tmp"))).toEqual([]);
  write(folder, { "Patience.sol": PATIENCE.replace("function claim", "function take") });
  const renamed = await fuzzIn(folder, args);
  expect(renamed.code).toBe(1);
  expect(renamed.report.tests[0].transactions.at(-1).function).toBe("take");
  expect(renamed.report.notes.filter((note: string) => note.includes("Skipped"))).toEqual([
    expect.stringMatching(/Skipped (\d+), which stay on disk: \1 with a call .* \(claim\(\)\)/),
  ]);
  expect(listed(join(folder, "corpus"))).toEqual(expect.arrayContaining(before));
});

test("a reproducer that cannot be replayed as it was found is warned of", async () => {
  const folder = scratch({
    "Door.sol": `contract Door { bool busy; bool broken;
      function knock() external { busy = true; (bool ok,) = msg.sender.call(""); busy = !ok && ok; }
      function slip() external { if (busy) broken = true; }
      function idle() external {}
      function echidna_whole() external view returns (bool) { return !broken; }
    }`,
  });
  const run = async (settings: string, limit = 1) => {
    write(folder, { "e.yaml": `corpusDir: corpus\ntestLimit: ${limit}\n${settings}` });
    const { code, report } = await fuzzIn(folder, ["Door.sol", "--config", "e.yaml"]);
    return [code, report.warnings.filter((line: string) => line.includes("reproducer")).join()];
  };
  const actors = "callbackActors: true\n";
  expect(await run(actors, 5000)).toEqual([1, ""]);
  expect(await run(actors)).toEqual([1, ""]);
  expect(await run("")).toEqual([0, expect.stringMatching(/^1 saved .* Set callbackActors/)]);
  for (const name of ["knock", "slip"]) {
    const filtered = await run(`${actors}filterFunctions: [${name}]`);
    expect(filtered).toEqual([0, expect.stringContaining("a call is left out")]);
  }
});

const LOCK = `pragma solidity ^0.8.20;
contract Lock {
  struct Key { int16 turn; bytes2[2] teeth; }
  uint256 stage;
  function peek() public view returns (uint256) { return stage; }
  function open(Key[] calldata keys, string calldata word, bytes calldata salt, bool up, address by) public {
    Key[] memory wanted = new Key[](1);
    wanted[0] = Key(-300, [bytes2(0x0e48), bytes2(0xff31)]);
    bytes memory secret = abi.encode(wanted, unicode'é"\\n', hex"00017f5c", true, address(0xbeef));
    if (keccak256(abi.encode(keys, word, salt, up, by)) == keccak256(secret)) stage = 1;
  }
  fallback() external payable { if (stage == 1 && msg.value == 77 && block.timestamp > 1530000000) stage = 2; }
  function echidna_shut() public view returns (bool) { return stage < 2; }
}`;

test("a corpus of Echidna's is replayed, whatever its types, key style and senders", async () => {
  const teeth = { tag: "AbiBytesType", contents: 2 };
  const tooth = (shown: string) => ({ tag: "AbiBytes", contents: [2, shown] });
  const keyType = {
    tag: "AbiTupleType",
    contents: [
      { tag: "AbiIntType", contents: 16 },
      { tag: "AbiArrayType", contents: [2, teeth] },
    ],
  };
  const key = {
    tag: "AbiTuple",
    contents: [
      { tag: "AbiInt", contents: [16, "-300"] },
      { tag: "AbiArray", contents: [2, teeth, [tooth('"\\SO\\&H"'), tooth('"\\255\\&1"')]] },
    ],
  };
  const open = {
    tag: "SolCall",
    contents: [
      "open",
      [
        { tag: "AbiArrayDynamic", contents: [keyType, [key]] },
        { tag: "AbiString", contents: '"\\195\\169\\"\\n"' },
        { tag: "AbiBytesDynamic", contents: '"\\NUL\\SOH\\DEL\\\\"' },
        { tag: "AbiBool", contents: true },
        { tag: "AbiAddress", contents: "0x000000000000000000000000000000000000beef" },
      ],
    ],
  };
  const sent = { src: "0x10000", dst: TARGET, gas: 1, gasprice: "0x0", delay: ["0x0", "0x0"] };
  const entry = [
    {
      _call: open,
      _src: "0xdead",
      _dst: TARGET,
      "_gas'": "0x1",
      _value: "0x0",
      _delay: ["0x0", "0x0"],
    },
    {
      ...sent,
      call: { tag: "SolCall", contents: ["peek", []] },
      value: "0x0",
      delay: ["0x300000", "0x1"],
    },
    { ...sent, call: { tag: "NoCall" }, value: "0x0", delay: ["0x300000", "0x1"] },
    { ...sent, call: { tag: "SolCalldata", contents: '"abcde"' }, value: "0x4d" },
  ];
  const gone = [{ ...sent, call: { tag: "SolCall", contents: ["gone", [key]] }, value: "0x0" }];
  const folder = scratch({
    "Lock.sol": LOCK,
    "corpus/coverage/1.txt": `\ufeff${JSON.stringify(entry, null, 1).replaceAll("\n", "\r\n")}`,
    "corpus/coverage/2.txt": JSON.stringify(entry).slice(0, 200),
    "corpus/coverage/4.txt": JSON.stringify([...gone, { ...gone[0], dst: "0xzz" }]),
    "corpus/coverage/3.txt": JSON.stringify(gone),
  });
  const { report } = await fuzzIn(folder, ["--corpus-dir", "corpus", "--test-limit", "1"]);
  expect(getVerdicts(report)).toEqual({ echidna_shut: "solved" });
  const note = report.notes.find((one) => one.startsWith("Replaying"));
  expect(note).toContain(
    "Replaying 1 saved sequence. Skipped 3, which stay on disk: 1 with a call that no longer fits (gone((int16,bytes2[2]))); 2 not in Echidna's format (",
  );
  expect(note).toMatch(/coverage\/2.txt: .* position 200.*coverage\/4.txt: dst of transaction 2/);
  const [saved = ""] = filesIn(join(folder, "corpus/reproducers"), ".txt");
  expect(JSON.parse(saved)[0].call).toEqual(open);
});

test("a config file cannot lead writes out of the project, by a path or by a link; a flag can", async () => {
  const outside = scratch();
  const folder = scratch({
    "Patience.sol": PATIENCE,
    "path.yaml": `coverageDir: ${JSON.stringify(join(outside, "made"))}`,
    "link.yaml": "corpusDir: corpus",
    "corpus/keep": "",
  });
  symlinkSync(outside, join(folder, "corpus/coverage"), "junction");
  for (const config of ["path.yaml", "link.yaml"]) {
    const { code, stderr } = await fuzzIn(folder, ["--config", config]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("leads out of the project")]);
  }
  const server = await connect({ project: folder });
  const refusal = await server.fail("fuzz_start", { config: { corpusDir: outside } });
  await server.close();
  expect(refusal.code).toBe("PATH_TRAVERSAL");
  expect(listed(outside)).toEqual([]);

  await fuzzIn(folder, ["--config", "link.yaml", "--corpus-dir", outside]);
  expect(existsSync(join(outside, "reproducers"))).toBe(true);
});
