import { environment } from "../../primitives/environment.js";
import { CupelError } from "../../primitives/errors.js";

const LEVELS = ["debug", "info", "warn", "error"] as const;
const SLUG = /^(?!\.+$)[\w.-]+$/;
const SLUG_FORM = "the slug in the dashboard's URL, such as my-project: no spaces and no slash";

export type Credentials = { key: string; account: string; project: string };

export type TenderlySettings = {
  /** Without them, simulations run on our engine. */
  credentials: Credentials | undefined;
  baseUrl: string;
  save: boolean;
  level: (typeof LEVELS)[number];
  timeoutMs: number;
};

/** The `TENDERLY_*` variables. No message repeats a value, which may be the key in the wrong place. */
export function tenderlySettings(): TenderlySettings {
  const problems: string[] = [];
  const read = (name: string, pattern: RegExp, form: string): string | undefined => {
    const value = environment.tenderly(name);
    if (value !== undefined && !pattern.test(value))
      problems.push(`TENDERLY_${name} must be ${form}.`);
    return value;
  };
  const key = read("API_KEY", /^[!-~]+$/, "an access token, without spaces");
  const account = read("ACCOUNT_SLUG", SLUG, SLUG_FORM);
  const project = read("PROJECT_SLUG", SLUG, SLUG_FORM);
  const given = Object.entries({ API_KEY: key, ACCOUNT_SLUG: account, PROJECT_SLUG: project });
  for (const [name, value] of given) {
    if (value || !(key ?? account ?? project)) continue;
    problems.push(
      `TENDERLY_${name} is not set. Set all three credentials, or none to run locally.`,
    );
  }
  const save = read("SAVE_SIMULATIONS", /^(true|false|1|0|yes|no)$/i, "true or false");
  const level = read("LOG_LEVEL", /^(debug|info|warn|error)$/, `one of ${LEVELS.join(", ")}`);
  const timeout = read("TIMEOUT_MS", /^[1-9]\d{0,8}$/, "a positive number of milliseconds");
  const baseUrl = read("BASE_URL", /^https?:\/\/[^\s/]\S*$/i, "an http:// or https:// URL");
  if (problems.length > 0) throw new CupelError("INVALID_CONFIG", problems.join(" "));
  return {
    credentials: key && account && project ? { key, account, project } : undefined,
    baseUrl: (baseUrl ?? "https://api.tenderly.co").replace(/\/+$/, ""),
    save: !/^(false|0|no)$/i.test(save ?? ""),
    level: LEVELS.find((known) => known === level) ?? "info",
    timeoutMs: Number(timeout ?? 30_000),
  };
}

/** One line of JSON on stderr. */
export function logJson(level: TenderlySettings["level"], msg: string, fields: object = {}): void {
  if (LEVELS.indexOf(level) < LEVELS.indexOf(tenderlySettings().level)) return;
  const line = { level, time: new Date().toISOString(), name: "cupel", msg, ...fields };
  process.stderr.write(`${JSON.stringify(line)}\n`);
}
