import { expect, test } from "vitest";
import { runCli } from "../support/cli.js";

async function readHelp(...command: string[]) {
  const { code, stdout } = await runCli([...command, "--help"]);
  if (code !== 0) throw new Error(`The help ended with ${code}.`);
  return stdout;
}

const listed = (await readHelp()).split("Commands:")[1]?.split("\n\n")[0] ?? "";
const commands = listed.match(/(?<=^ {2})(?!help )[\w-]+/gm) ?? [];

test("the help lists the commands", () => {
  expect(commands).toEqual(expect.arrayContaining(["serve", "check-upgrade", "doctor"]));
});

test.each(commands)("%s has an example, which uses only flags that it has", async (command) => {
  const [usage, examples = ""] = (await readHelp(command)).split(/^Examples?:/m);
  const lines = examples.match(new RegExp(`cupel ${command}\\b.*?(?= {2}|$)`, "gm")) ?? [];
  expect(lines).not.toEqual([]);
  for (const flag of lines.join(" ").match(/--[\w-]+/g) ?? []) expect(usage).toContain(flag);
});
