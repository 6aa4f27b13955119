import fc from "fast-check";
import { expect, test } from "vitest";
import { Endpoint } from "./endpoint.js";

const PLACES = [
  (key: string) => `https://node.example/v3/${key}`,
  (key: string) => `https://node.example/${key}/rpc`,
  (key: string) => `https://node.example/?apikey=${key}&chain=1`,
  (key: string) => `https://user:${key}@node.example`,
  (key: string) => `https://${key}@node.example:8545/`,
];

test("no echo of a key survives, wherever it is in the URL and wherever the text is cut", () => {
  const key = fc.stringMatching(/^[A-Z0-9][A-Za-z0-9_+=-]{11,40}$/);
  fc.assert(
    fc.property(key, fc.constantFrom(...PLACES), fc.nat(320), (secret, place, padding) => {
      const url = place(encodeURIComponent(secret));
      const endpoint = new Endpoint(url);
      for (const echo of [url, secret, secret.toLowerCase(), encodeURIComponent(secret)]) {
        const shown = `${endpoint.label} ${Endpoint.quote(`${".".repeat(padding)} ${echo}`, endpoint)}`;
        expect(shown.toLowerCase()).not.toContain(secret.slice(0, 8).toLowerCase());
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("the key of a URL that we were never told is hidden too", () => {
  expect(Endpoint.quote("error sending request for url (https://u:p@rpc.example/v2/abc?k=1)")).toBe(
    "error sending request for url (https://rpc.example/[hidden])",
  );
});

test("a URL without a key is shown whole", () => {
  expect(new Endpoint(" http://127.0.0.1:8545/ ").label).toBe("http://127.0.0.1:8545");
});

test("two spellings of a local node are one node", () => {
  expect(new Endpoint("localhost:8545").identity).toBe(
    new Endpoint("http://127.0.0.1:8545/").identity,
  );
});

test.each([
  ["wss://node.example/SECRET", /WebSocket/],
  ["htp://node.example/SECRET", /not a valid/],
  ["node.example/SECRET", /not a valid/],
  ["file:///SECRET", /not a valid/],
])("%s is refused without being repeated", (url, message) => {
  expect(() => new Endpoint(url)).toThrow(message);
  expect(() => new Endpoint(url)).not.toThrow(/SECRET/);
});
