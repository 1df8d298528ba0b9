import { expect, test } from "vitest";
import { randomAt } from "@/bench/data/random";
import { Course } from "@/lib/analysis/changes/course";
import { findEvents } from "@/lib/analysis/changes/events";
import { pool } from "@/lib/analysis/changes/moments";
import { lengthSignal, rewardSignal } from "@/lib/analysis/changes/signal";

const SIGNALS = [rewardSignal("reward", "reward", [0, 1], 0.5), lengthSignal("length")];
const SEEDS = Array.from({ length: 20 }, (_, seed) => seed + 1);
const progress = (step, from, over = 1) => Math.min(Math.max((step - from + 1) / over, 0), 1);

/** Groups of 8 on problems that differ in difficulty and length. `odds` and `factor` are by step. */
function follow(seed, { steps = 60, groups = 1, odds = (_) => 0, factor = (_) => 1 }) {
  let draws = 0;
  const random = () => randomAt(seed, draws++);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const group = (step) => {
    const chance = 1 / (1 + Math.exp(-odds(step) - 1.5 * normal()));
    const levels = [
      Array.from({ length: 8 }, random).filter((draw) => draw < chance).length / 8,
      Math.log(500 * factor(step)) + 0.4 * normal(),
    ];
    return levels.map((level) => ({ groups: 1, sum: level, squares: level ** 2, rows: 8, total: 8 * level }));
  };
  const byStep = Array.from({ length: steps }, (_, at) => Array.from({ length: groups }, () => group(at + 1)));
  const points = SIGNALS.map((_, nth) =>
    byStep.map((some, at) => ({ ...pool(some.map((each) => each[nth])), step: at + 1 })),
  );
  const courses = SIGNALS.map((signal, nth) => new Course(signal, points[nth]));
  return {
    courses,
    events: findEvents(
      courses.map((course) => ({ course })),
      points[0],
    ),
  };
}

test.each([
  ["a steady run of one group a step", { steps: 200 }],
  ["a run that hardly ever succeeds", { steps: 200, odds: () => -5 }],
  ["steady learning", { groups: 30, odds: (step) => step / 30 }],
  ["learning that levels off", { groups: 30, odds: (step) => 2 - 3 * Math.exp(-step / 15) }],
  ["responses that grow all the time", { groups: 30, factor: (step) => 1 + step / 20 }],
])("%s has an event in at most one run of 20", (_, story) => {
  expect(SEEDS.filter((seed) => follow(seed, story).events.length > 0).length).toBeLessThanOrEqual(1);
});

test.each([
  [
    "a collapse over four steps",
    33,
    { odds: (step) => -8 * progress(step, 33, 4), factor: (step) => 10 ** progress(step, 33, 4) },
  ],
  [
    "a collapse at the second step",
    2,
    { odds: (step) => (step < 2 ? 0 : -9), factor: (step) => (step < 2 ? 1 : 0.02) },
  ],
  ["a drop amid learning", 40, { groups: 30, odds: (step) => step / 30 - 2 * progress(step, 40) }],
  ["a slide that lasts to the end", 30, { groups: 60, odds: (step) => -3.5 * progress(step, 30, 31) }],
])("%s is one event, dated within 3 steps in 18 runs of 20", (_, step, story) => {
  const found = SEEDS.map((seed) => follow(seed, story).events);
  expect(
    found.filter((events) => events.length === 1 && Math.abs(events[0].step - step) <= 3).length,
  ).toBeGreaterThanOrEqual(18);
});

test("a rise in the last three steps, amid learning, is an event in 15 runs of 20", () => {
  const odds = (step) => step / 40 + 1.5 * progress(step, 58);
  const found = SEEDS.filter((seed) => follow(seed, { groups: 30, odds }).events[0]?.step >= 56);
  expect(found.length).toBeGreaterThanOrEqual(15);
});

test("a dip comes before its recovery, and each knows of the other", () => {
  const { events } = follow(1, { groups: 30, odds: (step) => (step >= 25 && step < 31 ? -3 : 0) });
  expect(events).toMatchObject([
    { step: 25, after: [25, 30], recoversAt: 31, moved: ["reward"] },
    { step: 31, before: [25, 30], undoes: 25 },
  ]);
});

test("learning that goes on across a change of length is a trend, and no part of that event", () => {
  const { events, courses } = follow(2, {
    groups: 60,
    odds: (step) => step / 15 - 2,
    factor: (step) => (step < 30 ? 1 : 2),
  });
  expect(events).toMatchObject([{ step: 30, moved: ["length"] }]);
  expect(courses[0].driftBeside([])).toEqual({
    steps: [1, 60],
    start: expect.closeTo(0.18, 1),
    end: expect.closeTo(0.82, 1),
  });
});

test("in a run of 12,000 steps, a jump is dated to the three that are pooled", () => {
  const [{ step }] = follow(3, { steps: 12_000, factor: (step) => (step < 7001 ? 1 : 6) }).events;
  expect(Math.abs(step - 7001)).toBeLessThanOrEqual(3);
});

/** A factor that stays for a while and then swings to another, by up to this much. */
const swings = (step, most) => most ** (((Math.floor(step / 9) * 7) % 5) / 4);

test("a collapse at the second step comes first, however wildly the length wanders after it", () => {
  const factor = (step) => (step < 2 ? 1 : 0.02 * swings(step, 60) * (step < 9 ? 1 : 4 ** Math.sin(step * step)));
  const found = SEEDS.map(
    (seed) => follow(seed, { steps: 100, odds: (step) => (step < 2 ? 4 : -9), factor }).events[0],
  );
  expect(found.filter((event) => event?.step <= 3 && event.moved.includes("reward")).length).toBeGreaterThanOrEqual(18);
});

test("the smaller swings of a collapsed length are no events, but a later fall in reward is", () => {
  const factor = (step) => (step < 20 ? 1 : 0.02 * swings(step - 20, 6));
  const stepsOf = (odds) => follow(1, { steps: 100, groups: 8, factor, odds }).events.map(({ step }) => step);
  expect(stepsOf(() => 0)).toEqual([20]);
  expect(stepsOf((step) => (step < 65 ? 1 : -9))).toEqual([20, 65]);
});
