import type { Mask } from "./mask";
import type { SortKeys } from "./sort-keys";

/** Rows in an order, of which only the stretch that is asked for is worked out. */
export interface Ranking {
  slice(skipped: number, limit: number): number[];
  /** How many come before one of them. */
  countBefore(row: number): number;
}

export function sourceOrder(mask: Mask): Ranking {
  return { slice: (skipped, limit) => Array.from(mask.rows(skipped, limit)), countBefore: (row) => mask.count(0, row) };
}

export class KeyRanking implements Ranking {
  private readonly rows: Int32Array;

  constructor(
    mask: Mask,
    private readonly keys: SortKeys,
  ) {
    this.rows = mask.rows();
  }

  slice(skipped: number, limit: number): number[] {
    const end = Math.min(skipped + limit, this.rows.length);
    this.sortStretch(0, this.rows.length - 1, skipped, end - 1);
    return Array.from(this.rows.subarray(skipped, end));
  }

  countBefore(row: number): number {
    const { rows } = this;
    let count = 0;
    for (let at = 0; at < rows.length; at++) if (this.keys.precedes(rows[at] ?? 0, row)) count++;
    return count;
  }

  /** A quicksort of `low` to `high` that leaves alone whatever lies outside `first` to `last`. */
  private sortStretch(low: number, high: number, first: number, last: number): void {
    if (low >= high || high < first || low > last) return;
    const split = this.divide(low, high, this.pivotNear(low, high, first < low ? (low + high) / 2 : first));
    this.sortStretch(low, split - 1, first, last);
    this.sortStretch(split + 1, high, first, last);
  }

  /** The place of a row that a sample says will end up near `target`, so that little is left to divide again. */
  private pivotNear(low: number, high: number, target: number): number {
    const { rows } = this;
    const length = high - low + 1;
    const anyPlace = () => low + Math.floor(Math.random() * length);
    if (length < 1000) return anyPlace();
    const sample = Array.from({ length: 100 }, anyPlace);
    sample.sort((a, b) => (this.keys.precedes(rows[a] ?? 0, rows[b] ?? 0) ? -1 : 1));
    const percent = Math.floor((100 * (target - low)) / length);
    // Towards the middle, so that the target falls on the shorter side.
    return sample[percent + (percent < 50 ? 5 : -5)] ?? low;
  }

  /** Moves the rows that precede the pivot before it, and returns its new place. */
  private divide(low: number, high: number, pivotAt: number): number {
    const { rows } = this;
    const pivot = rows[pivotAt] ?? 0;
    rows[pivotAt] = rows[high] ?? 0;
    let split = low;
    for (let at = low; at < high; at++) {
      const row = rows[at] ?? 0;
      if (!this.keys.precedes(row, pivot)) continue;
      rows[at] = rows[split] ?? 0;
      rows[split++] = row;
    }
    rows[high] = rows[split] ?? 0;
    rows[split] = pivot;
    return split;
  }
}
