function ascending(samples: number[]): number[] {
  return samples.toSorted((a, b) => a - b);
}

export function median(samples: number[]): number {
  const sorted = ascending(samples);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** By nearest rank, so it is always a real sample. The 95th of fewer than twenty is the largest. */
export function percentile(samples: number[], rank: number): number {
  return ascending(samples)[Math.max(Math.ceil((samples.length * rank) / 100) - 1, 0)] ?? Number.NaN;
}
