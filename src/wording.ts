export function count(amount: number | bigint, noun: string, plural = `${noun}s`): string {
  return `${amount} ${Number(amount) === 1 ? noun : plural}`;
}

/** The first few items by name, and how many more there are. */
export function someOf<Item>(
  items: readonly Item[],
  most: number,
  nameOf: (item: Item) => string,
): string {
  const names = items.slice(0, most).map((item) => nameOf(item));
  const more = items.length - names.length;
  return names.join(", ") + (more > 0 ? ` and ${more} more` : "");
}
