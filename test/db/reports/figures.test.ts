import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { StoredSums } from "@/db/index/stored-sums";
import { tallyFindings } from "@/db/reports/findings";
import { reportGroups } from "@/db/reports/groups";
import { reportOverview } from "@/db/reports/overview";
import { tracesOf } from "@/db/reports/parts/visits";
import { ruleBits } from "@/lib/checks/registry";
import { zeroVariance } from "@/lib/checks/rules/zero-variance";
import { byCodePoint } from "@/lib/filter/evaluate";
import { groupBy } from "@/lib/model/lists";
import { writeBuffer } from "@/test/support/buffers";
import { pluck, rowsOf, select, writeLines } from "@/test/support/json-runs";
import { execute, groupOf, posing } from "@/test/support/rows";
import { openRun } from "@/test/support/runs";
import { scratch } from "@/test/support/scratch";
import { runInSegments, variedRecords } from "@/test/support/varied-run";

const isRewarded = ({ counts, reward }) => counts && Number.isFinite(reward);
const distinct = (rows, key) => new Set(pluck(rows, key).filter((value) => value !== null));
const meanOf = (values) => (values.length > 0 ? values.reduce((sum, value) => sum + value, 0) / values.length : null);
const close = (value) => (value === null ? null : expect.closeTo(value, Math.abs(value) > 100 ? 7 : 12));
const meanReward = (rows) => meanOf(pluck(rows.filter(isRewarded), "reward"));
const passRate = (rows) => meanOf(rows.filter(isRewarded).map(({ reward }) => Number(reward > 0.5)));
const by = (rows, key) => [
  ...groupBy(
    rows.filter((row) => row[key] !== null),
    (row) => row[key],
  ),
];
const bySteps = (rows) => by(rows, "step").sort(([a], [b]) => a - b);

/** Works out in plain JavaScript what the reports do in SQL. */
async function expectPlainFigures(run, where = "", isKept = (_row) => true) {
  const indexed = await rowsOf(run);
  const experiences = await run.load(indexed);
  const all = indexed.map((row, nth) => ({ ...row, ...experiences[nth].attributes }));
  const [rows, selection] = [all.filter(isKept), await select(run, { where })];
  const { summary, steps, curves, metrics, histogram, length_advantage } = await reportOverview(
    selection,
    [],
    {},
    false,
  );
  expect(summary, where).toMatchObject({
    ...{ experiences: rows.length, steps: distinct(rows, "step").size, groups: distinct(rows, "group").size },
    ...{ problems: distinct(rows, "problem").size, reward: { mean: close(meanReward(rows)) } },
  });
  const series = [
    curves.reward,
    curves.pass_rate,
    curves.length_failing,
    metrics.find(({ field }) => field === "metrics.score")?.means,
  ];
  expect(
    steps.map((step, nth) => [step, ...series.map((values) => values?.[nth] ?? null)]),
    where,
  ).toEqual(
    bySteps(rows).map(([step, ofStep]) => {
      const lengths = pluck(
        ofStep.filter((row) => isRewarded(row) && row.reward <= 0.5),
        "response_length",
      );
      const scores = ofStep.map((row) => row.counts && row.metrics?.score).filter(Number.isFinite);
      return [step, ...[meanReward(ofStep), passRate(ofStep), meanOf(lengths), meanOf(scores)].map(close)];
    }),
  );
  const rewards = pluck(rows.filter(isRewarded), "reward");
  for (const { from, to, count } of histogram)
    expect(rewards.filter((reward) => reward === from || (reward > from && reward < to))).toHaveLength(count);
  expect(histogram.reduce((sum, { count }) => sum + count, 0)).toBe(rewards.length);
  expect(length_advantage.total).toBe(rows.filter(({ advantage }) => advantage !== null).length);
  expect((await tallyFindings(selection)).rules.find(({ rule }) => rule === "zero-variance").count).toBe(
    distinct(
      rows.filter(({ found }) => found & ruleBits([zeroVariance])),
      "group",
    ).size,
  );

  const { problems } = await tracesOf(selection);
  expect(
    problems.flatMap(({ id, trace }) => trace().map((point) => [id, ...point])),
    where,
  ).toEqual(
    by(all, "problem")
      .sort(([a], [b]) => byCodePoint(a, b))
      .flatMap(([problem, ofProblem]) =>
        bySteps(ofProblem)
          .filter(([, visit]) => visit.some(isKept) && visit.some(isRewarded))
          .map(([step, visit]) => [problem, step, close(meanReward(visit)), close(passRate(visit))]),
      ),
  );

  const groups = by(all, "group").filter(([, members]) => members.some(isKept));
  const best = groups
    .map(([id, members]) => ({ id, mean: meanReward(members) }))
    .sort((a, b) => (b.mean ?? -9) - (a.mean ?? -9));
  for (const page of [1, 3]) {
    const { total, size, items } = await reportGroups(selection, { page, sort: "-mean" });
    expect([total, pluck(items, "id")], where).toEqual([
      best.length,
      pluck(best.slice((page - 1) * size, page * size), "id"),
    ]);
  }
}

