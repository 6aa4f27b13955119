// Coverage over time, with injections and findings marked.
import uPlot from "uplot";
import type { TimelineData } from "../../../fuzz/campaign/timeline.js";
import { groupedCount } from "../../../primitives/wording.js";
import { type Child, fill, fillIfChanged, h, styled } from "../dom.js";
import { code, table } from "../parts.js";
import { duration } from "../words.js";

type Mark = TimelineData["marks"][number];

const HEIGHT = 220;
const PAPER_WIDTH = 820;
const MAX_LISTED = 50;
const SIGNS = { finding: "✕", injection: "▼" };

/** A canvas does not follow the theme, so these read on light, on dark and on paper. */
const [INK, GRID, LINE, AREA] = ["#7c838d", "#80868f2b", "#4585c7", "#4585c71f"];

export class Plot {
  readonly element: HTMLElement;
  readonly #canvas = h("div", { class: "plot", role: "img" });
  readonly #flags = h("div", "flags");
  readonly #reading = h("p", "caption");
  readonly #list = h("div", "marks");
  readonly #plot: uPlot;
  #timeline: TimelineData = { coverage: [], marks: [] };

  constructor() {
    const axis = {
      stroke: INK,
      font: "12px system-ui, sans-serif",
      grid: { stroke: GRID, width: 1 },
      ticks: { show: false },
    };
    const options: uPlot.Options = {
      width: PAPER_WIDTH,
      height: HEIGHT,
      padding: [26, 24, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false } },
      scales: {
        x: { time: false, range: (_, __, most) => [0, Math.max(most, 0.01)] },
        y: { range: (_, __, most) => [0, Math.max(most * 1.05, 1)] },
      },
      axes: [
        { ...axis, size: 30, space: 70, values: (_, ticks) => ticks.map((tick) => `${tick} s`) },
        { ...axis, size: 60 },
      ],
      series: [
        {},
        {
          stroke: LINE,
          fill: AREA,
          width: 2,
          points: { show: false },
          paths: uPlot.paths.stepped?.({ align: 1 }),
        },
      ],
      hooks: { setCursor: [({ cursor }) => this.#read(cursor.idx ?? -1)] },
    };
    this.#plot = new uPlot(options, [[], []], this.#canvas);
    this.#plot.over.append(this.#flags);
    this.element = h("div", "", h("div", "pane", this.#reading, this.#canvas), this.#list);
    const resize = (width: number): void => {
      if (width > 0) this.#plot.setSize({ width, height: HEIGHT });
    };
    new ResizeObserver(() => resize(this.#canvas.clientWidth)).observe(this.#canvas);
    addEventListener("beforeprint", () => resize(PAPER_WIDTH));
    addEventListener("afterprint", () => resize(this.#canvas.clientWidth));
  }

  update(timeline: TimelineData): void {
    const { coverage, marks } = timeline;
    this.#timeline = timeline;
    this.#plot.setData([coverage.map((it) => it.seconds), coverage.map((it) => it.coveragePoints)]);
    this.#read(-1);
    this.#canvas.setAttribute("aria-label", `Coverage over time. ${this.#reading.textContent}`);
    const end = Math.max(coverage.at(-1)?.seconds ?? 0, 0.01);
    const flags = marks.map(({ seconds, kind, label }) => {
      const flag = h("span", `flag ${kind}`, h("b", { title: label }, SIGNS[kind]));
      return styled(flag, { left: `${Math.min(100, (100 * seconds) / end)}%` });
    });
    fill(this.#flags, flags);
    fillIfChanged(this.#list, marks, () => toList(marks));
  }

  #read(index: number): void {
    const point = this.#timeline.coverage.at(index);
    if (!point) return;
    const { coveragePoints, seconds, calls } = point;
    const words = `${groupedCount(coveragePoints, "instruction")} covered after ${duration(seconds)} and ${groupedCount(calls, "call")}`;
    fill(this.#reading, words);
  }
}

/** Every finding, and the latest injections. */
function toList(marks: Mark[]): Child {
  const older = marks.filter(({ kind }) => kind === "injection").slice(0, -MAX_LISTED);
  const rows = marks
    .filter((mark) => !older.includes(mark))
    .map(({ seconds, kind, label }) => [
      duration(seconds),
      h("span", kind, h("b", "", SIGNS[kind]), ` ${kind}`),
      code(label),
    ]);
  return [
    rows.length > 0 && table(["#After", "Mark", "What"], rows),
    older.length > 0 &&
      h("p", "hint", `Not listed: ${groupedCount(older.length, "earlier injection")}.`),
  ];
}
