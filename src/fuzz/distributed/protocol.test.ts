import { expect, test } from "vitest";
import { packMessage } from "./codec.js";
import { parseReports } from "./protocol.js";

const TO = `0x${"ab".repeat(20)}`;

function findingWith(draws: bigint[]) {
  const call = { from: TO, to: TO, data: "0x", value: 0n, draws };
  return [{ type: "finding", test: 0, steps: [{ seconds: 0, blocks: 0, call, checkSeed: 7 }] }];
}

test("a worker's finding keeps its random values, unless no call could have drawn them", () => {
  const reports = findingWith([-(2n ** 255n), 2n ** 256n - 1n]);
  expect(parseReports(packMessage(reports))).toEqual(reports);
  for (const draws of [[2n ** 256n], new Array(257).fill(0n)])
    expect(() => parseReports(packMessage(findingWith(draws)))).toThrow();
});
