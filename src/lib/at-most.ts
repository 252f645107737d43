/** Bounds an LRU cache by its entries. Unlike `max`, it sets no memory aside beforehand. */
export const cacheLimit = (entries: number) => ({ maxSize: entries, sizeCalculation: () => 1 });
