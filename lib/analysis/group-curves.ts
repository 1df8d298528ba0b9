import type { GroupSums } from "./interval";
import { passAtK } from "./pass-at-k";

/** How many groups at a step have this many rewarded members and passes. */
export interface GroupTally {
  step: number | null;
  size: number;
  /** Null unless the pass rule can tell of each member. */
  passed: number | null;
  zeroVariance: boolean;
  groups: number;
}

export function commonestSize(tallies: GroupTally[]): number | null {
  const bySize = new Map<number, number>();
  for (const { size, groups } of tallies) if (size > 1) bySize.set(size, (bySize.get(size) ?? 0) + groups);
  return [...bySize].sort((a, b) => b[1] - a[1])[0]?.[0] ?? null;
}

export const GROUP_CURVES = ["pass_at_k", "zero_variance", "all_pass", "all_fail"] as const;
export type GroupCurve = (typeof GROUP_CURVES)[number];

/** Undefined where a group says nothing of it. */
function measure({ size, passed, zeroVariance }: GroupTally, curve: GroupCurve, k: number | null): number | undefined {
  if (curve === "pass_at_k") return k === null || passed === null || size === 0 ? undefined : passAtK(size, passed, k);
  // A group of one is a singleton, and neither has nor lacks variance.
  if (size < 2) return undefined;
  if (curve === "zero_variance") return Number(zeroVariance);
  return passed === null ? undefined : Number(zeroVariance && passed === (curve === "all_pass" ? size : 0));
}

/** For each step that has a value, in the order of the tallies. Each group gives one value. */
export function groupSums(tallies: GroupTally[], curve: GroupCurve, k: number | null): Map<number, GroupSums> {
  const byStep = new Map<number, GroupSums>();
  for (const tally of tallies) {
    const value = measure(tally, curve, k);
    if (tally.step === null || value === undefined) continue;
    const before = byStep.get(tally.step);
    const groups = (before?.groups ?? 0) + tally.groups;
    const totals = (before?.totals ?? 0) + value * tally.groups;
    const squaredTotals = (before?.squaredTotals ?? 0) + value ** 2 * tally.groups;
    byStep.set(tally.step, { groups, sizes: groups, squaredSizes: groups, totals, products: totals, squaredTotals });
  }
  return byStep;
}

/** Each has a value, or null, for each of the steps. */
export function groupCurves(steps: number[], tallies: GroupTally[], k: number | null) {
  const meansOf = (curve: GroupCurve) => {
    const byStep = groupSums(tallies, curve, k);
    return steps.map((step) => byStep.get(step)).map((sums) => (sums ? sums.totals / sums.groups : null));
  };
  return Object.fromEntries(GROUP_CURVES.map((curve) => [curve, meansOf(curve)]));
}
