import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";

const TERMINAL_MS = 200;
const PIPE_MS = 5000;
const CLEAR_LINE = "\r\u001b[K";

/** Progress on stderr: one live line on a terminal, and a plain line now and then in a pipe. */
export class ProgressLine {
  readonly #quiet: boolean;
  readonly #isLive = process.stderr.isTTY;
  #timer: NodeJS.Timeout | undefined;

  constructor(quiet: boolean) {
    this.#quiet = quiet;
  }

  log(message: string): void {
    this.#write(`cupel: ${message}\n`);
  }

  follow(describe: () => string): void {
    const show = (): void => {
      if (this.#isLive) this.#write(describe().slice(0, (process.stderr.columns || 80) - 1));
      else this.log(describe());
    };
    this.#timer = setInterval(show, this.#isLive ? TERMINAL_MS : PIPE_MS);
  }

  /** Makes room for a result. The line comes back by itself. */
  clear(): void {
    this.#write("");
  }

  end(): void {
    clearInterval(this.#timer);
    this.clear();
  }

  #write(text: string): void {
    if (!this.#quiet) process.stderr.write(this.#isLive ? CLEAR_LINE + text : text);
  }
}

/** Shows the work's latest step until it ends. */
export async function withProgress<T>(
  work: (task: Task, line: ProgressLine) => Promise<T>,
): Promise<T> {
  const line = new ProgressLine(false);
  let latest = "Starting";
  line.follow(() => latest);
  const progress = (message: string): void => {
    latest = sanitize(message);
  };
  try {
    return await work({ progress }, line);
  } finally {
    line.end();
  }
}