test("a run's figures are those of plain arithmetic, under any filter", async () => {
  const run = await runInSegments(variedRecords(1500));
  for (const [where, isKept] of [
    ["", () => true],
    ["reward < 0.5", ({ reward }) => reward !== null && reward < 0.5],
    ["reward = 1 or reward = 0", ({ reward }) => reward === 1 || reward === 0],
    ["middle = 1", ({ middle }) => middle === 1],
    ["step = 4", ({ step }) => step === 4],
    ["step < 0", () => false],
  ])
    await expectPlainFigures(run, where, isKept);
});

test("they are the same from stored sums, though groups and visits reach across blocks", async () => {
  const run = await runInSegments(variedRecords(1500));
  run.parts.sums = new StoredSums(200);
  await expectPlainFigures(run);
  expect(readdirSync(join(run.parts.indexFolder, "sums", "groups"))).toHaveLength(8);
  await expectPlainFigures(run, "middle = 1", ({ middle }) => middle === 1);
});

test.for([
  ["read whole", undefined],
  ["from stored sums", new StoredSums(18)],
])(
  "figures %s follow rows that are rewritten, leave their group for another segment's, or are dropped",
  async ([, sums]) => {
    const groups = (from, count) =>
      Array.from({ length: count }, (_, nth) =>
        groupOf([0, 1, nth % 2, 0.25], { task: from + nth, ...posing(nth % 3) }),
      ).flat();
    const file = writeBuffer(scratch("run.db"), groups(0, 20));
    const run = await openRun(file);
    run.parts.sums = sums;
    writeBuffer(file, groups(20, 2));
    await expect.poll(() => run.status.indexed).toBe(88);
    for (const change of [
      "UPDATE $ SET reward = 0.75 WHERE id = 5",
      "UPDATE $ SET task_id = '21', run_id = 9 WHERE id = 1",
      "DELETE FROM $ WHERE id > 82",
    ]) {
      await expectPlainFigures(run);
      const { revision } = run.status;
      execute(file, change.replace("$", "experience_buffer"));
      await expect.poll(() => run.status.revision > revision && run.status.checked).toBe(true);
    }
    await expectPlainFigures(run);
  },
);

test("an attribute that has no column can still be filtered, sorted and broken down by", async () => {
  const wide = Object.fromEntries(Array.from({ length: 128 }, (_, nth) => [`k${nth}`, nth]));
  const records = [wide, { last: 1 }, { last: "a" }, { last: 1 }].map((attributes) => ({
    rollscope: 1,
    response: "",
    attributes,
  }));
  const selection = await select(await openRun(writeLines("run.jsonl", records)), {
    where: "last is not null",
    sort: "-last",
    by: "last",
  });
  expect(selection.index.manifest.catalog.at(-1)).toEqual({ path: ["last"], kinds: 3 });
  expect([pluck(await selection.slice(0, 5), "position"), await selection.placeOf({ position: 4 })]).toEqual([
    [3, 2, 4],
    3,
  ]);
  expect((await reportOverview(selection, [], {}, false)).summary.by).toMatchObject([
    { value: 1, experiences: 2 },
    { value: "a", experiences: 1 },
  ]);
});
