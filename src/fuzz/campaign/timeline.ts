/** A campaign's course. Seconds count from the start of the search. */
export type TimelineData = {
  coverage: { seconds: number; calls: number; coveragePoints: number }[];
  /** `label` is the injected sequence, or the test that failed. */
  marks: { seconds: number; kind: "injection" | "finding"; label: string }[];
};

const MAX_POINTS = 1000;
const MAX_MARKS = 1000;

/** Keeps a campaign's time, and what happened when. */
export class Timeline {
  readonly #timeline: TimelineData = { coverage: [], marks: [] };
  #startedAt: number | undefined;
  #endedAt: number | undefined;

  get hasEnded(): boolean {
    return this.#endedAt !== undefined;
  }

  get seconds(): number {
    const now = this.#endedAt ?? performance.now();
    return Math.round(now - (this.#startedAt ?? now)) / 1000;
  }

  start(): void {
    this.#startedAt = performance.now();
    this.#timeline.coverage.push({ seconds: 0, calls: 0, coveragePoints: 0 });
  }

  end(): void {
    this.#endedAt = performance.now();
  }

  noteCoverage(calls: number, coveragePoints: number): void {
    const { coverage } = this.#timeline;
    if (coverage.at(-1)?.coveragePoints === coveragePoints) return;
    if (coverage.length >= MAX_POINTS)
      this.#timeline.coverage = coverage.filter((_, index) => index % 2 === 0);
    this.#timeline.coverage.push({ seconds: this.seconds, calls, coveragePoints });
  }

  mark(kind: TimelineData["marks"][number]["kind"], label: string): void {
    const { marks } = this.#timeline;
    if (marks.length < MAX_MARKS || kind === "finding")
      marks.push({ seconds: this.seconds, kind, label });
  }

  /** Its coverage ends with the present. */
  toData(calls: number): TimelineData {
    const { coverage, marks } = this.#timeline;
    const now = coverage.slice(-1).map((last) => ({ ...last, seconds: this.seconds, calls }));
    return { coverage: [...coverage, ...now], marks: [...marks] };
  }
}
