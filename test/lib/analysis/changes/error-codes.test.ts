import { expect, test } from "vitest";
import { errorCodesIn } from "@/lib/analysis/changes/error-codes";

const among = (most: number, ...others: number[]) => [
  ...Array.from({ length: 100 }, (_, nth) => (most * nth) / 99),
  ...others,
];

test.for([
  ["-100 among scores of up to 10", among(10, -100, -100), [-100]],
  ["codes at both ends", among(1.2, 1e6, -10, -999), [-999, -10, 1e6]],
  ["a penalty on the scale of the scores", among(100, -100), []],
  ["a success that earns 100", among(1, 100), []],
  ["a small penalty among tiny rewards", among(0.001, -1), []],
  ["a source with a wide scale of its own", among(1, -35, -41, -60, -85, -90), []],
  ["a code in over a tenth of the rollouts", among(1, ...Array(12).fill(-100)), []],
  ["one value only", Array(20).fill(-100), []],
])("%s", ([, sample, codes]) => {
  expect(errorCodesIn(sample, [])).toEqual(codes);
});

test("a code that the sample lacks is known from the run's least reward", () => {
  expect(errorCodesIn(among(1), [-1000, 1])).toEqual([-1000]);
});
