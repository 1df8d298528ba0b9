import { levelOf, type Moments, pool, scatterOf } from "./moments";

/** A number that each rollout has, and whose changes are looked for. */
export interface Signal {
  /** The field as a filter spells it, or the name of a rule. */
  name: string;
  kind: "reward" | "part" | "length" | "truncated" | "finding" | "outliers" | "mix";
  /** Its least and greatest value in a sample of the run. */
  range: [least: number, most: number];
  /** The size of change that counts as large: the standard deviation of a reward, and a constant for the others. */
  scale: number;
  /** A smaller change is not worth a word, however certain it is. */
  least: number;
  /** Of a length: added before the logarithm is taken, so that 2 characters and 8 are much alike. */
  padding?: number;
  /** It follows from other signals, so it is reported with their events and starts none of its own. */
  follows?: boolean;
}

/** Evidence is in squared standard errors. This much is enough where the place of a change is known already. */
export const ENOUGH_EVIDENCE = 9;

/** In logarithms. Lengths often adapt, but not by this much. */
export const ALARMING_LENGTH = Math.log(2.5);

/** The groups of a healthy run differ by at least this in log length, whatever a few of them suggest. */
const USUAL_LENGTH_DEVIATION = 0.25;
const FEW_GROUPS = 5;

export function rewardSignal(name: string, kind: "reward" | "part", range: Signal["range"], deviation: number): Signal {
  const scale = deviation || Math.abs(range[1]) || 1;
  return { name, kind, range, scale, least: 0.15 * scale };
}

export function lengthSignal(name: string): Signal {
  const padding = name === "response_length" ? 5 : 20;
  return { name, kind: "length", range: [0, Number.POSITIVE_INFINITY], scale: 1, least: Math.log(1.15), padding };
}

export function rateSignal(name: string, kind: "truncated" | "finding" | "outliers" | "mix"): Signal {
  return { name, kind, range: [0, 1], scale: 0.5, least: kind === "mix" ? 0.1 : 0.02 };
}

/** Whether a change in this direction is bad news. Of a length, neither is. */
export function isAdverse({ kind }: Signal, size: number): boolean {
  return kind === "reward" || kind === "part" ? size < 0 : kind !== "length" && kind !== "mix" && size > 0;
}

/** How sure it is that two sets of groups differ, in squared standard errors. */
export function evidenceOf(signal: Signal, before: Moments, after: Moments): number {
  if (before.groups === 0 || after.groups === 0) return 0;
  return (signal.kind === "length" ? lengthEvidence(before, after) : boundedEvidence(signal, before, after)) || 0;
}

/** Whether they differ surely, and by enough to mention beside a change that is known. */
export function differs(signal: Signal, before: Moments, after: Moments): boolean {
  const size = Math.abs(levelOf(after) - levelOf(before));
  return size >= signal.least / 2 && evidenceOf(signal, before, after) >= ENOUGH_EVIDENCE;
}

function lengthEvidence(before: Moments, after: Moments): number {
  const smaller = before.groups < after.groups ? before : after;
  const variance = Math.max(
    (scatterOf(before) + scatterOf(after)) / Math.max(before.groups + after.groups - 2, 1),
    scatterOf(smaller) / Math.max(smaller.groups - 1, 1),
    smaller.groups < FEW_GROUPS ? USUAL_LENGTH_DEVIATION ** 2 : 1e-6,
  );
  return (levelOf(after) - levelOf(before)) ** 2 / (variance * (1 / before.groups + 1 / after.groups));
}

/**
 * A quasi-binomial deviance, with the dispersion that the groups have if nothing changed. A plain z-test would take one
 * lucky group among a hundred that failed for a certain change.
 */
function boundedEvidence({ range }: Signal, before: Moments, after: Moments): number {
  const all = pool([before, after]);
  const least = Math.min(range[0], levelOf(before), levelOf(after));
  const width = Math.max(range[1], levelOf(before), levelOf(after)) - least;
  const shareOf = (moments: Moments) => (levelOf(moments) - least) / width;
  const usual = shareOf(all);
  const term = (share: number, expected: number) => (share > 0 ? share * Math.log(share / expected) : 0);
  const deviance = (side: Moments) =>
    2 * side.groups * (term(shareOf(side), usual) + term(1 - shareOf(side), 1 - usual));
  const dispersion = scatterOf(all) / all.groups / width ** 2 / (usual * (1 - usual));
  return dispersion > 1e-12 ? (deviance(before) + deviance(after)) / dispersion : 0;
}

/** The order in which a change is told. One that differs only in a slice comes after those that differ as a whole. */
export function mainFirst<Compared extends { signal: Signal; before: Moments; after: Moments }>(
  moved: Compared[],
): Compared[] {
  const sizeOf = ({ signal, before, after }: Compared) => Math.abs(levelOf(after) - levelOf(before)) / signal.scale;
  const placeOf = (each: Compared) => {
    const { signal, before, after } = each;
    if (signal.follows) return 4;
    if (!differs(signal, before, after)) return 3;
    return signal.kind === "reward" && sizeOf(each) >= 0.1
      ? 0
      : signal.kind === "length" && sizeOf(each) >= Math.log(1.25)
        ? 1
        : 2;
  };
  return moved.toSorted((a, b) => placeOf(a) - placeOf(b) || sizeOf(b) - sizeOf(a));
}
