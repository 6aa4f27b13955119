// Calls of cheatcodes, which forge and cupel each make in this order. No answer is written here.

import { encodeAbiParameters, parseAbiParameters } from "viem";
import { CHAINS } from "../../src/cheatcodes/data/chain-names.js";

/** With `isLoose`, both must revert, in any words. */
export type Call = { name: string; args: unknown[]; isLoose?: boolean };

const call = (name: string, ...args: unknown[]): Call => ({ name, args });
const loose = (name: string, ...args: unknown[]): Call => ({ name, args, isLoose: true });
const each = (inputs: unknown[], make: (input: never) => Call | Call[]) => inputs.flatMap(make);
const words = (text: string) => text.trim().split(/\s+/);
const encode = (types: string, ...values: unknown[]) =>
  encodeAbiParameters(parseAbiParameters(types), values);

const MAX = 2n ** 256n - 1n;
const WORD = `0x${"ab".repeat(32)}`;
const ADDRESS = "0x7e5f4552091a69125d5dfcb7b8c2659029395bdf";
const PHRASE = `${"test ".repeat(11)}junk`;

const NUMBERS = [
  ...words(`0 007 -1 +1 -0 1e18 1E3 1e+2 1e-2 1e 1e01 1.5e1 1.5 1.0 1. .5 1.55e1 1ether 1.5gwei 2wei 1eth 0x 0x1f 0X1F
    0b101 0b102 0o17 ff 1_000 1,000 1e77 1e78 0e99 ${MAX} ${MAX + 1n} ${2n ** 255n} -${2n ** 255n} -${2n ** 255n + 1n} -0x10`),
  ...["", " 1", "1 ", "1 ether", "100e-2 gwei", "1\n", "é"],
];

const text = [
  ...each(NUMBERS, (one) => [call("parseUint", one), call("parseInt", one)]),
  ...each([...words("true TRUE False 1 0 2 yes true1"), "", "true "], (one) =>
    call("parseBool", one),
  ),
  ...each(
    [
      "",
      "0x",
      "0x1",
      "abc",
      "aBcD",
      "0X12",
      "0x12zz",
      "zz",
      WORD,
      WORD.slice(2),
      ADDRESS,
      ADDRESS.slice(2),
    ],
    (one) => [call("parseBytes", one), call("parseBytes32", one), call("parseAddress", one)],
  ),
  ...each([" a\u0085", "\uFEFFa\u00a0", "ΑΣ ßİ"], (one) =>
    words("trim toLowercase toUppercase").map((name) => call(name, one)),
  ),
  ...each(
    [
      ["a😀b", ""],
      ["a,,b,", ","],
      ["", ""],
      ["éab", "b"],
    ],
    ([whole, part]) => [
      ...words("split indexOf contains").map((name) => call(name, whole, part)),
      call("replace", whole, part, "$&"),
    ],
  ),
];

const variables = [
  ...each(["", "A=B", "A\0"], (name) => call("setEnv", name, "1")),
  call("setEnv", "DATA_VALUE", "\0"),
  ...each(["12", "nope", "'quoted' ", "'open", "1, 2", "1,x", ",1", ""], (value) => [
    call("setEnv", "DATA_VALUE", value),
    ...words("envUint envString").flatMap((name) => [
      call(name, "DATA_VALUE"),
      call(name, "DATA_VALUE", ","),
    ]),
    call("envOr", "DATA_VALUE", true),
  ]),
  call("envBool", "DATA_UNSET"),
  call("setEnv", "DATA_VALUE", "$&"),
  ...each(
    ["a{DATA_VALUE}b{ DATA_VALUE }", "{DATA_UNSET}", "{DATA_VALUE}{DATA_UNSET}", "{"],
    (one: string) =>
      call(
        "resolveEnv",
        one.replaceAll("{", () => "${"),
      ),
  ),
];

const assertions = [
  call("assertApproxEqRel(uint256,uint256,uint256)", MAX, 1n, MAX),
  call("assertApproxEqRel(int256,int256,uint256)", -3n, 0n, 1n),
  call("assertApproxEqRelDecimal(int256,int256,uint256,uint256)", -3n, 7n, 1n, 2n),
  call("assertApproxEqAbsDecimal(int256,int256,uint256,uint256)", -3n, 7n, 1n, 2n),
  ...each([0n, 1n, 77n, 78n, MAX], (decimals) =>
    call("assertEqDecimal(int256,int256,uint256)", -1n, 20n, decimals),
  ),
  call("assertEq(string[],string[])", ["a", "b"], []),
  call("assertEq(bytes[],bytes[],string)", ["0x"], ["0x01"], ""),
  call("assertFalse(bool,string)", true, ""),
];

