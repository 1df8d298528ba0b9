/** Fewer rewards do not show what is usual. */
const LEAST_REWARDS = 10;
/** The shares at each end that may be strays. More at the low end, where error codes lie, as a rare success is no stray. */
const [LOW_SHARE, HIGH_SHARE] = [0.05, 0.01];
/** How far from the other rewards a stray lies, in widths of their range. */
const WIDTHS = 3;

/** The bounds beyond which a reward is a stray, such as a grader's -100 among scores of 1 to 10. */
export function strayBounds(rewards: number[]): [least: number, most: number] {
  const sorted = Float64Array.from(rewards).sort();
  let [least, most] = middleOf(sorted);
  if (least === most) {
    // Where nearly all are the same, the few others show the scale.
    const usual = least;
    const [low, high] = middleOf(sorted.filter((reward) => reward !== usual));
    [least, most] = [Math.min(low, usual), Math.max(high, usual)];
  }
  const margin = WIDTHS * (most - least);
  return [least - margin, most + margin];
}

function middleOf(sorted: Float64Array): [least: number, most: number] {
  if (sorted.length < LEAST_REWARDS) return [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  const countOf = (share: number) => Math.max(Math.floor(sorted.length * share), 1);
  return [sorted[countOf(LOW_SHARE)] ?? 0, sorted.at(-1 - countOf(HIGH_SHARE)) ?? 0];
}
