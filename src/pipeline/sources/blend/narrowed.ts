/** The items that pass, or all of them if none does. */
export function narrowed<Item>(items: readonly Item[], test: (item: Item) => boolean): Item[] {
  return items.some(test) ? items.filter(test) : [...items];
}
