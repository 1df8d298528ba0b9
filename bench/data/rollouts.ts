import { randomAt, SEEDS } from "./random";

const RUNS = 8;
const TASKS = 32;
export const PROBLEMS = 512;
export const ROWS_A_STEP = RUNS * TASKS;
export const PROMPT_TOKENS = 128;

export interface Rollout {
  step: number;
  task: number;
  run: number;
  problem: number;
  reward: number;
}

/** Row `n` of every synthetic run, from 0. The model slowly learns. */
export function rolloutAt(n: number): Rollout {
  const step = Math.floor(n / ROWS_A_STEP);
  const task = Math.floor(n / RUNS) % TASKS;
  const reward = Number(randomAt(SEEDS.reward, n) < Math.min(0.9, 0.2 + step / 400));
  return { step, task, run: n % RUNS, problem: (step * TASKS + task) % PROBLEMS, reward };
}

export function range(length: number, from = 0): number[] {
  return Array.from({ length }, (_, nth) => from + nth);
}
