// Finds and builds the contracts that have tests.

import { join } from "node:path";
import { runInNewContext } from "node:vm";
import type { AbiFunction } from "viem";
import { listFunctions } from "../abi/functions.js";
import { NEEDS } from "../fuzz/campaign/find-target.js";
import { INVARIANT } from "../fuzz/campaign/invariant-suite.js";
import { CupelError, getErrorMessage } from "../primitives/errors.js";
import { didYouMean } from "../primitives/nearest.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import { count } from "../primitives/wording.js";
import type { Project } from "../project/project.js";
import { checkSyntax } from "../project/sources/check-syntax.js";
import { isInside } from "../project/sources/paths.js";
import { scanFunctionNames } from "../project/sources/scan.js";
import type { Source } from "../project/sources/source.js";
import type { SourceTree } from "../project/sources/source-tree.js";
import type { Build } from "../project/types.js";

/** Without `contract` and `source`, every test in what the project was opened on. */
export type TestFilter = {
  contract?: string | undefined;
  source?: string | undefined;
  /** A regular expression for a test's name, or for `Contract.name`. */
  match?: string | undefined;
};

export type FoundSuite = { build: Build; tests: AbiFunction[] };

type Filter = (contract: string, names: string[]) => string[];

const MATCH_MS = 2000;
/** Finds a test's name even if the word before it is mistyped. */
const TEST_WORD = /\b(test|table)[\w$]*/g;

const NOT_RUN: [RegExp, string][] = [
  [INVARIANT, "not run here; invariants are for cupel fuzz"],
  [/^fixture/, "not used as arguments; fixtures are not supported"],
];

function getFilter(match: string | undefined): Filter {
  if (match === undefined) return (_contract, names) => names;
  const refusal = (error: unknown): CupelError =>
    new CupelError(
      "INVALID_ARGUMENT",
      `match cannot be used: ${sanitize(getErrorMessage(error))}. Give a simple regular expression, such as "Withdraw|Deposit".`,
    );
  const program = `{
    const pattern = new RegExp(match);
    names.filter((name) => pattern.test(name) || pattern.test(contract + "." + name));
  }`;
  // A pattern can take for ever, and only a script can be given a time limit.
  const filter: Filter = (contract, names) => {
    try {
      return runInNewContext(program, { match, contract, names }, { timeout: MATCH_MS });
    } catch (error) {
      throw refusal(error);
    }
  };
  filter("", []);
  return filter;
}

function isTest(name: string): boolean {
  return /^(test|table)/.test(name);
}

/** `subject` is the contract or the file that has these functions. */
function noteWhatIsNotRun(subject: string, functions: string[], notes: Set<string>): void {
  for (const [pattern, why] of NOT_RUN) {
    const { length } = functions.filter((name) => pattern.test(name));
    if (length > 0) notes.add(`${count(length, "function")} of ${sanitize(subject, 80)}: ${why}.`);
  }
}

function isPlaceOfTests({ place, config }: SourceTree, path: string): boolean {
  return place.isFile || path.endsWith(".t.sol") || isInside(config.testFolder, path);
}

function checkNoneUnread(tree: SourceTree, notes: Set<string>): void {
  for (const { path, kind, message } of tree.unread()) {
    if (!isPlaceOfTests(tree, path)) continue;
    if (kind === "link") notes.add(`${message} Tests that lie only there are not run.`);
    else throw new CupelError("COMPILE_ERROR", `Some tests may be missing: ${message}`);
  }
}

/**
 * Generating code is slow, so a file is passed over unless its text or its imports' has a wanted
 * test. One that lies where tests do must then be sound, or show only tests that are not wanted.
 */
async function filesWithTests(
  project: Project,
  filter: Filter,
  { known, notes }: { known: Set<string>; notes: Set<string> },
  task: Task,
): Promise<string[]> {
  const tree = await project.sources();
  const own = await tree.own();
  checkNoneUnread(tree, notes);
  const [wanted, unwanted, doubtful]: [Source[], Source[], Source[]] = [[], [], []];
  for (const source of own) {
    const { content } = source.text;
    const contracts = source.text.contracts.filter(({ kind }) => kind === "contract");
    const mayHaveTests = isPlaceOfTests(tree, join(tree.place.root, source.name));
    if (contracts.length === 0 && !mayHaveTests) continue;
    const { sources } = await tree.closure([source], { lenient: !mayHaveTests });
    const names = sources.flatMap(({ text }) => scanFunctionNames(text.content).filter(isTest));
    for (const name of names) known.add(name);
    const chosen = (among: string[]): string[] =>
      contracts.flatMap(({ name }) => filter(name, among));
    if (chosen(names).length > 0) {
      wanted.push(source);
      continue;
    }
    if (!mayHaveTests) continue;
    const showsTests = contracts.length > 0 && names.length > 0;
    if (showsTests && chosen(content.match(TEST_WORD) ?? []).length === 0) unwanted.push(source);
    else doubtful.push(source);
    if (source.name.endsWith(".t.sol")) {
      const functions = scanFunctionNames(content);
      const matched = new Set(chosen(functions));
      const notRun = functions.filter((name) => matched.has(name));
      noteWhatIsNotRun(source.name, notRun, notes);
    }
  }
  await checkSyntax(project, tree, { doubtful, sound: [...wanted, ...unwanted] }, task);
  return wanted.map(({ name }) => name);
}

/** With `orNone`, a contract that was asked for is kept for its `setUp` even if it has no test. */
export async function findTests(
  project: Project,
  { contract, source, match }: TestFilter,
  { orNone, notes }: { orNone: boolean; notes: Set<string> },
  task: Task,
): Promise<FoundSuite[]> {
  const filter = getFilter(match);
  const known = new Set<string>();
  let builds: Build[] = [];
  if (source !== undefined) {
    builds = await project.buildSource(source, NEEDS, task);
    builds = builds.filter((build) => contract === undefined || build.contract.name === contract);
  } else if (contract !== undefined) builds = [await project.build(contract, NEEDS, task)];
  else {
    for (const file of await filesWithTests(project, filter, { known, notes }, task)) {
      builds.push(...(await project.buildFile(file, NEEDS, task)));
    }
  }

  const found = builds.flatMap((build): FoundSuite[] => {
    const { name, kind, abi } = build.contract;
    const functions = listFunctions(abi);
    const all = functions.map((item) => item.name);
    const names = all.filter(isTest);
    const isWanted = orNone && all.includes("setUp");
    if (kind !== "contract") return [];
    for (const text of names) known.add(text);
    const chosen = filter(name, names);
    if (names.length > 0 || all.some((text) => text === "setUp" || INVARIANT.test(text)))
      noteWhatIsNotRun(name, chosen.length > 0 ? all : filter(name, all), notes);
    if (chosen.length === 0 && !isWanted) return [];
    if (abi.some((item) => item.type === "constructor" && item.inputs.length > 0)) {
      notes.add(`The tests of ${sanitize(name, 80)} are not run: its constructor takes arguments.`);
      return [];
    }
    return [{ build, tests: functions.filter((item) => chosen.includes(item.name)) }];
  });
  if (found.length > 0) return found;
  const cause =
    match !== undefined && known.size > 0
      ? `No test matches ${sanitize(match)}.${didYouMean(match, [...known]) || " Check the pattern."}`
      : "No test was found. A test is a public function whose name starts with test, in a contract that is not abstract.";
  throw new CupelError("NO_TESTS", [cause, ...notes].join(" "));
}
