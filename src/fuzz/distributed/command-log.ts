import type { WorkerCommand } from "../worker/messages.js";
import { packMessage } from "./codec.js";
import type { RemoteCommand } from "./protocol.js";

const MAX_HISTORY_BYTES = 64 * 1024 * 1024;

function packCommands(commands: WorkerCommand[]): Buffer {
  return packMessage(commands.map((command): RemoteCommand => ({ type: "command", command })));
}

/** A campaign's commands as messages, each packed once however many workers get it. */
export class CommandLog {
  /** The corpus and the closed tests, which stand for ever. */
  readonly #history: Buffer[] = [];
  #historyBytes = 0;
  /** By type: the commands that a later one can revoke. */
  readonly #revocable = { inject: [] as Buffer[], sample: [] as Buffer[] };
  #adoptions: WorkerCommand[] = [];

  /** What a worker that joins now has to be told. */
  get all(): Buffer[] {
    return [...this.#history, ...this.#revocable.inject, ...this.#revocable.sample];
  }

  /** Gives the message to send now. Corpus entries wait for `flush`, since they pack well together. */
  add(command: WorkerCommand): Buffer | undefined {
    const { type } = command;
    if (type === "adopt") {
      this.#adoptions.push(command);
      return undefined;
    }
    const message = packCommands([command]);
    if (type === "inject") this.#revocable.inject.push(message);
    else if (type === "clear") this.#revocable.inject = [];
    else if (type === "sample") this.#revocable.sample = [message];
    else if (type === "close") this.#history.push(message);
    else this.#keep(message);
    return message;
  }

  flush(): Buffer | undefined {
    if (this.#adoptions.length === 0) return undefined;
    const message = packCommands(this.#adoptions.splice(0));
    this.#keep(message);
    return message;
  }

  #keep(message: Buffer): void {
    this.#historyBytes += message.length;
    if (this.#historyBytes <= MAX_HISTORY_BYTES) this.#history.push(message);
  }
}
