// What cupel knows of a compiled file. It is plain data, made once from solc's AST in `indexer/`.

/** Bytes of a file, counted as a source map counts them. */
export type Span = { start: number; end: number };

export type SourceIndex = {
  /** In the order of the text, so a contract's members follow it. Bodiless functions are left out. */
  definitions: Definition[];
  /** Sorted by their start. */
  conditions: Condition[];
  /** The span is that of the quoted path. */
  imports: (Span & { path: string })[];
  /** The built-ins and functions that its assembly calls. */
  instructions: string[];
};

/** A declaration at the level of a file or a contract. A contract's lists leave out its members'. */
export type Definition = Span & {
  kind:
    | "contract"
    | "interface"
    | "library"
    | "function"
    | "modifier"
    | "variable"
    | "struct"
    | "enum"
    | "type"
    | "event"
    | "error";
  /** For a function without one: `constructor`, `fallback` or `receive`. */
  name: string;
  /** The contract, interface or library that it is a member of. */
  contract?: string;
  /** Where the comments before it begin. */
  commentsStart: number;
  /** Whether a variable, or a function with a name, is public or external. */
  isPublic?: boolean;
  isTransient?: boolean;
  /** How many parameters a function or modifier has. */
  arity?: number;
  /** A contract's direct bases, by their own names. */
  bases?: string[];
  /** An enum's members. */
  variants?: string[];
  calls?: CallSite[];
  raises?: Raise[];
  /** As written, with any unit: `1_000`, `2 days`. */
  numbers?: string[];
  strings?: string[];
  /** Absent if the file was only parsed, as it is for a build from artifacts. */
  resolved?: Resolved;
};

/** A call, or the use of a modifier. */
export type CallSite = {
  name: string;
  /** Of the name. */
  offset: number;
  /** The name before a dot, as `super` or `token`. Empty if something else stands there. */
  qualifier?: string;
  /** How many arguments it is given. */
  arity: number;
  /** Its first argument, if that is a string literal. */
  text?: string;
};

/** A `require` or `revert`, with the names and strings of its reason. */
export type Raise = Span & { words: string[] };

/** A condition that a person wrote, as against a check that the compiler adds. */
export type Condition = {
  /** `if`, `require` and so on; empty for a `&&`, `||` or `?:`. */
  keyword: string;
  start: number;
  /** Where the keyword's brackets close. */
  end: number;
  /** Where what it governs ends. */
  bodyEnd: number;
};

/** What takes solc's analysis to know. Ids hold within one build, and words are in decimal. */
export type Resolved = {
  id: number;
  /** A contract and all that it inherits from. */
  lineage?: number[];
  /** The definitions that it names. */
  uses?: number[];
  /** The structs to which it has a storage pointer. */
  pointers?: number[];
  /** Each `pointer.slot := …` whose value is a constant. `type` is as a storage layout labels it. */
  slots?: { type: string; slot: string }[];
  /** What its constant expressions come to, where that could be the slot of a namespace. */
  words?: string[];
  /** A constant's value, if that is a word. */
  value?: string;
};

export const EMPTY_INDEX: SourceIndex = {
  definitions: [],
  conditions: [],
  imports: [],
  instructions: [],
};

/** An object without the fields that are undefined or empty lists, which only take room. */
export function compact<Fields extends object>(fields: Fields): Fields {
  const kept = Object.entries(fields).filter(([, value]) =>
    Array.isArray(value) ? value.length > 0 : value !== undefined,
  );
  return Object.fromEntries(kept) as Fields;
}

/** Whether it is a function or a modifier. */
export function isFunction({ kind }: Definition): boolean {
  return kind === "function" || kind === "modifier";
}

/** The function or modifier that holds a byte of a file. */
export function findFunctionAt(
  { index }: { index: SourceIndex },
  offset: number,
): Definition | undefined {
  const last = findLastFrom(index.definitions, offset);
  return last && isFunction(last) && offset < last.end ? last : undefined;
}

/** Of a list that is sorted by start, the last item that starts at an offset or before it. */
export function findLastFrom<Item extends { start: number }>(
  items: Item[],
  offset: number,
): Item | undefined {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((items[middle] as Item).start <= offset) low = middle + 1;
    else high = middle;
  }
  return items[low - 1];
}

export function readSpan({ content }: { content: string }, { start, end }: Span): string {
  return Buffer.from(content).toString("utf8", start, end);
}

/** The text of each doc comment before a definition. solc's AST keeps only the last run of them. */
export function readDocComments(
  file: { content: string },
  { commentsStart, start }: Definition,
): string[] {
  const between = readSpan(file, { start: commentsStart, end: start });
  return [...between.matchAll(/\/\/[^\r\n]*|\/\*.*?\*\//gs)].flatMap(([comment]) => {
    if (/^\/\/\/(?!\/)/.test(comment)) return comment.slice(3);
    return /^\/\*\*(?![*/])/.test(comment) ? comment.slice(3, -2) : [];
  });
}
