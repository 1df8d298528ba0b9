/** Rows as a list for each column. */
export type Columns<Row> = { [Name in keyof Row]: Row[Name][] };

/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function meanOf(values: number[]): number | null {
  return values.length > 0 ? values.reduce((sum, value) => sum + value, 0) / values.length : null;
}

export function medianOf(values: number[]): number | null {
  const sorted = Float64Array.from(values).sort();
  return values.length > 0 ? ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2 : null;
}

/** The least and the greatest. `Math.max(...values)` would overflow the stack on a long list. */
export function rangeOf(values: number[]): [least: number, most: number] | null {
  return values.length > 0 ? [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))] : null;
}

/** For each item, which run of equal neighbours it is in, from 0. */
export function numberRuns(items: string[]): number[] {
  let run = -1;
  return items.map((item, nth) => (item === items[nth - 1] ? run : ++run));
}

/** An even sample, about `factor` times smaller, that starts with the first. */
export function thinned<T>(items: T[], factor: number): T[] {
  const stride = Math.max(Math.ceil(factor), 1);
  return items.filter((_, nth) => nth % stride === 0);
}

/** Up to `count` items, evenly from the first to the last. */
export function spreadOver<Item>(items: Item[], count: number): Item[] {
  if (items.length <= count) return items;
  const places = Array.from({ length: count }, (_, nth) => Math.round((nth * (items.length - 1)) / (count - 1)));
  return places.flatMap((place) => items.slice(place, place + 1));
}

/** In pieces of this size, but for the last. */
export function inPieces<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, nth) => items.slice(nth * size, (nth + 1) * size));
}

/** One from each stretch, at a place that moves on, as a fixed one could be the same sibling of every group. */
export function evenPlaces(total: number, count: number): number[] {
  const startOf = (nth: number) => Math.floor((nth * total) / Math.min(count, total));
  return Array.from({ length: Math.min(count, total) }, (_, nth) => {
    const [from, to] = [startOf(nth), startOf(nth + 1)];
    return from + Math.floor(((nth * Math.SQRT2) % 1) * (to - from));
  });
}
