import { Redis } from "ioredis";
import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import type { ServerAddress } from "./address.js";

const CONNECT_MS = 5000;
/** Longer than any read blocks. A connection that is silent for this long is opened anew. */
const SILENCE_MS = 15_000;
const RETRY_MS = 500;
/** For how long an outage excuses the silence of the other side. */
const OUTAGE_MS = 60_000;
const PROBE = "cupel:probe";

const ADVICE: [cause: RegExp, advice: string][] = [
  [/NOAUTH|WRONGPASS|invalid password/i, "Check the user and password in the URL."],
  [/NOPERM/, "Give its user the keys cupel:* and the commands that docs/workers.md lists."],
  [/DB index/i, "Give the number of a database that it has."],
  [/certificate|altnames/i, "Check the host, or name its authority in NODE_EXTRA_CA_CERTS."],
  [/stream ID|unknown command/i, "cupel needs Valkey, or Redis 6.2 or later, and not a Sentinel."],
  [/^OOM/, "Raise its maxmemory, or free some."],
  [/max number of clients/i, "Raise its maxclients: each party needs two connections."],
  [/^(LOADING|BUSY)/, "Try again when it is ready."],
  [/^MISCONF/, "Give it room to save, or turn saving off, which cupel does not need."],
  [/^NOREPLICAS/, "Bring its replicas back, or lower its min-replicas-to-write."],
  [/protected mode/i, "Give it a password, and put that in the URL."],
  [
    /^(MOVED|ASK|CROSSSLOT|CLUSTERDOWN|READONLY|MASTERDOWN|UNBLOCKED) |in cluster mode/,
    "Name a primary that is not in cluster mode.",
  ],
];

function ignore(): void {}

/** ioredis hears only a socket's first error. TLS can give a second, which would end the process. */
function ignoreLateErrors(connection: Redis): void {
  connection.stream?.off("error", ignore).on("error", ignore);
}

/** Where DEBUG asks for it, ioredis logs each command's arguments. This keeps a login's from it. */
function hideLogin(connection: Redis): void {
  const send = connection.sendCommand.bind(connection);
  connection.sendCommand = (command, stream) => {
    if (command.name === "auth") {
      const bytes = command.toWritable(connection.stream);
      Object.assign(command, { args: [], toWritable: () => bytes });
    }
    return send(command, stream);
  };
}

/** Writes nothing, and fails where a login, a permission or a recent version is missing. */
async function probe(commands: Redis): Promise<void> {
  await commands.xadd(PROBE, "NOMKSTREAM", "*", "", "");
  await commands.xread("STREAMS", PROBE, "0");
  // Without this command, a mailbox would read the same batches again and again.
  await commands.xdel(PROBE, "0-1");
  // These keys are in two slots, so even the node of a cluster that has the first refuses.
  await commands.del(PROBE, `${PROBE}:2`);
}

/** The error that has the cause, of one that only sums up others. */
function getRoot(error: unknown): unknown {
  // With several addresses for one name, Node gives an error for each and no message.
  if (error instanceof AggregateError) return error.errors[0];
  // EXEC says only that a command before it was refused.
  return Object(error).previousErrors?.[0] ?? error;
}

function client(address: ServerAddress): Redis {
  const connection = new Redis({
    ...address.options,
    protocol: 2,
    lazyConnect: true,
    enableReadyCheck: false,
    disableClientInfo: true,
    connectTimeout: CONNECT_MS,
    socketTimeout: SILENCE_MS,
    disconnectTimeout: 100,
    retryStrategy: () => RETRY_MS * (1 + Math.random()),
    // A command fails at once when the server is away. What matters is sent again by its link.
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
  });
  hideLogin(connection);
  return connection.on("error", () => ignoreLateErrors(connection));
}

/** The connections to a Valkey or Redis server. Once open, they outlast its restarts. */
export class ValkeyConnections {
  readonly address: ServerAddress;
  readonly commands: Redis;
  /** For reads that block. */
  readonly reads: Redis;
  readonly #note: (message: string) => void;
  #upSince: number | undefined = performance.now();
  #complaint: string | undefined;
  #isClosed = false;

  /** `note` is told when the server goes, comes back, or refuses a command. */
  static async open(
    address: ServerAddress,
    note: (message: string) => void,
  ): Promise<ValkeyConnections> {
    const server = new ValkeyConnections(address, note);
    try {
      await server.#connect();
      return server;
    } catch (error) {
      server.close();
      throw new CupelError("RPC_ERROR", server.#explain(error));
    }
  }

  private constructor(address: ServerAddress, note: (message: string) => void) {
    this.address = address;
    this.commands = client(address);
    this.reads = client(address);
    this.#note = note;
  }

  /** Whether the other side has been silent for too long, through no fault of the server's. */
  hasWaited(since: number, timeout: number): boolean {
    const now = performance.now();
    if (this.#upSince === undefined) return now - since > timeout + OUTAGE_MS;
    return now - Math.max(since, this.#upSince) > timeout;
  }

  /** Gives nothing if the work fails. */
  async attempt<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      // Anything else is the loss of the connection, which is noted when it happens.
      if (!(error instanceof Error) || error.name !== "ReplyError") return undefined;
      const complaint = this.#explain(error);
      if (complaint !== this.#complaint) this.#note(complaint);
      this.#complaint = complaint;
      return undefined;
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const connection of [this.commands, this.reads]) {
      ignoreLateErrors(connection);
      connection.disconnect();
    }
  }

  async #connect(): Promise<void> {
    const { commands, reads } = this;
    const failure = new Promise((_, reject) => {
      for (const connection of [commands, reads]) connection.on("error", reject);
      setTimeout(() => reject(new Error("it does not answer")), CONNECT_MS).unref();
    });
    const ready = Promise.all([commands.connect(), reads.connect()]);
    await Promise.race([failure, ready]);
    await Promise.race([failure, probe(commands)]);
    commands.on("close", () => {
      if (this.#upSince !== undefined && !this.#isClosed)
        this.#note(`Lost the connection to ${this.address.label}. Trying again.`);
      this.#upSince = undefined;
    });
    commands.on("ready", () => {
      this.#upSince = performance.now();
      this.#note(`Connected to ${this.address.label} again.`);
    });
  }

  #explain(error: unknown): string {
    const cause = getErrorMessage(getRoot(error));
    const advice =
      ADVICE.find(([pattern]) => pattern.test(cause))?.[1] ??
      "Check that Valkey or Redis runs there, and whether it needs rediss://.";
    return `Could not use ${this.address.label}: ${this.address.quote(cause)}. ${advice}`;
  }
}