const DOCUMENT = JSON.stringify({
  list: [
    { id: 1, tag: "a", in: { n: 1 } },
    { id: 2, tag: "b", in: { n: 2 }, on: true },
    { id: 3, tag: "a" },
  ],
  grid: [[1, 2, 3], [4]],
  "a b": 1,
  "a.b": 2,
  "a-b": { 0: 3 },
  "it's": 4,
  $id: 5,
  none: null,
}).replaceAll("'", "\\u0027");

const PATHS = [
  ...words(String.raw`. $ list .list .list. .missing .list[0].id .list[-1].id .list[-9].id .list[3] .list.0 .list.id .list[*].id
    .list.*.tag ..id ..[0] ..[-1] ..* ..['id'] $[0] .grid[0][0,2] .grid[0][1:] .grid[0][:-1] .grid[0][::2] .grid[0][0:3:2]
    .grid.[1] .a-b.0 ['a.b'] ["a.b"] ['a.b','none'] ['it\'s'] .it's .$id .none .list[x] .list[0 .list[] ... .list[0]x
    .list[?(@.on)].id .list[?(@.id>1)].id .list[?(@.id<=2)].id .list[?(@.tag!='a')].id .list[?(@.on==true)].id
    .list[?(@.in.n==2)].id .list[?(@.in.n)].id ..[?(@.n==1)] .list[?(@.id=='1')] .list[?(@.id==1.0)].tag`),
  ...["", ".a b", "[ 'a b' ]", ".list[?(@.tag == 'a' && @.id > 1)].id"],
  ...[".list[?(@.id == 3 || @.id == 1)].id", ".list[?(@.id == 9 || @.id == 1)].id"],
];

const VALUES = [
  ...words(String.raw`0 -0 -5 1.0 1.5 1e3 1E3 -1e20 1e-1 1.5e30 1e80 1e999 18446744073709551616 ${MAX} ${MAX + 1n} null true [] {}
    "" "0x" "0x1" "0xzz" "0x0x12" "${ADDRESS}" "${ADDRESS.slice(0, -1)}" "${WORD}" "12" "9223372036854775808" "-9223372036854775809"
    "${MAX}" "1_000000000000000000000" "0X${"f".repeat(20)}" "1e30" "a\"\n\u00e9\ud83d\ude00" "[1,2]" "true" [1,"a",[true]]
    {"b":1,"a":"x","b":2} {"x":1,"y":2} {"a":1,"b":2} {"é":1,"z":{},"Z":[{}]}`),
  '"1 ether"',
];

const MALFORMED = [
  ...words(String.raw`{ [ [1 [1, [1,] [1;2] {"a" {"a": {"a"1} {"a":1 {"a":1,} {"a":1, {"a":1;} {a:1} 01 - -a 1. 1.a 1e 1e+ nul nulx
    tru "a "\x" "\u12" "\u12zz" "\ud83d" "\ud83dx" "\ud83d\u0041" "\udc00" "\ {}x 'a' //`),
  ...[
    "",
    " \n",
    '{\n"é": x}',
    '"a\nb"',
    '"a\tb"',
    "\uFEFF{}",
    "[".repeat(128),
    "[".repeat(127) + "]".repeat(127),
  ],
];

const TYPES = [
  ["[1,[true,false]]", "(uint8,bool[2])"],
  ["[1,2]", "tuple(uint, int)"],
  ['"(1, a)"', "(uint8,string)"],
  ["[1]", "uint8[2]"],
  ["[1]", "uint8"],
  ["256", "uint8"],
  ["-129", "int8"],
  ["{}", "(uint8,)"],
  ['"0x1234"', "bytes2"],
  ['{"q":1,"p":{"s":"x"}}', "Unknown(uint8 q,Inner p)Inner(string s)"],
  ['{"zeta":1,"alpha":true}', "Order(bool alpha,uint256 zeta)"],
  ['{"zeta":1}', "Order(bool alpha,uint256 zeta)"],
  ["[1,true]", "Order(bool alpha,uint256 zeta)"],
  ["{}", "Order(bool alpha)"],
  ["{}", "Twice(uint8 a,uint8 b)"],
  ['{"a":1,"b":2}', "First.Twice(uint8 a,uint8 b)"],
  ["{}", "Loop(Loop[] next)"],
  ["{}", "Outer(Absent a)"],
];

