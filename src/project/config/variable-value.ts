// How forge reads the value of a variable: like TOML, but text needs no quotes.

const MAX_DEPTH = 20;
const STRING = /"(?:[^"\\]|\\.)*"/sy;

/** `[a, "b"]` is a list and `{ a = 1 }` a table. What is not well formed is text as a whole. */
export function parseVariableValue(text: string): unknown {
  let at = 0;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const [found] = pattern.exec(text) ?? [];
    at += found?.length ?? 0;
    return found;
  };
  const expect = (pattern: RegExp): string => {
    const found = take(pattern);
    if (found === undefined) throw new SyntaxError();
    return found;
  };
  const takeItems = <Item>(end: RegExp, takeItem: () => Item): Item[] => {
    const items: Item[] = [];
    while (!take(end)) {
      items.push(takeItem());
      if (take(end)) break;
      expect(/,/y);
    }
    return items;
  };
  const takeKey = (): string => {
    take(/\s*/y);
    const key = text[at] === '"' ? JSON.parse(expect(STRING)) : expect(/[\w-]+/y);
    expect(/\s*=/y);
    return key;
  };
  const takeValue = (depth: number): unknown => {
    if (depth > MAX_DEPTH) throw new SyntaxError();
    take(/\s*/y);
    let value: unknown;
    if (take(/\[/y)) value = takeItems(/\s*\]/y, () => takeValue(depth + 1));
    else if (take(/\{/y))
      value = Object.fromEntries(takeItems(/\s*\}/y, () => [takeKey(), takeValue(depth + 1)]));
    else if (text[at] === '"') value = JSON.parse(expect(STRING));
    else value = parseWord(expect(/[^,{}[\]]*/y).trim());
    take(/\s*/y);
    return value;
  };
  try {
    const value = takeValue(0);
    return at === text.length ? value : text;
  } catch {
    return text;
  }
}

/** A number that a float could not hold stays text, for the setting's own parser. */
function parseWord(word: string): unknown {
  if (word === "true" || word === "false") return word === "true";
  return /^[+-]?\d{1,15}$/.test(word) ? Number(word) : word;
}
