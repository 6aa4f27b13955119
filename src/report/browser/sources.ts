// The source by file, with how often each line ran.
import type { TracedFile } from "../../debug/whole-trace.js";
import { groupBy } from "../../primitives/group-by.js";
import { grouped, groupedCount } from "../../primitives/wording.js";
import type { FileHits } from "../html/campaign-data.js";
import { button, type Child, fill, h } from "./dom.js";
import { code, hint, meter } from "./parts.js";
import { printed } from "./print.js";
import { drawLine, Listing, listLines, type Mark, type Marker } from "./storage/listing.js";
import { Tree } from "./tree.js";
import { percent } from "./words.js";

/** A file, or a folder with the files directly in it. */
type Row = { depth: number; name: string; files: number[]; isFolder: boolean };

const MAX_PRINTED_LINES = 10_000;
const NO_HITS: FileHits = { lines: [], halfTaken: [] };
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact" });

function getRows(files: TracedFile[]): Row[] {
  const getFolder = (path = ""): string => path.slice(0, path.lastIndexOf("/") + 1);
  const folders = groupBy([...files.keys()], (index) => getFolder(files[index]?.path));
  return [...folders].flatMap(([folder, indexes]) => {
    const rows = indexes.map((index) => {
      const name = files[index]?.path.slice(folder.length) ?? "";
      return { depth: folder ? 1 : 0, name, files: [index], isFolder: false };
    });
    return folder ? [{ depth: 0, name: folder, files: indexes, isFolder: true }, ...rows] : rows;
  });
}

function getMarker({ lines, halfTaken }: FileHits): Marker {
  const byLine = new Map(lines.map((it) => [it[0], it]));
  return (line): Mark | undefined => {
    const [, hits, hasSucceeded] = byLine.get(line) ?? [];
    if (hits === undefined) return undefined;
    if (hits === 0) return { kind: "never", margin: "✕ 0" };
    const isHalf = halfTaken.includes(line);
    const remarks = [isHalf && "went one way only", !hasSucceeded && "only in calls that failed"];
    const times = h("span", { title: `Ran ${groupedCount(hits, "time")}` }, COMPACT.format(hits));
    const remark = remarks.filter(Boolean).join("; ");
    return { kind: isHalf ? "half" : "ran", margin: [isHalf && "◐ ", times], remark };
  };
}

export class Sources {
  readonly element: HTMLElement;
  readonly files: TracedFile[];
  readonly #rows: Row[];
  readonly #tree: Tree<Row>;
  readonly #listing = new Listing("Source with hit counts");
  readonly #caption = h("span", "reading");
  #hits: FileHits[];
  #file = 0;
  #line = 0;

  constructor(files: TracedFile[], hits: FileHits[], first: string | undefined) {
    this.files = files;
    this.#hits = hits;
    this.#rows = getRows(files);
    this.#tree = new Tree({
      label: "Files",
      rows: this.#rows,
      draw: (row) => this.#drawRow(row),
      toPlainText: (row) => (row.isFolder ? "" : (files[row.files[0] ?? 0]?.path ?? "")),
      onSelect: ({ isFolder, files: [file = 0] }) => {
        if (!isFolder) this.#open(file);
      },
    });
    const tools = [this.#caption, button("", () => this.#nextGap(), "Next gap")];
    this.element = h(
      "div",
      "",
      hint(
        "The margin says how often a line ran, shrinking included. ",
        "✕ never ran; ◐ has a branch that went one way only.",
      ),
      h(
        "div",
        files.length > 1 ? "sources" : "sources single",
        h("div", "pane", this.#tree.element),
        h("div", "pane", h("div", "tools", tools), this.#listing.element),
      ),
      printed(() => this.#onPaper()),
    );
    if (!this.reveal(first ?? "")) this.reveal(files[0]?.path ?? "");
  }

  update(hits: FileHits[]): void {
    this.#hits = hits;
    this.#tree.redraw();
    this.#draw();
  }

  /** False if the file is not among these. */
  reveal(path: string, line?: number): boolean {
    const file = this.files.findIndex((it) => it.path === path);
    if (file < 0) return false;
    this.#tree.reveal(this.#rows.findIndex((row) => !row.isFolder && row.files[0] === file));
    if (line !== undefined) this.#goTo(line);
    return true;
  }

  #tally(files: number[]): [ran: number, all: number] {
    const lines = files.flatMap((file) => this.#hits[file]?.lines ?? []);
    return [lines.filter(([, hits]) => hits > 0).length, lines.length];
  }

  #drawRow({ name, files, isFolder }: Row): Child {
    const [ran, all] = this.#tally(files);
    const label = h(isFolder ? "b" : "span", { class: "name", title: name }, name);
    return [label, h("span", "share", percent(ran, all)), meter(ran, all, "good")];
  }

  #open(file: number): void {
    this.#file = file;
    this.#line = 0;
    this.#draw(this.#hits[file]?.lines[0]?.[0] ?? 1);
  }

  #goTo(line: number): void {
    this.#line = line;
    this.#draw(line);
  }

  /** The next line that never ran or went one way, after any that follow this one directly. */
  #nextGap(): void {
    const { lines, halfTaken } = this.#hits[this.#file] ?? NO_HITS;
    const starts = lines.filter(([line, hits], index) =>
      hits === 0 ? lines[index - 1]?.[1] !== 0 : halfTaken.includes(line),
    );
    const [line] = starts.find(([at]) => at > this.#line) ?? starts[0] ?? [];
    if (line !== undefined) this.#goTo(line);
  }

  #summary(file: number): Child {
    const [ran, all] = this.#tally([file]);
    const half = this.#hits[file]?.halfTaken.length ?? 0;
    const branches = half > 0 ? `, ${grouped(half)} one way only` : "";
    return [
      code(this.files[file]?.path),
      ` ${grouped(ran)} of ${groupedCount(all, "line")} ran${branches}`,
    ];
  }

  #draw(line?: number): void {
    const marker = getMarker(this.#hits[this.#file] ?? NO_HITS);
    const pointed: Marker = (at) =>
      at === this.#line ? { ...marker(at), kind: `${marker(at)?.kind} pointed` } : marker(at);
    fill(this.#caption, this.#summary(this.#file));
    this.#listing.show(this.files[this.#file] as TracedFile, pointed, line);
  }

  /** The selected file, then the others of which anything ran. */
  #onPaper(): Child {
    const ran = [...this.files.keys()].filter((file) => this.#tally([file])[0] > 0);
    const sheets: Child[] = [];
    let left = MAX_PRINTED_LINES;
    for (const index of new Set([this.#file, ...ran])) {
      if (left <= 0) break;
      const file = this.files[index] as TracedFile;
      const marker = getMarker(this.#hits[index] ?? NO_HITS);
      const lines = listLines(file).map((_, at) => drawLine(file, at + 1, marker(at + 1)));
      sheets.push([h("h3", "", this.#summary(index)), h("div", "counted", lines)]);
      left -= lines.length;
    }
    const cut = `The source of ${grouped(sheets.length)} of ${groupedCount(this.files.length, "file")} is printed: the selected one, then those that ran, up to ${grouped(MAX_PRINTED_LINES)} lines.`;
    return [sheets.length < this.files.length && hint(cut), sheets];
  }
}
