// Who sends the calls of a Foundry suite that names no sender: anyone, as under forge.
import { CONSOLE, FOUNDRY, VM } from "../../cheatcodes/foundry.js";
import { type Address, wordToAddress } from "../../primitives/bytes.js";

/** A sequence draws from the first so many addresses, for one of the `ranges`. */
export type Senders = { addresses: Address[]; ranges: number[] };

type Known = {
  /** The senders that a finding is shrunk to. */
  usual: Address[];
  /** Accounts that exist or have a label. */
  accounts: Address[];
  /** What is in storage, and the constants of the code. */
  words: Iterable<bigint>;
};

const MAX_KNOWN = 2048;
/** Each of those would have to be fetched. */
const MAX_KNOWN_ON_FORK = 64;
const MAX_FRESH = 4096;
const LAST_PRECOMPILE = 0x11n;
const P256 = 0x100n;
/** Below this a word is more likely an amount than an address, though tests do write `address(0xBEEF)`. */
const LEAST_LIKELY = 2n ** 140n;
/** Odd, so that its multiples are distinct. */
const FRESH_STEP = 0x9e3779b97f4a7c15f39cc0605cedc8341082276bn;

/** Accounts that nothing knows, enough for few to repeat in a sequence. */
export function listFreshSenders(seqLen: number): Address[] {
  const length = Math.min(MAX_FRESH, Math.max(64, 8 * seqLen));
  return Array.from({ length }, (_, index) => wordToAddress(FRESH_STEP * BigInt(index + 1)));
}

function maySend(address: Address): boolean {
  const number = BigInt(address);
  const isScaffolding = [VM, CONSOLE, FOUNDRY.create2Factory.address].includes(address);
  return number > LAST_PRECOMPILE && number !== P256 && !isScaffolding;
}

export function listOpenSenders(
  { usual, accounts, words }: Known,
  { excluded, seqLen, isFork }: { excluded: Address[]; seqLen: number; isFork: boolean },
): Senders {
  const numbers = [...words].map((word) => BigInt.asUintN(160, word));
  const likely = [...accounts, ...numbers.filter((one) => one >= LEAST_LIKELY).map(wordToAddress)];
  const unlikely = isFork ? [] : numbers.filter((one) => one < LEAST_LIKELY).map(wordToAddress);
  const addresses = new Set<Address>();
  const add = (group: Address[], most = Number.POSITIVE_INFINITY): number => {
    const allowed = [...new Set(group)].filter((one) => maySend(one) && !excluded.includes(one));
    for (const address of allowed.slice(0, most)) addresses.add(address);
    return addresses.size;
  };
  const few = add(usual);
  const known = add(likely, isFork ? MAX_KNOWN_ON_FORK : MAX_KNOWN);
  const conceivable = add(unlikely, MAX_KNOWN);
  const all = add(listFreshSenders(seqLen));
  return { addresses: [...addresses], ranges: [few, few, known, conceivable, all].filter(Boolean) };
}
