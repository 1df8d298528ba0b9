import { type Aggregate, aggregate } from "@/db/columns/aggregates";
import type { Block } from "@/db/columns/block";
import type { Columns } from "@/db/columns/columns";
import type { Mask } from "@/db/columns/mask";
import { undivided } from "@/db/columns/partition";
import type { Overview } from "@/lib/replies/analyses";
import type { Selection } from "./selection";

const MAX_EXACT_VALUES = 24;
const FEW_VALUES = 6;
const BINS = 24;

export function rewardHistogram(selection: Selection): Overview["histogram"] {
  return selection.read(({ columns, kept, rewarded }) => histogramOf(columns, kept.and(rewarded)));
}

/** The least and greatest number, and how often each occurs until there are too many to show one by one. */
class Survey implements Aggregate {
  least = Number.POSITIVE_INFINITY;
  most = Number.NEGATIVE_INFINITY;
  private readonly values = new Float64Array(MAX_EXACT_VALUES + 1);
  private readonly counts = new Int32Array(MAX_EXACT_VALUES + 1);
  private distinct = 0;

  add(_: number, { numbers }: Block, from: number, to: number): void {
    const { values, counts } = this;
    for (let at = from; at < to; at++) {
      const number = numbers[at] ?? 0;
      if (number < this.least) this.least = number;
      if (number > this.most) this.most = number;
      if (this.distinct > MAX_EXACT_VALUES) continue;
      let nth = 0;
      while (nth < this.distinct && values[nth] !== number) nth++;
      if (nth === this.distinct) values[this.distinct++] = number;
      counts[nth] = (counts[nth] ?? 0) + 1;
    }
  }

  tally(): { value: number; count: number }[] {
    const found = Array.from(this.values.subarray(0, this.distinct), (value, nth) => ({
      value,
      count: this.counts[nth] ?? 0,
    }));
    return found.sort((a, b) => a.value - b.value);
  }
}

/** Each holds the numbers from its edge up to the next. */
class Bins implements Aggregate {
  readonly counts: Int32Array;

  constructor(
    private readonly edges: Float64Array,
    private readonly width: number,
  ) {
    this.counts = new Int32Array(edges.length - 1);
  }

  add(_: number, { numbers }: Block, from: number, to: number): void {
    const { edges, width, counts } = this;
    const last = counts.length - 1;
    for (let at = from; at < to; at++) {
      const number = numbers[at] ?? 0;
      // Rounding can put this guess on the wrong side of an edge.
      let bin = Math.max(Math.min(((number - (edges[0] ?? 0)) / width) | 0, last), 0);
      while (bin > 0 && number < (edges[bin] ?? 0)) bin--;
      while (bin < last && number >= (edges[bin + 1] ?? 0)) bin++;
      counts[bin] = (counts[bin] ?? 0) + 1;
    }
  }
}

function histogramOf(columns: Columns, mask: Mask): Overview["histogram"] {
  const ofRewards = <A extends Aggregate>(into: A) => aggregate(columns, "reward", undivided(mask.length), mask, into);
  const survey = ofRewards(new Survey());
  const [{ least, most }, values] = [survey, survey.tally()];
  // Bars are as narrow as the closest two are near.
  const areApart = values.every(
    ({ value }, nth) => nth === 0 || value - (values[nth - 1]?.value ?? 0) >= (most - least) / (2 * BINS),
  );
  if (values.length <= (areApart ? MAX_EXACT_VALUES : FEW_VALUES))
    return values.map(({ value, count }) => ({ from: value, to: value, count }));

  // Round edges make filters that can be read, and each value is placed by comparing it with those same edges.
  const rough = most / BINS - least / BINS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const width = Math.max(
    ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10) * power,
    Math.abs(most) * 1e-12,
    Number.MIN_VALUE,
  );
  const edge = (nth: number) => Number(((Math.floor(least / width) - 1 + nth) * width).toPrecision(15));
  const edges = [edge(0), edge(1)];
  while (most >= edge(edges.length - 1)) edges.push(edge(edges.length));
  const { counts } = ofRewards(new Bins(Float64Array.from(edges), width));
  const bins = Array.from(counts, (count, nth) => ({ from: edge(nth), to: edge(nth + 1), count }));
  return bins.slice(bins.findIndex((bin) => bin.count > 0));
}
