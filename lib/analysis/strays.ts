import { HIGHEST_ERROR_CODE } from "./pass-rule";

/** Fewer rewards do not show what is usual. */
const LEAST_REWARDS = 10;
/** The shares at each end that may be strays. More at the low end, where error codes lie, as a rare success is no stray. */
const SHARES = { low: 0.05, high: 0.01 };
/** How far from the other rewards a stray lies, in widths of their range. */
const WIDTHS = 3;
/** More of the rewards may be outliers if they lie this much further out. */
const [FAR_SHARES, FAR_WIDTHS] = [{ low: 0.1, high: 0.1 }, 50];

/** The bounds beyond which a reward is a stray, such as a grader's -100 among scores of 1 to 10. */
export function strayBounds(rewards: number[], shares = SHARES, widths = WIDTHS): [least: number, most: number] {
  const sorted = Float64Array.from(rewards).sort();
  let [least, most] = middleOf(sorted, shares);
  if (least === most) {
    // Where nearly all are the same, the few others show the scale.
    const usual = least;
    const [low, high] = middleOf(
      sorted.filter((reward) => reward !== usual),
      shares,
    );
    [least, most] = [Math.min(low, usual), Math.max(high, usual)];
  }
  const margin = widths * (most - least);
  return [least - margin, most + margin];
}

/**
 * A sample of rewards with its outliers blanked: the strays that are so large that they would hide a change in the rest.
 * `bounds` are given if one of the run's `extremes` is an outlier, as the sample may have none.
 */
export function withoutOutliers(sampled: unknown[], extremes: (number | null)[]) {
  const rewards = sampled.map((reward) => (Number.isFinite(reward) ? Number(reward) : undefined));
  const finite = rewards.filter((reward) => reward !== undefined);
  const [[least, most], [farLeast, farMost]] = [strayBounds(finite), strayBounds(finite, FAR_SHARES, FAR_WIDTHS)];
  // An outlier is as large as an error code, so a rare 1 among rewards near 0 is kept.
  const upTo = Math.min(Math.max(least, farLeast), HIGHEST_ERROR_CODE);
  const above = Math.max(Math.min(most, farMost), -HIGHEST_ERROR_CODE);
  const isOutlier = (reward?: number | null) => typeof reward === "number" && (reward <= upTo || reward > above);
  return {
    rewards: rewards.map((reward) => (isOutlier(reward) ? undefined : reward)),
    bounds: extremes.some(isOutlier) ? { upTo, above } : undefined,
  };
}

function middleOf(sorted: Float64Array, { low, high }: typeof SHARES): [least: number, most: number] {
  if (sorted.length < LEAST_REWARDS) return [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  const countOf = (share: number) => Math.max(Math.floor(sorted.length * share), 1);
  return [sorted[countOf(low)] ?? 0, sorted.at(-1 - countOf(high)) ?? 0];
}
