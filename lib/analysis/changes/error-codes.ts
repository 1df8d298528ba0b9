/** A grader has few ways to say that it failed, and does not fail often. */
const [MOST_CODES, MOST_SHARE] = [3, 0.1];
/** A code is this many times the size of any other reward, and of 1. A high one needs far more, as a success may earn 100. */
const TIMES = { low: 8, high: 1000 };

/**
 * The few values, such as -100 among rewards of 0 to 1, that are so large that they would hide any change in the rest.
 * `extremes` are the run's least and greatest rewards, which a sample may lack.
 */
export function errorCodesIn(sample: number[], extremes: number[]): number[] {
  const largestFirst = [...new Set([...sample, ...extremes])].sort((a, b) => Math.abs(b) - Math.abs(a));
  for (let count = Math.min(MOST_CODES, largestFirst.length - 1); count > 0; count--) {
    const [codes, usual] = [largestFirst.slice(0, count), Math.max(Math.abs(largestFirst[count] ?? 0), 1)];
    const areFar = codes.every((code) => code <= -TIMES.low * usual || code >= TIMES.high * usual);
    if (areFar && sample.filter((reward) => codes.includes(reward)).length <= MOST_SHARE * sample.length)
      return codes.sort((a, b) => a - b);
  }
  return [];
}