const json = [
  ...each(PATHS, (path) => call("parseJson", DOCUMENT, path)),
  ...each([".none", ".missing", ".*", ".a-b", "$"], (path) =>
    words("keyExists keyExistsJson parseJsonKeys parseJsonUint").map((name) =>
      call(name, DOCUMENT, path),
    ),
  ),
  ...each(VALUES, (value) => [
    call("parseJson", value),
    ...words("Uint Int String Bool Address UintArray").map((type) =>
      call(`parseJson${type}`, value, "$"),
    ),
  ]),
  ...each(MALFORMED, (one) => call("parseJson", one)),
  ...each(TYPES, ([value, type]) => [
    call("parseJsonType", value, type),
    call("parseJsonTypeArray", `[${value}]`, ".", type),
  ]),
];

const serializing = [
  call("serializeUint", "o", "small", 2n ** 64n - 1n),
  call("serializeUint", "o", "large", [2n ** 64n]),
  call("serializeInt", "o", "10", [-(2n ** 63n), 2n ** 63n]),
  call("serializeAddress", "o", "9", ADDRESS),
  call("serializeUintToHex", "o", "é", 255n),
  call("serializeBytes32", "o", "small", WORD),
  call("serializeBytes", "p", "b", ["0x", "0xAB"]),
  call("serializeString", "p", "s", ['{"z":1e3, "a":[]}', "[1]", "{", '"\u007f\u0001\u2028']),
  call("serializeJson", "p", '{ "z": {"b":1,"a":2}, "y": 1.50 }'),
  call("serializeBool", "p", "x", true),
  loose("serializeJson", "p", "[1]"),
  call(
    "serializeJsonType",
    "Order(bool alpha,uint256 zeta)",
    encode("(uint256,bool)", [MAX, true]),
  ),
  call("serializeJsonType", "p", "t", "(string,int8[])", encode("(string,int8[])", ["a", [-1]])),
  call(
    "serializeJsonType",
    "(uint8,bool,address,bytes2)",
    encode("uint8,bool,address,bytes2", 200, true, ADDRESS, "0x0102"),
  ),
  call("serializeJsonType", "uint256", "0x01"),
  ...each(
    [
      [DOCUMENT],
      ["not json"],
      ["1", ".a"],
      ["{}"],
      ["[1]", ".a.b"],
      ["x", "$.a.c"],
      ["null", "z"],
      ["1", ".z.y"],
      ["1", ".z.y.x"],
      ["1", "."],
      ["1", "$"],
    ],
    ([value, ...key]) => [
      call("writeJson", value, "data/out.json", ...key),
      call("readFile", "data/out.json"),
    ],
  ),
];

const TOML = `# A comment = [
title = "null"
"quoted key" = 'a = "b"'
10 = 0xff
2.x = [
[1],
[2, 3] ]
when = [1979-05-27T07:32:00Z, 1979-05-27 07:32:00.123456-07:00, 1979-05-27, 07:32:00.50, 07:32:00.000, 07:32]
floats = [1.0, 1e3, 1e15, 1e16, 1e18, 0.1, 1e-5, 1e-7, -inf, nan, -0.0]
long = """
[b] "c" = 1"""""
[31337]
inline = { 9 = 1, 1 = 2, __proto__ = 3 }
[[1.items]]
big = 9_223_372_036_854_775_807
`;

const TO_TOML = [
  DOCUMENT,
  '{"t":{"u":{"v":{},"k":1},"l":[{"a":{"b":1},"c":1},{}],"m":[1,{"z":{},"y":[1,2]}],"x":1},"e":[],"one":[1],"":1,"a\\"b":2}',
  JSON.stringify({
    s: [
      '"',
      "\\",
      "'\"",
      "a\nb",
      'a\n"',
      "a\n\\",
      "\t",
      "\u0001\u007f",
      "'\\",
      "'''\\",
      '\r\n"""',
      "'",
      "\\'",
    ],
  }),
  '{"t":{},"l":[{}],"m":[1,{}],"x":1}',
  '{"n":[1.5,1.0,1e3,1e-7,-0,10000000000000000000,1e30,1e999]}',
  "{}",
];

