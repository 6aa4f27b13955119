/** What long work needs from its caller: a way to be stopped, and a way to say what it is doing. */
export type Task = {
  signal?: AbortSignal | undefined;
  progress?: ((message: string) => void) | undefined;
};
