/** What one side sends the other. One without messages only says how many it has received. */
export type MessageBatch = {
  /** The number of the first message, counted from 0. */
  first: number;
  received: number;
  messages: Buffer[];
};

export const MAX_MESSAGES = 1000;
const FULL_BYTES = 1024 * 1024;
const FIRST_RETRY_MS = 2000;
const LAST_RETRY_MS = 4000;

/**
 * One end of a conversation in which each message arrives once and in order, though the server may
 * lose or repeat any batch. A message is kept until the other end has counted it.
 */
export class ReliableChannel {
  readonly #outbox: Buffer[] = [];
  #delivered = 0;
  #received = 0;
  #owesCount = false;
  /** The batch that is on its way: where its messages end, and when to give it up for lost. */
  #flight: { end: number; lostAt: number; timeout: number } | undefined;

  get isDrained(): boolean {
    return this.#outbox.length === 0;
  }

  send(message: Buffer): void {
    this.#outbox.push(message);
  }

  /** Gives the messages that are new. */
  open({ first, received, messages }: MessageBatch): Buffer[] {
    const counted = this.#outbox.splice(0, Math.max(0, received - this.#delivered));
    this.#delivered += counted.length;
    if (this.#flight && this.#delivered >= this.#flight.end) this.#flight = undefined;
    this.#owesCount ||= messages.length > 0;
    const fresh = first > this.#received ? [] : messages.slice(this.#received - first);
    this.#received += fresh.length;
    return fresh;
  }

  /** The batch that is due, if any is. */
  seal(now: number): MessageBatch | undefined {
    const flight = this.#flight;
    const messages = flight && now < flight.lostAt ? [] : this.#load();
    if (messages.length === 0 && !this.#owesCount) return undefined;
    if (messages.length > 0) {
      const timeout = flight ? Math.min(2 * flight.timeout, LAST_RETRY_MS) : FIRST_RETRY_MS;
      this.#flight = { end: this.#delivered + messages.length, lostAt: now + timeout, timeout };
    }
    this.#owesCount = false;
    return { first: this.#delivered, received: this.#received, messages };
  }

  #load(): Buffer[] {
    const messages: Buffer[] = [];
    let bytes = 0;
    for (const message of this.#outbox) {
      if (bytes >= FULL_BYTES || messages.length === MAX_MESSAGES) break;
      messages.push(message);
      bytes += message.length;
    }
    return messages;
  }
}