const toml = [
  ...each(["$", ".31337.inline", ".title"], (path) => call("parseTomlKeys", TOML, path)),
  ...each([".when", ".floats"], (path) => call("parseTomlStringArray", TOML, path)),
  ...each([".title", ".2", ".long", "['quoted key']", ".1", ".10", ".floats[4]"], (path) =>
    call("parseToml", TOML, path),
  ),
  call("parseTomlUint", TOML, ".floats[4]"),
  call("parseTomlType", "alpha = true\nzeta = 1", "Order(bool alpha,uint256 zeta)"),
  ...each(["", "\uFEFFa = 1\r\nb = 2\r\n", "a = { b = 1,\n }"], (one) =>
    call("keyExistsToml", one, ".a"),
  ),
  ...each(
    ["a = ", "a = 1\na = 2", "a = 9223372036854775808", "a = 1e400", "a = 2021-02-30"],
    (one) => loose("parseToml", one),
  ),
  ...each(TO_TOML, (value) => [
    call("writeToml", value, "data/out.toml"),
    call("readFile", "data/out.toml"),
  ]),
  loose("writeToml", "1", "data/out.toml"),
  call("writeFile", "data/out.toml", 'z = "null"\n[5]\nf = 1e18\n[1]\nb = 1'),
  call("writeToml", "[1,2]", "data/out.toml", ".1.a"),
  call("readFile", "data/out.toml"),
];

const PLACES =
  words(`data/folder data/folder/a.txt data/folder/a.txt/x data/absent data/absent/x data/link data/dangling
  data/folder-link/inner/../a.txt data/absent/../folder/a.txt data/closed/x data/drop ../outside `);

const files = [
  call("projectRoot"),
  ...each(PLACES, (path) =>
    words("exists isFile isDir readFile readFileBinary readLine readLink readDir").flatMap(
      (name) => [call(name, path), call("closeFile", path)],
    ),
  ),
  loose("readFile", "data/binary"),
  call("readLine", "data/binary"),
  call("readFileBinary", "data/binary"),
  ...each([0n, 2n, 9n], (depth) => [
    call("readDir", "data/folder", depth),
    call("readDir", "data/links", depth, true),
    call("readDir", "data/links", depth),
  ]),
  ...each(words("foundry.toml README.md data/folder data/absent/x data/folder/a.txt/x"), (path) => [
    call("writeFile", path, "x"),
    call("writeLine", path, "x"),
    call("removeFile", path),
    call("copyFile", "data/link", path),
  ]),
  call("copyFile", "data/folder", "data/copy"),
  call("copyFile", "data/absent", "data/copy"),
  call("copyFile", "data/link", "data/copy"),
  call("writeLine", "data/copy", "more"),
  call("readFile", "data/copy"),
  call("writeFileBinary", "data/dangling", "0x00ff"),
  call("readFileBinary", "data/nowhere"),
  call("writeFile", "data/.own", "mine"),
  call("readFile", "data/.own"),
  ...each(words("data/new/deep data/new data/copy data/copy/x data/folder"), (path) => [
    call("createDir", path, false),
    call("createDir", path, true),
  ]),
  ...each(words("data/new data/copy data/absent data/links"), (path) => [
    call("removeDir", path, false),
    call("removeDir", path, true),
    call("exists", path),
  ]),
  call("createDir", "data/links", false),
  call("writeFile", "data/links/B", ""),
  call("writeFile", "data/links/a", ""),
  call("readDir", "data/links"),
  call("fsMetadata", "data/absent"),
  ...each(["Vault", "Pending", "Absent"], (name) => [
    call("getDeployment", name),
    call("getDeployment", name, 1n),
    call("getDeployments", name, 31337n),
    call("getBroadcasts", name, 31337n),
    call("getBroadcasts", name, 31337n, 1),
    call("getBroadcast", name, 31337n, 0),
  ]),
];

