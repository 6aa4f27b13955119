// Broken tests over CPU time, as an SVG with a panel for each protocol.
import { countBroken } from "./search.js";

const [WIDTH, HEIGHT, MARGIN] = [240, 170, 34];
const COLOURS = ["#c2410c", "#2563eb", "#15803d"];
const STEPS = 100;

const text = (x, y, content, more = "") => `<text x="${x}" y="${y}" ${more}>${content}</text>`;

function drawPanel([protocol, fuzzers], index, seconds) {
  const [left, right, top, bottom] = [MARGIN, WIDTH - 14, MARGIN, HEIGHT - MARGIN];
  const most = Math.max(1, ...[...fuzzers.values()].map((runs) => countBroken(runs, seconds)));
  const lines = [...fuzzers.values()].map((runs, i) => {
    const steps = Array.from({ length: STEPS + 1 }, (_, step) => {
      const share = countBroken(runs, (seconds * step) / STEPS) / most;
      const [x, y] = [left + ((right - left) * step) / STEPS, bottom - (bottom - top) * share];
      return `H${x.toFixed(1)}V${y.toFixed(1)}`;
    });
    return `<path d="M${left} ${bottom}${steps.join("")}" fill="none" stroke="${COLOURS[i]}" stroke-width="2"/>`;
  });
  return [
    `<g transform="translate(${index * WIDTH})">`,
    text(left, top - 14, protocol, 'font-weight="bold"'),
    `<path d="M${left} ${top}V${bottom}H${right}" fill="none" stroke="#888"/>`,
    text(left - 6, top + 4, most, 'text-anchor="end"'),
    text(left - 6, bottom + 4, 0, 'text-anchor="end"'),
    text(right, bottom + 16, `${seconds} CPU seconds`, 'text-anchor="end"'),
    ...lines,
    "</g>",
  ];
}

/** `results` has the runs by protocol, then by fuzzer. */
export function plot(results, seconds) {
  const [first] = results.values();
  const legend = [...first.keys()].map((name, i) =>
    text(MARGIN + 100 * i, HEIGHT + 6, name, `fill="${COLOURS[i]}" font-weight="bold"`),
  );
  const size = `width="${results.size * WIDTH}" height="${HEIGHT + 18}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12">`,
    "<title>Broken tests over CPU time</title>",
    `<rect ${size} fill="white"/>`,
    ...[...results].flatMap((result, index) => drawPanel(result, index, seconds)),
    ...legend,
    "</svg>\n",
  ].join("\n");
}
