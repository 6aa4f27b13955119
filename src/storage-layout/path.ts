import { refuse } from "../abi/invalid-input.js";

const LONGEST_PATH = 4096;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
const NAME = /^[\w$]+(?:#\d+)?/;
const STEP = new RegExp(
  String.raw`^(?:\.(${QUOTED}|[^.[\]"']+)|\[\s*(${QUOTED})\s*\]|\[([^[\]"']+)\])`,
);
const FORMS = 'Write it like pools.3.fee or pools[3].fee, and quote odd keys: names["a.b"].';

/** A storage path's variable and its steps, from `a.b.3` or `a[b][3]`. */
export function parsePath(input: string, label = "variable"): { name: string; steps: string[] } {
  if (input.length > LONGEST_PATH) {
    throw refuse(label, input, `is too long for a path: the limit is ${LONGEST_PATH}.`);
  }
  const path = input.trim();
  const name = NAME.exec(path)?.[0];
  if (name === undefined) throw refuse(label, input, `does not start with a name. ${FORMS}`);

  const steps: string[] = [];
  for (let position = name.length; position < path.length; ) {
    const [whole, ...forms] = STEP.exec(path.slice(position)) ?? [];
    const step = unquote(forms.find((form) => form !== undefined)?.trim());
    if (whole === undefined || step === undefined) {
      throw refuse(label, input, `cannot be read from character ${position + 1}. ${FORMS}`);
    }
    steps.push(step);
    position += whole.length;
  }
  return { name, steps };
}

function unquote(step: string | undefined): string | undefined {
  if (step?.startsWith("'")) return step.slice(1, -1);
  if (!step?.startsWith('"')) return step || undefined;
  try {
    return JSON.parse(step) as string;
  } catch {
    return undefined;
  }
}

/** A string key as a step: bare if that is safe, else quoted with all but plain ASCII escaped. */
export function stringStep(key: string): string {
  return /^[\w$-]+$/.test(key) ? key : inAscii(JSON.stringify(key));
}

/** JSON with all but plain ASCII escaped. */
export function inAscii(json: string): string {
  return json.replace(/[^ -~]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
