/** When work that began at `started` has been followed by a rest that is so many times as long. */
export function afterResting(started: number, times: number): number {
  return performance.now() + (performance.now() - started) * times;
}
