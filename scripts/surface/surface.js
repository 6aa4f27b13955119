// All that users can depend on, as text: a heading for each thing, and a line for each promise.
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { EXIT } from "../../dist/cli/exit-codes.js";
import { DEFAULTS } from "../../dist/fuzz/config/config.js";
import { MEDUSA_KEYS } from "../../dist/fuzz/config/medusa.js";
import { SETTINGS } from "../../dist/fuzz/config/settings.js";
import { librarySections } from "./library.js";
import { serverSections } from "./servers.js";

export const SNAPSHOT = fileURLToPath(new URL("../../test/fixtures/surface.txt", import.meta.url));

const PREFACE = `# What cupel promises. \`npm run surface\` writes this file.
# "takes" is what a user gives, and "gives" what a user gets. (1) is a function's first parameter.`;

const inDist = (path) => new URL(`../../dist/${path}`, import.meta.url);
const matchesIn = (url, pattern) =>
  [...readFileSync(url, "utf8").matchAll(pattern)].map(([, found]) => found);

async function commandSections() {
  const program = new Command();
  for (const file of readdirSync(inDist("cli/commands")).filter((name) => name.endsWith(".js"))) {
    const url = inDist(`cli/commands/${file}`);
    for (const name of matchesIn(url, /^export function (add\w+Commands?)\(/gm)) {
      (await import(url))[name](program);
    }
  }
  return program.commands.map((command) => {
    const positions = command.registeredArguments.map(({ required, variadic }, index) => {
      return `takes (${index + 1}): ${required ? "" : "absent | "}value${variadic ? " | values" : ""}`;
    });
    const flags = command.options.flatMap((option) => {
      const { long, short, required, optional, mandatory, defaultValue } = option;
      const forms = [
        !mandatory && "absent",
        !required && "alone",
        (required || optional) && "value",
      ];
      return [
        `takes ${long}: ${forms.filter(Boolean).join(" | ")}`,
        ...(short ? [`takes ${long} short: ${short}`] : []),
        ...(defaultValue === undefined ? [] : [`takes ${long} default: ${spell(defaultValue)}`]),
      ];
    });
    return [`command cupel ${command.name()}`, [...positions, ...flags]];
  });
}

function spell(value) {
  const plain = (_, it) => (typeof it === "bigint" ? `${it}` : it);
  return JSON.stringify(value, plain) ?? "none";
}

function variables() {
  const named = matchesIn(inDist("primitives/environment.js"), /variable\(["`](.+?)["`]\)/g);
  const tenderly = matchesIn(inDist("compat/tenderly/settings.js"), /\bread\("(\w+)"/g);
  const foundry = matchesIn(inDist("project/config/foundry-variables.js"), /getText\("(\w+)"/g);
  return [...named, ...foundry]
    .flatMap((name) =>
      name.startsWith("TENDERLY_") ? tenderly.map((it) => `TENDERLY_${it}`) : name,
    )
    .map((name) => name.replace(/\$\{(\w+)\}/, "<$1>"))
    .sort();
}

export async function surface() {
  const sections = [
    ...librarySections(),
    ...(await commandSections()),
    ["exit codes", Object.entries(EXIT).map(([name, code]) => `${code}: ${name}`)],
    ["error codes", matchesIn(inDist("primitives/errors.d.ts"), /"([A-Z_]+)"/g)],
    ["environment variables", variables()],
    ["settings, with their defaults", SETTINGS.map((key) => `${key}: ${spell(DEFAULTS[key])}`)],
    ["keys of medusa.json", MEDUSA_KEYS],
    ...(await serverSections()),
  ];
  const texts = sections.map(([heading, facts]) => [heading, ...facts].join("\n  "));
  return `${[PREFACE, ...texts].join("\n\n")}\n`;
}
