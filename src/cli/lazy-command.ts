type Run = (...args: never[]) => Promise<number>;

/** A command's action, whose work is imported only when it runs and gives the exit code. */
export function lazyCommand(load: () => Promise<Run>): (...args: unknown[]) => Promise<void> {
  return async (...args) => {
    const run = await load();
    process.exitCode = await run(...(args as never[]));
  };
}
