export const TRENDS = ["forgotten", "never solved", "unsettled", "learned", "always solved"] as const;
export type Trend = (typeof TRENDS)[number];

const FORGOTTEN_DROP = 0.5;
const LEARNED_RATE = 0.75;
const LEARNED_RISE = 0.25;

export const TREND_RULE =
  "Early and late are the first and last third of a problem's visits. Forgotten: the late pass rate is 50 points or " +
  "more below that of an earlier stretch as long. Learned: it is at least 75%, and 25 points or more above the early one.";

/** A problem's rollouts at one step. */
export interface Visit {
  step: number | null;
  /** How many have a finite reward. */
  rewarded: number;
  passed: number;
  meanReward: number;
}

export function passRateOf(visits: Visit[]): number {
  const passed = visits.reduce((sum, visit) => sum + visit.passed, 0);
  return passed / visits.reduce((sum, visit) => sum + visit.rewarded, 0);
}

export function meanRewardOf(visits: Visit[]): number {
  const rewarded = visits.reduce((sum, visit) => sum + visit.rewarded, 0);
  return visits.reduce((sum, visit) => sum + visit.meanReward * visit.rewarded, 0) / rewarded;
}

/** `change` is the late pass rate minus the early one. Visits are in step order. */
export function trendOf(visits: Visit[]): { trend: Trend; change: number | null } {
  const span = Math.ceil(visits.length / 3);
  // Running totals, as the stretches overlap.
  const [passed, rewarded] = [[0], [0]];
  visits.forEach((visit, nth) => {
    passed.push((passed[nth] ?? 0) + visit.passed);
    rewarded.push((rewarded[nth] ?? 0) + visit.rewarded);
  });
  const within = (totals: number[], start: number) => (totals[start + span] ?? 0) - (totals[start] ?? 0);
  const rateFrom = (start: number) => within(passed, start) / within(rewarded, start);
  const late = rateFrom(visits.length - span);
  const change = visits.length > 1 ? late - rateFrom(0) : null;
  const overall = passRateOf(visits);
  if (overall === 0 || overall === 1) return { trend: overall === 0 ? "never solved" : "always solved", change };

  // Rates are fractions, so a difference can fall a rounding error short of its threshold.
  const reaches = (difference: number, threshold: number) => difference >= threshold - 1e-9;
  for (let start = 0; start + span <= visits.length - span; start++) {
    if (reaches(rateFrom(start) - late, FORGOTTEN_DROP)) return { trend: "forgotten", change };
  }
  const learned = change !== null && late >= LEARNED_RATE && reaches(change, LEARNED_RISE);
  return { trend: learned ? "learned" : "unsettled", change };
}
