/** Work that can be left and taken up again. It pauses before each trial. */
export type Resumable<Result = void> = Generator<void, Result, void>;

export function runToEnd<Result>(work: Resumable<Result>): Result {
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
  }
}
