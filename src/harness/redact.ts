// A test can read the variables that it is passed, so its trace and its logs may hold keys.
import { Endpoint, isUrl } from "../chain/rpc/endpoint.js";

const HIDDEN = "[hidden]";
const SECRET_NAME = /key|secret|token$|mnemonic|password|^pk$|_pk$/i;
const SHORTEST_SECRET = 8;

/** Every way in which a value could be shown. */
function spellings(value: string): string[] {
  const texts = [value, Buffer.from(value).toString("hex")];
  if (!/^(0x)?[0-9a-f]{64}$|^\d{60,78}$/i.test(value)) return texts;
  const number = BigInt(/^(0x|\d{60,63}$|\d{65,}$)/i.test(value) ? value : `0x${value}`);
  return [...texts, number.toString(16), `${number}`];
}

/** Gives a function that copies plain data without keys: those in URLs, and in variables named as keys are. */
export function createRedactor(variables: ReadonlyMap<string, string>): <Data>(data: Data) => Data {
  const isSecret = (name: string, value: string): boolean =>
    isUrl(value) || (SECRET_NAME.test(name) && !/^0x[0-9a-f]{40}$/i.test(value));
  const secrets = [...variables]
    .filter(([name, value]) => value.length >= SHORTEST_SECRET && isSecret(name, value))
    .flatMap(([, value]) => spellings(value));
  const clean = (text: string): string =>
    secrets
      .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text)
      .replace(/\b(?:https?|wss?):\/\/[^\s"'<>)]+/gi, (url) => Endpoint.quote(url));
  return (data) =>
    JSON.parse(JSON.stringify(data), (_key, value) =>
      typeof value === "string" ? clean(value) : value,
    );
}
