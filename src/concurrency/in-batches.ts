/**
 * Gathers the items that are sent in one turn of the event loop, and hands them to `send` together and in order. A
 * message to another process costs about as much with many small items as with one.
 */
export function inBatches<Item>(send: (items: Item[]) => void | Promise<void>): (item: Item) => Promise<void> {
  let batch: { items: Item[]; sent: Promise<void> } | undefined;
  const open = () => {
    const items: Item[] = [];
    const sent = new Promise((resolve) => setImmediate(resolve)).then(() => {
      batch = undefined;
      return send(items);
    });
    return { items, sent };
  };
  return (item) => {
    batch ??= open();
    batch.items.push(item);
    return batch.sent;
  };
}
