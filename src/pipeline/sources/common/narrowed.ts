/** The items that pass the test, or all the items if none passes. */
export function narrowed<Item>(items: readonly Item[], test: (item: Item) => boolean): Item[] {
  return items.some(test) ? items.filter(test) : [...items];
}
