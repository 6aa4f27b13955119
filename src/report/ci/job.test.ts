import { resolve } from "node:path";
import { expect, test } from "vitest";
import { VERSION } from "../../primitives/version.js";
import type { CiJob } from "./job.js";
import { renderJunit } from "./junit.js";
import { renderSarif } from "./sarif.js";

const ROOT = resolve("repository");

const JOB: CiJob = {
  command: "fuzz",
  checks: [
    {
      suite: "Vault",
      name: "echidna_solvent()",
      outcome: "failed",
      summary: 'reverted: "held < owed"',
      details: "Call sequence:\n  Vault.take([1, 2])",
      finding: { rule: "property", place: { path: resolve(ROOT, "src/My Vault.sol"), line: 31 } },
    },
    { suite: "Vault", name: "echidna_owned()", outcome: "passed", summary: "passed" },
    { suite: "Pool", name: "echidna_even()", outcome: "open", summary: "It was stopped." },
    { suite: "Pool", name: "echidna_assumes()", outcome: "error", summary: "It never ran." },
  ],
  warnings: ["pause() never succeeded."],
};

test("JUnit has a suite for each contract, and an element for each outcome", () => {
  expect(renderJunit(JOB, 1.5)).toMatchInlineSnapshot(`
    "<?xml version="1.0" encoding="UTF-8"?>
    <testsuites name="cupel fuzz" tests="4" failures="1" errors="1" time="1.500">
      <testsuite name="Vault" tests="2" failures="1" errors="0" skipped="0">
        <testcase classname="Vault" name="echidna_solvent()">
          <failure message="reverted: &quot;held &lt; owed&quot;">Call sequence:
      Vault.take([1, 2])</failure>
        </testcase>
        <testcase classname="Vault" name="echidna_owned()">
          <system-out>passed</system-out>
        </testcase>
        <system-err>pause() never succeeded.</system-err>
      </testsuite>
      <testsuite name="Pool" tests="2" failures="0" errors="1" skipped="1">
        <testcase classname="Pool" name="echidna_even()">
          <skipped message="It was stopped.">It was stopped.</skipped>
        </testcase>
        <testcase classname="Pool" name="echidna_assumes()">
          <error message="It never ran.">It never ran.</error>
        </testcase>
        <system-err>pause() never succeeded.</system-err>
      </testsuite>
    </testsuites>
    "
  `);
});

test("SARIF places a finding from the root, and a test without a verdict fails the run", () => {
  expect(renderSarif(JOB, ROOT).replace(`"${VERSION}"`, '"VERSION"')).toMatchInlineSnapshot(`
    "{
      "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
      "version": "2.1.0",
      "runs": [
        {
          "tool": {
            "driver": {
              "name": "cupel",
              "semanticVersion": "VERSION",
              "rules": [
                {
                  "id": "cupel/property",
                  "shortDescription": {
                    "text": "A sequence of calls breaks a property."
                  },
                  "fullDescription": {
                    "text": "A sequence of calls breaks a property."
                  },
                  "help": {
                    "text": "The message has the calls that lead here. Run cupel fuzz again to see their trace."
                  }
                }
              ]
            }
          },
          "invocations": [
            {
              "executionSuccessful": false,
              "toolExecutionNotifications": [
                {
                  "level": "error",
                  "message": {
                    "text": "echidna_assumes(): It never ran."
                  }
                },
                {
                  "level": "warning",
                  "message": {
                    "text": "pause() never succeeded."
                  }
                }
              ]
            }
          ],
          "results": [
            {
              "ruleId": "cupel/property",
              "level": "error",
              "message": {
                "text": "Call sequence:\\n  Vault.take(\\\\[1, 2\\\\])"
              },
              "locations": [
                {
                  "physicalLocation": {
                    "artifactLocation": {
                      "uri": "src/My%20Vault.sol"
                    },
                    "region": {
                      "startLine": 31
                    }
                  }
                }
              ],
              "partialFingerprints": {
                "primaryLocationLineHash": "d9361ede9eb03545"
              }
            }
          ]
        }
      ]
    }
    "
  `);
});
