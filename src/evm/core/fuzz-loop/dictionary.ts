// Values worth trying: what the code mentions, and what execution has just produced.
import {
  BLOCK_TIMESTAMP,
  CALL_VALUE,
  CALL_WORDS,
  CREATED,
  CREATED_COUNT,
  CREATED_ENTRY,
  HASH_COUNT,
  HISTORY_END,
  JOURNAL_ENTRY,
  LOG_HEADER,
  LOGS,
  LOGS_END,
  RECENT_HASH_COUNT,
  RECENT_HASHES,
  RETURN_END,
  RETURN_SIZE,
  WORD,
} from "../../layout";
import { Account, getAddress } from "../accounts";
import { copy } from "../math/word";
import { below, chance, random, scaled } from "./random";

const RING = 256;
/** Return values and event data. */
const RESULTS = i32(memory.data(RING * WORD, 16));
/** Arguments of calls that succeeded. */
const ARGUMENTS = i32(memory.data(RING * WORD, 16));

/** The accounts that have sent the latest calls. */
const SENDERS = i32(memory.data(RING * 4, 4));
let senderCount = 0;
let senderShare = 0;
let resultCount = 0;
let argumentCount = 0;
let constants = 0;
let constantCount = 0;
let addresses = 0;
let addressCount = 0;
let historyStart = 0;
let createdStart = 0;
/** The percentage of values that come from here. */
export let dictionaryShare = 0;

/** To be called once the contracts are deployed. Neither list is empty. */
export function setDictionary(
  words: i32,
  wordCount: i32,
  accounts: i32,
  accountCount: i32,
  share: i32,
  recentSenderShare: i32,
): void {
  senderCount = 0;
  senderShare = recentSenderShare;
  createdStart = load<i32>(CREATED_COUNT);
  constants = words;
  constantCount = wordCount;
  addresses = accounts;
  addressCount = accountCount;
  dictionaryShare = share;
  historyStart = load<i32>(HISTORY_END);
}

/**
 * Some number under `count`, from 16 bits of `pick`.
 * @inline
 */
function among(count: i32, pick: u64): i32 {
  return i32(((pick & 0xffff) * u64(count)) >> 16);
}

/** An indexed argument or a word of data, from one of the last call's first logs; or zero. */
function loggedWord(pick: u64): i32 {
  let found = 0;
  let log = LOGS;
  for (let left = i32(pick >> 16) & 3; left >= 0 && log < load<i32>(LOGS_END); left--) {
    const topics = load<i32>(log, 4);
    const size = load<i32>(log, 8);
    const words = topics - 1 + (size & (WORD - 1) ? 0 : size >> 5);
    if (words > 0) found = log + LOG_HEADER + (1 + among(words, pick)) * WORD;
    log = (log + LOG_HEADER + topics * WORD + size + 7) & ~7;
  }
  return found;
}

/** @inline */
function keepResult(word: i32): void {
  copy(RESULTS + (resultCount++ & (RING - 1)) * WORD, word);
}

/**
 * Takes some of what a call that succeeded was given, and of what it gave.
 * @inline
 */
export function harvest(call: i32): void {
  const pick = random();
  const given = load<i32>(call, CALL_WORDS);
  if (given) {
    const word = call + CALL_VALUE + (1 + among(given, pick)) * WORD;
    copy(ARGUMENTS + (argumentCount++ & (RING - 1)) * WORD, word);
  }
  const returned = load<i32>(RETURN_SIZE) >> 5;
  if (returned) keepResult(RETURN_END - (1 + among(returned, pick >> 16)) * WORD);
  const logged = loggedWord(pick >> 32);
  if (logged) keepResult(logged);
}

/** @inline */
export function noteSender(sender: Account): void {
  store<Account>(SENDERS + (senderCount++ & (RING - 1)) * 4, sender);
}

/** An address that a recent call has looked up in a mapping; or zero. */
function recentKey(): i32 {
  const digest = load<i32>(recent(load<i32>(HASH_COUNT), RECENT_HASH_COUNT) * 4, RECENT_HASHES);
  const key = digest - 2 * WORD;
  return digest && load<u32>(key, 16) && !(load<u32>(key, 20) | load<u64>(key, 24)) ? key : 0;
}

/** A sender, a deployed contract, one that the sequence has created, or a key. */
export function knownAddress(): i32 {
  const key = chance(25) ? recentKey() : 0;
  if (key) return key;
  const created = load<i32>(CREATED_COUNT) - createdStart;
  if (created > 0 && chance(35))
    return getAddress(load<Account>((createdStart + below(created)) * CREATED_ENTRY, CREATED));
  if (senderCount > 0 && chance(senderShare))
    return getAddress(
      load<Account>(
        SENDERS + ((senderCount - 1 - scaled(min(senderCount, RING))) & (RING - 1)) * 4,
      ),
    );
  return addresses + below(addressCount) * WORD;
}

/**
 * A place in a ring. The newest are the likeliest.
 * @inline
 */
function recent(count: i32, size: i32): i32 {
  return (count - 1 - scaled(size)) & (size - 1);
}

/** The present value of a slot or a balance that the sequence has changed; or zero. */
function changedValue(): i32 {
  const count = (load<i32>(HISTORY_END) - historyStart) / JOURNAL_ENTRY;
  return count > 0 ? load<i32>(historyStart + below(count) * JOURNAL_ENTRY) : 0;
}

/** The address of a word. `hashShare` is the percentage of draws that are digests. */
export function draw(hashShare: i32): i32 {
  const roll = below(100);
  let word = 0;
  if (roll >= 98) word = BLOCK_TIMESTAMP;
  else if (roll < hashShare || roll >= 95) {
    word = load<i32>(recent(load<i32>(HASH_COUNT), RECENT_HASH_COUNT) * 4, RECENT_HASHES);
    // The first word of what was hashed lies before the digest.
    if (word && roll >= 95) word -= 2 * WORD;
  } else if (roll >= 75) word = changedValue();
  else if (roll >= 62) word = RESULTS + recent(resultCount, RING) * WORD;
  else if (roll >= 50) word = ARGUMENTS + recent(argumentCount, RING) * WORD;
  return word ? word : constants + below(constantCount) * WORD;
}
