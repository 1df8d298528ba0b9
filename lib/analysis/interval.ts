import { meanOf } from "@/lib/model/lists";

/** Student's t at 97.5%, for 1 to 5 degrees of freedom. */
const FEW_DEGREES = [12.7062, 4.3027, 3.1824, 2.7764, 2.5706];

/** Past those, the Cornish-Fisher series is right to three decimals. */
export function studentQuantile(degrees: number): number {
  const series = 1.959964 + (2.372272 + (2.822499 + (2.55585 + 1.589534 / degrees) / degrees) / degrees) / degrees;
  return FEW_DEGREES[degrees - 1] ?? series;
}

/** The 95% interval of a mean. Null for fewer than two values. */
export function intervalOfMean(values: number[]): [low: number, high: number] | null {
  const mean = meanOf(values);
  if (mean === null || values.length < 2) return null;
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (values.length - 1);
  const margin = studentQuantile(values.length - 1) * Math.sqrt(variance / values.length);
  return [mean - margin, mean + margin];
}

/** Sums over some groups, each of which has a `size` of values that add up to its `total`. */
export interface GroupSums {
  groups: number;
  sizes: number;
  totals: number;
  squaredSizes: number;
  squaredTotals: number;
  /** Of each group's size and its total. */
  products: number;
}

/**
 * The mean of all the values, and its 95% interval. Siblings share a problem, so the evidence is how the groups differ
 * (the cluster-robust standard error), and one group gives no interval.
 */
export function meanOfGroups({ groups, sizes, totals, squaredSizes, squaredTotals, products }: GroupSums) {
  const value = totals / sizes;
  const scatter = Math.max(squaredTotals - 2 * value * products + value ** 2 * squaredSizes, 0);
  const margin = (studentQuantile(groups - 1) * Math.sqrt((scatter * groups) / (groups - 1))) / sizes;
  const isKnown = groups > 1 && Number.isFinite(margin);
  return { value, low: isKnown ? value - margin : null, high: isKnown ? value + margin : null, groups };
}

/** Wilson's 95% interval of a share, which stays sound near 0 and 1. */
export function wilsonInterval(count: number, total: number): [low: number, high: number] {
  const square = 1.959964 ** 2;
  const middle = (count + square / 2) / (total + square);
  const margin = Math.sqrt(square * ((count * (total - count)) / total + square / 4)) / (total + square);
  return [count === 0 ? 0 : middle - margin, count === total ? 1 : middle + margin];
}
