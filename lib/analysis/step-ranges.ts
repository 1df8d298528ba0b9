import { formatSteps } from "@/lib/model/wording";

export interface StepRange {
  first: number;
  last: number;
  count: number;
  total: number;
}

/** Pools neighbouring steps into at most `most` ranges, so that a long run is shown briefly and no step is left out. */
export function poolSteps(steps: [step: number, count: number, total: number][], most: number): StepRange[] {
  const size = Math.ceil(steps.length / most);
  const ranges: StepRange[] = [];
  for (const [nth, [step, count, total]] of steps.entries()) {
    const open = nth % size === 0 ? undefined : ranges.pop();
    ranges.push({
      first: open?.first ?? step,
      last: step,
      count: (open?.count ?? 0) + count,
      total: (open?.total ?? 0) + total,
    });
  }
  return ranges;
}

export function nameOfRange({ first, last }: StepRange): string {
  return formatSteps([first, last]);
}
