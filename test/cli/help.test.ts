import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { CUPEL } from "../support/client.js";

const getHelp = (...command: string[]) =>
  execFileSync(process.execPath, [CUPEL, ...command, "--help"], { encoding: "utf8" });

const listed = getHelp().split("Commands:")[1]?.split("\n\n")[0] ?? "";
const commands = listed.match(/(?<=^ {2})(?!help )[\w-]+/gm) ?? [];

test("the help lists the commands", () => {
  expect(commands).toEqual(expect.arrayContaining(["serve", "check-upgrade", "doctor"]));
});

test.each(commands)("%s has an example, which uses only flags that it has", (command) => {
  const [usage, examples = ""] = getHelp(command).split(/^Examples?:/m);
  const lines = examples.match(new RegExp(`cupel ${command}\\b.*?(?= {2}|$)`, "gm")) ?? [];
  expect(lines).not.toEqual([]);
  for (const flag of lines.join(" ").match(/--[\w-]+/g) ?? []) expect(usage).toContain(flag);
});
