/** Bounds an LRU cache by its entries. Unlike `max`, it sets no memory aside beforehand. */
export const atMost = (entries: number) => ({ maxSize: entries, sizeCalculation: () => 1 });
