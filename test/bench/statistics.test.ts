import { expect, test } from "vitest";
import { range } from "@/bench/data/rollouts";
import { markdownRow } from "@/bench/report";
import { median, percentile } from "@/bench/statistics";

test("the median is the middle sample, or the mean of the middle two", () => {
  expect([median([7]), median([100, 9, 20]), median([100, 9, 20, 10]), median([])]).toEqual([7, 20, 15, Number.NaN]);
});

test("a percentile is the sample at the nearest rank", () => {
  expect(percentile(range(100, 1).toReversed(), 95)).toBe(95);
  expect(percentile(range(20, 1), 95)).toBe(19);
  expect(percentile([100, 9, 20], 95)).toBe(100);
  expect(percentile([100, 9, 20], 0)).toBe(9);
});

test("a figure must meet both of its budgets, and is judged only at full size", () => {
  const row = (samples, judged = true) =>
    markdownRow({ work: "", samples, unit: "ms", budget: 100, against: { name: "", value: 40, budget: 2 } }, judged);
  expect(row([70, 80, 500])).toMatch(/ met /);
  expect(row([81])).toMatch(/missed/);
  expect(row([81], false)).toMatch(/not judged/);
  expect(row([])).toMatch(/not measured/);
});
