import { Area } from "../enums";
import { FEEDBACK, STATE, STATE_BUCKETS, TRANSIENT, TRANSIENT_BUCKETS } from "../layout";
import { zeroRun } from "./bytes";
import { exhausted } from "./host";
import { copy, equal, fold, SPREAD } from "./math/word";

/** The head of every account, slot and code. Its address is also its key's. */
@unmanaged
export class Entry {
  key0: u64;
  key1: u64;
  key2: u64;
  key3: u64;
  /** With the key, what the entry is found by: a kind of entry, or the id of a storage. */
  owner: i32;
  /** In the same bucket. */
  next: i32;
  /** The entry that was added before this one. */
  previous: i32;
  bucket: i32;
}

const BUCKET_BITS = 17;

/** A hash table in an arena. Entries never move, and are removed only newest first. */
@unmanaged
export class Table {
  buckets: i32;
  start: i32;
  limit: i32;
  area: Area;
  /** The first free byte. */
  end: i32;
  newest: i32;

  /** @inline */
  getBucket(owner: i32, key: i32): i32 {
    const mixed = (fold(key) + rotl(u64(owner), 24)) * SPREAD;
    return this.buckets + i32(mixed >> (64 - BUCKET_BITS)) * 4;
  }

  /**
   * Zero when there is none.
   * @inline
   */
  find(owner: i32, key: i32): i32 {
    let at = load<i32>(this.getBucket(owner, key));
    while (at && !(changetype<Entry>(at).owner === owner && equal(at, key))) {
      at = changetype<Entry>(at).next;
    }
    return at;
  }

  /** Adds a zeroed entry of `size` bytes, a multiple of eight. */
  add(owner: i32, key: i32, size: i32): i32 {
    const at = this.end;
    if (size > this.limit - at) exhausted(this.area);
    this.end = at + size;
    zeroRun(at + size, size);
    copy(at, key);
    const entry = changetype<Entry>(at);
    entry.owner = owner;
    entry.bucket = this.getBucket(owner, key);
    entry.next = load<i32>(entry.bucket);
    entry.previous = this.newest;
    store<i32>(entry.bucket, at);
    this.newest = at;
    return at;
  }

  /** Removes the entries that were added since `end` was the first free byte. */
  truncate(end: i32): void {
    while (this.newest >= end) {
      const entry = changetype<Entry>(this.newest);
      store<i32>(entry.bucket, entry.next);
      this.newest = entry.previous;
    }
    this.end = end;
  }
}

/** Accounts, slots and codes. */
export const state = changetype<Table>(
  memory.data<i32>([STATE_BUCKETS, STATE, FEEDBACK, Area.State, STATE, 0]),
);

/** Transient slots, which last one transaction. */
export const transient = changetype<Table>(
  memory.data<i32>([TRANSIENT_BUCKETS, TRANSIENT, STATE, Area.Transient, TRANSIENT, 0]),
);
