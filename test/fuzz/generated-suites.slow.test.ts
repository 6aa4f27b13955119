// Seeded invariant suites, each with one way to its bug, which its filters may or may not leave open.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzz } from "../../src/index.js";
import { fixture } from "../support/fixtures.js";
import { forgeSuites } from "../support/forge-run.js";
import { CUPEL_HOME, scratch, setEnv } from "../support/scratch.js";

const SEED = Number(process.env.CUPEL_SUITES_SEED ?? 1);
const SUITES = 30;

const BASE = `${readFileSync(fixture("cases/many-senders/test/Mini.sol"), "utf8")}
abstract contract Base is Mini {
  address[] excluded_; address[] senders_; address[] excludedSenders_; string[] excludedArtifacts_;
  FuzzSelector[] excludedSelectors_;
  function excludeContracts() public view returns (address[] memory) { return excluded_; }
  function targetSenders() public view returns (address[] memory) { return senders_; }
  function excludeSenders() public view returns (address[] memory) { return excludedSenders_; }
  function excludeArtifacts() public view returns (string[] memory) { return excludedArtifacts_; }
  function excludeSelectors() public view returns (FuzzSelector[] memory) { return excludedSelectors_; }
  function only(address at, bytes4 selector) internal pure returns (FuzzSelector memory chosen) {
    chosen.addr = at; chosen.selectors = new bytes4[](1); chosen.selectors[0] = selector;
  }
}`;

/** What has to be so for a call of `hit` to do harm. */
const GUARDS = {
  none: "true",
  "a stored owner": "msg.sender == owner",
  "the deployer": "msg.sender == deployer",
  "a constant sender": "msg.sender == address(0xBEEF)",
  "many senders": "!seen[msg.sender] && (seen[msg.sender] = true) && ++count >= 8",
  "many calls": "++count >= 12",
  "a known address": "who == owner",
  time: "block.timestamp > 1000",
};
const HARMS = {
  invariant: "flag.raise();",
  assertion: "assert(false);",
  "forge-std's assertion": 'revert("assertion failed: 1 != 2");',
  revert: 'revert("no");',
};
/** Who creates the contract with the bug, and when. */
const PLACES = ["setUp", "a constructor", "a call", "a created contract"];
const FILTERS = {
  none: "",
  targetContract: "contracts_.push(address(root));",
  "another target": "contracts_.push(address(other));",
  excludeContract: "excluded_.push(address(root));",
  targetSelector: "selectors_.push(only(address(root), Root#.idle.selector));",
  excludeSelector: "excludedSelectors_.push(only(address(root), Root#.make.selector));",
  targetArtifact: 'artifacts_.push("Root#"); artifacts_.push("Leaf#");',
  excludeArtifact: 'excludedArtifacts_.push("Leaf#");',
  targetSender: "senders_.push(address(0xBEEF)); senders_.push(address(0xCAFE));",
  excludeSender: "excludedSenders_.push(address(0xBEEF)); excludedSenders_.push(address(this));",
};
const COMMENTS = [
  "invariant.fail-on-revert = true",
  "invariant.depth = 9",
  "invariant.max-time-delay = 5000",
  "invariant.runs = 50",
];

const suite = fc.record({
  guard: fc.constantFrom(...Object.keys(GUARDS)),
  harm: fc.constantFrom("invariant", ...Object.keys(HARMS)),
  place: fc.constantFrom(...PLACES),
  filter: fc.constantFrom("none", "none", "none", ...Object.keys(FILTERS)),
  comment: fc.constantFrom(...COMMENTS),
});

function writeSuite({ guard, harm, place, filter, comment }, index: number) {
  const leaf = "new Leaf#(flag, owner, deployer);";
  const make =
    { "a call": leaf, "a created contract": "new Branch#(flag, owner, deployer);" }[place] ?? "";
  const fields = `Flag flag; address owner; address deployer; bool made;
    constructor(Flag flag_, address owner_, address deployer_) { (flag, owner, deployer) = (flag_, owner_, deployer_);`;
  return `contract Leaf# { ${fields} }
    mapping(address => bool) seen; uint256 count;
    function hit(address who) external { who; made = true; if (${GUARDS[guard]}) { ${HARMS[harm]} } }
  }
  contract Branch# { ${fields} } function grow() external { if (!made) { made = true; ${leaf} } } }
  contract Root# { ${fields} ${place === "a constructor" ? leaf : ""} }
    function make() external { if (!made) { made = true; ${make} } }
    function idle() external { owner = owner; }
  }
  contract Suite# is Base {
    Flag flag;
    function setUp() public {
      flag = new Flag();
      excluded_.push(address(flag));
      (address owner, address deployer) = (vm.addr(${index + 1}), address(this));
      Root# root = new Root#(flag, owner, deployer);
      Other other = new Other();
      ${place === "setUp" ? leaf : ""} root; other;
      ${FILTERS[filter]}
    }
    /// forge-config: default.${comment}
    function invariant_low() public view { require(!flag.raised()); }
  }`.replaceAll("#", `${index}`);
}

test("no generated suite passes where forge fails it, nor fails where forge cannot", async () => {
  setEnv("CUPEL_HOME", CUPEL_HOME);
  const plans = fc.sample(suite, { seed: SEED, numRuns: SUITES });
  const project = scratch({
    "foundry.toml": `[profile.default]\n[fuzz]\nseed = "${SEED}"\n[invariant]\nruns = 50\ndepth = 100\n`,
    "test/Suites.t.sol": `${BASE}
      contract Flag { bool public raised; function raise() external { raised = true; } }
      contract Other { uint256 n; function poke() external { n++; } }
      ${plans.map(writeSuite).join("\n")}`,
  });
  const forge = forgeSuites(project, []);
  const verdicts = [];
  for (const [index, plan] of plans.entries()) {
    const [{ status }] = Object.values(forge[`test/Suites.t.sol:Suite${index}`].test_results);
    const config = { workers: 1, seed: SEED, testLimit: 5000, stopOnFail: true };
    const { tests } = await fuzz({ project, contract: `Suite${index}`, config });
    const statuses = tests.map((one) => one.status);
    const ours = ["solved", "error", "passed"].find((one) => statuses.includes(one));
    verdicts.push({ ...plan, ours, theirs: status === "Success" ? "passed" : "solved" });
  }
  // forge meets a given sender or argument by chance alone, so there it may miss what is real.
  const isChancy = ({ guard }) => /owner|deployer|constant|known/.test(guard);
  expect(
    verdicts.filter((one) => one.ours !== one.theirs && !(one.ours === "solved" && isChancy(one))),
  ).toEqual([]);
  expect(new Set(verdicts.map(({ theirs }) => theirs))).toEqual(new Set(["passed", "solved"]));
}, 600_000);
