export function count(amount: number | bigint, noun: string, plural = `${noun}s`): string {
  return `${amount} ${Number(amount) === 1 ? noun : plural}`;
}

/** With commas between the thousands. */
export function grouped(number: number | bigint): string {
  return number.toLocaleString("en-US");
}

/** As `count`, for amounts that run into thousands. */
export function groupedCount(amount: number, noun: string): string {
  return `${grouped(amount)} ${amount === 1 ? noun : `${noun}s`}`;
}

/** The first few items by name, and how many more there are. */
export function formatSome<Item>(
  items: readonly Item[],
  most: number,
  getName: (item: Item) => string,
  separator = ", ",
): string {
  const names = items.slice(0, most).map((item) => getName(item));
  const more = items.length - names.length;
  return names.join(separator) + (more > 0 ? ` and ${more} more` : "");
}
