export interface SignalKind {
  label: string;
  /** How heat reads it: distance below 0, distance above 0, or either side of 0. */
  scale: "logprob" | "magnitude" | "signed";
  /** Where it has a fixed scale: the distance at which the colour is full, from its `centre` or else from 0. */
  extent?: number;
  centre?: number;
}

const KNOWN_SIGNALS = new Map<string, SignalKind>([
  ["mask", { label: "Mask", scale: "magnitude" }],
  ["logprob", { label: "Logprob", scale: "logprob" }],
  ["trainer_logprob", { label: "Trainer logprob", scale: "logprob" }],
  ["ref_logprob", { label: "Reference logprob", scale: "logprob" }],
  ["teacher_logprob", { label: "Teacher logprob", scale: "logprob" }],
  ["entropy", { label: "Entropy", scale: "magnitude" }],
  ["advantage", { label: "Advantage", scale: "signed" }],
  ["return", { label: "Return", scale: "signed" }],
  ["token_reward", { label: "Token reward", scale: "signed" }],
  // On these scales a healthy rollout, whose gap is about 0.02, shows no colour.
  ["sampler_gap", { label: "Trainer − sampler", scale: "signed", extent: 1 }],
  ["sampler_ratio", { label: "Trainer / sampler", scale: "signed", extent: 1, centre: 1 }],
  ["k3_reference", { label: "k3 to reference", scale: "magnitude", extent: 1 }],
  ["k3_teacher", { label: "k3 to teacher", scale: "magnitude", extent: 1 }],
]);

/** What samplers write for a logprob of minus infinity. */
const LOGPROB_SENTINEL = -9999;

export function signalKind(name: string): SignalKind {
  return KNOWN_SIGNALS.get(name) ?? { label: name, scale: "signed" };
}

/** NaN, which equals nothing, for a signal that has none. */
export function sentinelOf(kind: SignalKind): number {
  return kind.scale === "logprob" ? LOGPROB_SENTINEL : Number.NaN;
}

/** False for values that are shown as stored but enter no statistic and no colour scale. */
export function isMeasurement(kind: SignalKind, value: number): boolean {
  return Number.isFinite(value) && value !== sentinelOf(kind);
}
