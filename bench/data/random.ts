/** A number in [0, 1) that depends only on its arguments, so that any row can be told without making the others. */
export function randomAt(seed: number, index: number): number {
  let bits = Math.imul(seed, 0x9e3779b9) ^ Math.imul(index + 1, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
}

export const SEEDS = { ids: 1, logprobs: 2, reward: 3, start: 4, words: 5 };

/** Ranks below `kinds`, each drawn with a weight of 1 / (rank + 3). */
export function zipfRanks(seed: number, kinds: number, length: number): Int32Array {
  let total = 0;
  const bounds = Array.from({ length: kinds }, (_, rank) => (total += 1 / (rank + 3)));
  return Int32Array.from({ length }, (_, index) => {
    const drawn = randomAt(seed, index) * total;
    let [low, high] = [0, kinds - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((bounds[middle] ?? total) > drawn) high = middle;
      else low = middle + 1;
    }
    return low;
  });
}
