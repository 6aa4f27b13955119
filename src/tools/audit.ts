export type AuditOptions = {
  /** The project's folder, or a single Solidity file. */
  project: string;
  /** The folder that `read_source` looks in first, in place of the project's own source folder. */
  sourceFolder?: string | undefined;
  /** The node for tools that are given no `rpc`. Without one, an embedded Anvil starts. */
  rpc?: string | undefined;
  /** A URL or a network's name for the embedded Anvil to fork. */
  fork?: string | undefined;
  allowBroadcast?: boolean | undefined;
  allowScripts?: boolean | undefined;
};

/** What the tools share. Each part loads on first use, so that a server starts at once. */
export class Audit {
  readonly options: AuditOptions;
  readonly #cleanups: (() => Promise<void>)[] = [];

  constructor(options: AuditOptions) {
    this.options = options;
  }

  onClose(cleanup: () => Promise<void>): void {
    this.#cleanups.push(cleanup);
  }

  /** Ends every process and thread that the audit started. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#cleanups.splice(0).map((cleanup) => cleanup()));
  }
}