const keys = [
  ...each([0n, 1n, 12345n, MAX], (key) => [
    ...words("addr publicKeyP256").map((name) => call(name, key)),
    ...words("sign signCompact signP256").map((name) => call(name, key, WORD)),
    call("signWithNonceUnsafe", key, WORD, 7n),
    call("signWithNonceUnsafe", 7n, WORD, key),
  ]),
  call("signP256", 1n, `0x${"ff".repeat(32)}`),
  call("sign", 1n, `0x${"ff".repeat(32)}`),
  call("sign", WORD),
  call("rememberKey", 1n),
  call("getWallets"),
  call("signCompact", WORD),
  call("rememberKeys", PHRASE, "m/44'/60'/0'/0", 2),
  call("sign", WORD),
  call("sign(address,bytes32)", ADDRESS, WORD),
  call("sign(address,bytes32)", `0x${"ab".repeat(20)}`, WORD),
  call("createEd25519Key", WORD),
  call("signEd25519", "0x01", "0x02", WORD),
  call("verifyEd25519", `0x${"ff".repeat(64)}`, "0x", "0x", WORD),
  call("verifyEd25519", `0x01${"00".repeat(63)}`, "0x", "0x", `0x01${"00".repeat(31)}`),
  ...each(
    [PHRASE, "test test", "test ".repeat(12).trim(), PHRASE.replace("junk", "Junk"), `${PHRASE} `],
    (phrase) => call("deriveKey", phrase, 3),
  ),
  ...each(["m", "m/0h/1'/", "0/1", "", "m/x", "m/2147483648", "m/2147483648'"], (path) =>
    call("deriveKey", PHRASE, path, 2 ** 31),
  ),
  call("deriveKey", `${"的 ".repeat(11)}在`, 0, "chinese_simplified"),
  call("deriveKey", `${"ábaco ".repeat(11)}abierto`.normalize("NFKD"), 0, "spanish"),
  call("deriveKey", `${"ábaco ".repeat(11)}abierto`, 0, "spanish"),
  call("deriveKey", `${"あいこくしん ".repeat(11)}あおぞら`.normalize("NFKD"), 0, "japanese"),
  call("deriveKey", PHRASE, 0, "klingon"),
];

const MAIL = "Person(string name, address wallet) Mail(Person[] to,bytes body,int8[2] n)";
const TYPED = {
  types: {
    Mail: [
      { name: "to", type: "Person[]" },
      { name: "n", type: "uint256" },
    ],
    Person: [{ name: "b", type: "bytes" }],
  },
  primaryType: "Mail",
  domain: { name: "A", chainId: 1, verifyingContract: ADDRESS },
  message: { to: [{ b: "0x01" }, { b: [2] }], n: `${MAX}` },
};

const utilities = [
  ...each(
    [
      MAIL,
      "A(uint a)",
      "A()",
      "A(B b)",
      "A(bool a)B(bool b)",
      "A(A[] a)",
      "A(B b)B(B[] b)",

      "Person",
      "Absent",
    ],
    (type) => call("eip712HashType", type),
  ),
  call("eip712HashType", "data/absent", "Person"),
  call(
    "eip712HashStruct",
    MAIL,
    encode("((string,address)[],bytes,int8[2])", [[["a", ADDRESS]], "0x01", [-1, 1]]),
  ),
  call(
    "eip712HashStruct",
    "utils/JsonBindings.sol",
    "Person",
    encode("(string,address)", ["a", ADDRESS]),
  ),
  call("eip712HashStruct", "Person", "0x"),
  ...each(
    [
      {},
      { primaryType: "EIP712Domain" },
      { primaryType: "Absent" },
      { domain: { chainId: "0x10", salt: WORD, version: null } },
      { domain: undefined },
      { types: 1 },
    ],
    (change) => call("eip712HashTypedData", JSON.stringify({ ...TYPED, ...change })),
  ),
  ...each([{ to: [], n: -1 }, { to: [], n: 1e20 }, { to: [] }], (message) =>
    loose("eip712HashTypedData", JSON.stringify({ ...TYPED, message })),
  ),
  ...each(["", "eth", "A.b.eth", "a..eth", "\u21a9\ufe0f.eth"], (name) =>
    call("ensNamehash", name),
  ),
  call("toRlp", ["0x", "0x00", "0x80", `0x${"01".repeat(60)}`]),
  ...each(
    words("0x 0xc0 0x80 0xc100 0xc0ff 0xc1c0 0xc28101 0xc2 0xc181 0xf80100 0xf90001"),
    (rlp) => call("fromRlp", rlp),
  ),
  call("sort", [MAX, 10n, 9n, MAX - 1n]),
  call("getFoundryVersion"),
  ...each(words("1.7.1 1.7.0 1.10.0 0.99.0 1.0.0-rc 1.0.0+a"), (one) => [
    call("foundryVersionCmp", one),
    call("foundryVersionAtLeast", one),
  ]),
  ...each(words("1.7 v1.7.1 01.0.0"), (one) => loose("foundryVersionCmp", one)),
  ...each([0, 1, 2, 4, 8], (context) => call("isContext", context)),
  ...each(["a", "é", "1", "ab"], (mark) => call("breakpoint", mark)),
  ...each(["", "Mainnet", "01", "12345678", "arbitrum_nova"], (alias) => call("getChain", alias)),
  ...each(CHAINS.flat(), (alias) => call("getChain", alias)),
];

export const CALLS: Record<string, Call[]> = {
  text,
  variables,
  assertions,
  json,
  serializing,
  toml,
  files,
  keys,
  utilities,
};
