import { rememberLast } from "@/lib/model/remember-last";
import { type Ramp, RampFit, widthOf } from "./ramp-fit";

// Which few ramps describe a series best. Each must lower the misfit, which is in squared standard errors, by more than
// its price. The prices are what keeps noise from being reported.

/** Of a straight line through the whole run. */
export const LINE_PRICE = 7;
/** Of a slope from the first step that ends early, as learning does when it levels off. */
const OPENING_PRICE = 12;
/** Of a jump, in a run of `USUAL_STEPS`. A longer run has more places at which chance can make one. */
const [JUMP_PRICE, USUAL_STEPS] = [19, 60];
/** Of a jump in the last tenth of a run, up to `LATE_STEPS`. Chance has few places there, and a change has few steps to show. */
const [LATE_JUMP_PRICE, LATE_STEPS] = [12, 6];
/** For the width of any other ramp, so that noise does not smear a jump. */
const WIDTH_PRICE = 5;
const MOST_RAMPS = 10;
/** A ramp this narrow is a jump, even at the start of a run. */
export const SUDDEN_WIDTH = 3;

export function isOpening({ start, end }: Ramp): boolean {
  return start === 1 && end > SUDDEN_WIDTH;
}

/** An opening is cheap only if all go the same way. Two that go opposite ways can make up any other ramp. */
function priceOf(ramp: Ramp, length: number, isCheap: boolean): number {
  if (isOpening(ramp) && isCheap) return ramp.end === length - 1 ? LINE_PRICE : OPENING_PRICE;
  const isLate = length - ramp.start <= Math.min(length / 10, LATE_STEPS);
  const ofJump = isLate ? LATE_JUMP_PRICE : JUMP_PRICE + 2 * Math.max(Math.log(length / USUAL_STEPS), 0);
  return ofJump + (widthOf(ramp) > 1 ? WIDTH_PRICE : 0);
}

function openingDirections({ ramps, heights }: RampFit): number[] {
  return ramps.flatMap((ramp, nth) => (isOpening(ramp) ? Math.sign(heights[nth] ?? 0) : []));
}

export function costOf(fit: RampFit): number {
  const isCheap = new Set(openingDirections(fit)).size <= 1;
  return fit.ramps.reduce((sum, ramp) => sum + priceOf(ramp, fit.values.length, isCheap), fit.misfit);
}

/** The fit with one ramp moved to where it fits best, whatever its price there. It starts before it used to end. */
export function redated(fit: RampFit, ramp: Ramp): RampFit {
  const rest = fit.without(ramp);
  const nearby = spans(fit.values.length).filter(
    ([start, end]) => start <= ramp.end && end < fit.values.length && end <= 2 * ramp.end,
  );
  const gainOf = ({ start, end }: Ramp) => rest.gainOfRamp(start, end);
  const ramps = nearby.map(([start, end]) => ({ start, end }));
  return rest.with(ramps.reduce((best, each) => (gainOf(each) > gainOf(best) ? each : best), ramp));
}

export function chooseRamps(values: number[], weights: number[]): RampFit {
  const flat = new RampFit(values, weights, []);
  const greedy = improve(flat);
  if (greedy.ramps.every((ramp) => widthOf(ramp) === 1)) return greedy;
  // A slope is a fair fit to two jumps in a row, and once it is chosen neither jump is worth its price.
  const once = flat.with(bestRamp(flat, 1).ramp);
  const fromJumps = improve(reconsider(once.with(bestRamp(once, 1).ramp)));
  return costOf(fromJumps) < costOf(greedy) ? fromJumps : greedy;
}

function improve(start: RampFit): RampFit {
  let fit = start;
  for (let round = 0; round < MOST_RAMPS && fit.ramps.length < MOST_RAMPS; round++) {
    const [single, dip] = [bestRamp(fit), bestDip(fit)];
    // One that is nearly worth its price may be, once it has taken the place of another.
    if (Math.max(single.profit, dip.profit) < (fit.ramps.length > 0 ? -OPENING_PRICE - LINE_PRICE : 0)) break;
    const next = reconsider(single.profit >= dip.profit ? fit.with(single.ramp) : fit.with(...dip.ramps));
    if (costOf(next) >= costOf(fit) - 1e-6) break;
    fit = next;
  }
  return fit;
}

/** Moves each ramp to its best place given the others, or drops it. */
function reconsider(start: RampFit): RampFit {
  let fit = start;
  for (let round = 0; round < 3 && fit.ramps.length > 1; round++) {
    const before = fit;
    for (const ramp of before.ramps) {
      const others = fit.without(ramp);
      const best = bestRamp(others);
      const next = best.profit > 0 ? others.with(best.ramp) : others;
      if (costOf(next) < costOf(fit) - 1e-6) fit = next;
    }
    if (fit === before) break;
  }
  return fit;
}

/** Wide ramps are tried at fewer places, and the best is then moved while that helps. */
function bestRamp(fit: RampFit, widest = fit.values.length): { ramp: Ramp; profit: number } {
  const { length } = fit.values;
  let best = { ramp: { start: 1, end: 1 }, profit: Number.NEGATIVE_INFINITY };
  const directions = openingDirections(fit);
  const consider = (start: number, end: number) => {
    if (start < 1 || end < start || end >= length || end - start >= widest) return;
    const gain = fit.gainOfRamp(start, end);
    if (gain - LINE_PRICE <= best.profit) return;
    const profit =
      gain -
      priceOf({ start, end }, length, start === 1 && directions.every((each) => each === fit.directionOf(start, end)));
    if (profit > best.profit) best = { ramp: { start, end }, profit };
  };
  consider(1, length - 1);
  for (const [start, end] of spans(length)) consider(start, Math.min(end, length - 1));
  for (let stride = widthOf(best.ramp) >> 2 || 1; stride >= 1; ) {
    const { start, end } = best.ramp;
    for (const early of [-stride, 0, stride])
      for (const late of [-stride, 0, stride]) consider(start + early, end + late);
    if (best.ramp.start === start && best.ramp.end === end) stride >>= 1;
  }
  return best;
}

/** A short dip in a long run is worth neither of its jumps alone. */
function bestDip(fit: RampFit): { ramps: Ramp[]; profit: number } {
  const { length } = fit.values;
  let best = { start: 1, end: 1, gain: 0 };
  for (const [start, end] of spans(length)) {
    const gain = end < length - 1 ? fit.gainOfDip(start, end) : 0;
    if (gain > best.gain) best = { start, end, gain };
  }
  const ramps = [best.start, best.end + 1].map((at) => ({ start: at, end: at }));
  return { ramps, profit: ramps.reduce((left, ramp) => left - priceOf(ramp, length, false), best.gain) };
}

const spans = rememberLast((length: number): [start: number, end: number][] => {
  const all: [number, number][] = [];
  for (let width = 1; width < length; width = Math.ceil(width * 1.4)) {
    for (let start = 1; start < length; start += width >> 2 || 1) all.push([start, start + width - 1]);
  }
  return all;
});
