import { statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Connection, connect, eachTransport } from "../support/client.js";
import { scratch, write } from "../support/scratch.js";

const VAULT = `pragma solidity ^0.8.0;
import {Owned} from "auth/Owned.sol";
contract Vault is Owned {
    event Paid(address indexed to, uint256 amount);
    error Short(uint256 have);
    bool public paused;
    function pause() external onlyOwner { paused = true; }
}
`;
const top = scratch();
const project = join(top, "project");

beforeAll(() => {
  write(top, { "Secret.sol": "contract Secret {} // paused" });
  write(project, {
    ".env": "PRIVATE_KEY=0x5ec",
    "foundry.toml":
      '[rpc_endpoints]\nmain = "https://node.example/v2/5ec"\n[etherscan]\nmain = { key = "5ec" }',
    "src/Vault.sol": VAULT,
    "src/Tricky.sol": "interface ITricky {} // \u202Eevil\u001b[2J\r\n",
    "docs/Long.md": `${"a".repeat(99)}\n`.repeat(2500),
    "script/Slow.sol": `// ${"a".repeat(60)}!`,
    "lib/auth/src/Owned.sol": `abstract contract Owned { address owner = msg.sender;
      modifier onlyOwner() { require(msg.sender == owner); _; } }`,
  });
  symlinkSync(join(top, "Secret.sol"), join(project, "src/Link.sol"));
  symlinkSync(top, join(project, "src/up"), "junction");
});

eachTransport("the source tools", (transport) => {
  let server: Connection;
  beforeAll(async () => {
    server = await connect({ project, transport });
  });
  afterAll(() => server.close());

  test("read_source gives a file from the source folder, with its facts", async () => {
    const path = join(project, "src/Vault.sol");
    expect(await server.call("read_source", { path: "Vault.sol" })).toMatchObject({
      content: VAULT,
      lines: 8,
      path,
      size: VAULT.length,
      lastModified: statSync(path).mtime.toISOString(),
    });
  });

  test("search_source finds lines in any case, and nothing behind a link", async () => {
    const { matches, notes } = await server.call("search_source", { query: "PAUSED" });
    expect(matches).toEqual([
      { path: "src/Vault.sol", line: 6, text: "bool public paused;" },
      {
        path: "src/Vault.sol",
        line: 7,
        text: "function pause() external onlyOwner { paused = true; }",
      },
    ]);
    expect(notes).toEqual([expect.stringContaining("src/Link.sol")]);
  });

  test("list_contracts lists the project's own", async () => {
    expect((await server.call("list_contracts")).contracts).toEqual([
      { name: "ITricky", path: "src/Tricky.sol", kind: "interface" },
      { name: "Vault", path: "src/Vault.sol", kind: "contract" },
    ]);
  });

  test("inspect_contract says who can change what", async () => {
    expect(await server.text("inspect_contract", { contract: "Vault" })).toContain(`
Inherits Owned

Functions that change state:
  constructor() public  [src/Vault.sol:3]
    writes owner
  pause() external onlyOwner  [src/Vault.sol:7]
    writes paused

View and pure functions:
  paused() external view returns (bool)  [src/Vault.sol:6]

Events:
  Paid(address indexed to, uint256 amount)

Errors:
  Short(uint256 have)

Storage:
  slot 0, bytes 0 to 19: address owner
  slot 0, bytes 20 to 20: bool paused`);
  });
});

describe("the source tools in detail", () => {
  let server: Connection;
  beforeAll(async () => {
    server = await connect({ project });
  });
  afterAll(() => server.close());

  test.each([
    ["../Secret.sol", "PATH_TRAVERSAL"],
    ["src\\..\\..\\Secret.sol", "PATH_TRAVERSAL"],
    [join(project, "src/Vault.sol"), "PATH_TRAVERSAL"],
    ["Link.sol", "PATH_TRAVERSAL"],
    ["up/Secret.sol", "PATH_TRAVERSAL"],
    ["up/Absent.sol", "PATH_TRAVERSAL"],
    ["Valut.sol", "FILE_NOT_FOUND"],
    ["lib", "READ_ERROR"],
    [".env", "READ_ERROR"],
  ])("read_source of %s gives %s", async (path, code) => {
    expect((await server.fail("read_source", { path })).code).toBe(code);
  });

  test("a range is numbered, and one past the end is refused", async () => {
    const text = await server.text("read_source", {
      path: "src/Vault.sol",
      startLine: 6,
      endLine: 6,
    });
    expect(text).toMatch(/lines 6 to 6 of 8\n6 \| {5}bool public paused;$/);
    expect(
      (await server.fail("read_source", { path: "Vault.sol", startLine: 9 })).message,
    ).toContain("8 lines");
  });

  test("a dependency is read by the name that it is imported under", async () => {
    const { path } = await server.call("read_source", { path: "auth/Owned.sol" });
    expect(path).toBe(join(project, "lib/auth/src/Owned.sol"));
  });

  test("hidden characters are shown, keys are not, and a cut says where to go on", async () => {
    const read = (path: string) => server.call("read_source", { path });
    expect((await read("Tricky.sol")).content).toBe(
      "interface ITricky {} // <U+202E>evil<U+001B>[2J\n",
    );
    expect((await read("foundry.toml")).content).not.toContain("5ec");
    expect((await read("docs/Long.md")).notes).toEqual([expect.stringContaining("startLine 2001")]);
  });

  test("a search says what it cut and what only dependencies have", async () => {
    expect(await server.text("search_source", { query: "pause", limit: 1 })).toContain(
      "first 1 of 2",
    );
    expect(await server.text("search_source", { query: "require(" })).toContain(
      "Dependencies have 1",
    );
    expect(await server.text("list_contracts", { query: "Owned" })).toContain("Set dependencies");
    const { matches } = await server.call("search_source", {
      query: "modifier \\w+",
      regex: true,
      dependencies: true,
    });
    expect(matches).toMatchObject([{ path: "lib/auth/src/Owned.sol", line: 2 }]);
  });

  test("an expression that backtracks without end is stopped", async () => {
    const { code } = await server.fail("search_source", { query: "(a+)+$", regex: true });
    expect(code).toBe("LIMIT_EXCEEDED");
  });

  test("a deployed contract is listed, and inspected through a proxy", async () => {
    const { address } = await server.call("deploy_contract", { contract: "Vault" });
    expect((await server.call("list_contracts", { query: "vault" })).contracts).toMatchObject([
      { address },
    ]);

    const [clone, stranger] = [`0x${"11".repeat(20)}`, `0x${"22".repeat(20)}`];
    const eip1167 = `0x363d3d373d3d3d363d73${address.slice(2)}5af43d82803e903d91602b57fd5bf3`;
    await server.call("set_state", { address: clone, code: eip1167 });
    expect(await server.call("inspect_contract", { address: clone })).toMatchObject({
      name: "Vault",
      proxy: { implementation: address },
    });
    expect((await server.fail("inspect_contract", { address: stranger })).message).toContain(
      "no code",
    );
    await server.call("set_state", { address: stranger, code: "0x6001" });
    expect(await server.text("inspect_contract", { address: stranger })).toContain(
      "not that of any contract",
    );
  });
});
