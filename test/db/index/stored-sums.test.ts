import { appendFileSync, copyFileSync, readdirSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { StoredSums } from "@/db/index/stored-sums";
import { keepSums } from "@/db/reports/keep-sums";
import { jsonLines, writeLines } from "@/test/support/json-runs";
import { openReports } from "@/test/support/reports";

/** Rewards are whole or halves, so that no order of adding rounds them. */
function records(from: number, count: number, more = (_nth: number) => ({})) {
  return Array.from({ length: count }, (_, at) => from + at).map((nth) => ({
    ...{ rollscope: 1, id: `r${nth}`, step: Math.floor(nth / 24), group: `g${Math.floor(nth / 6)}` },
    ...{
      problem: `p${Math.floor(nth / 12) % 5}`,
      reward: (((nth * nth) % 7) % 3) / 2,
      response: "So.",
      response_length: 10 + nth,
    },
    ...more(nth),
  }));
}

async function open(first: object[]) {
  const opened = await openReports(writeLines("run.jsonl", first));
  const [run] = opened.runs;
  const sums = new StoredSums(50);
  const folder = join(run.parts.indexFolder, "sums");
  run.parts.sums = sums;
  const answers = async (where = "") => {
    const { curves_where: _, ...overview } = await opened.ask("overview", { where, k: 2 });
    return { overview, problems: await opened.ask("problems", { where }) };
  };
  return {
    ...opened,
    folder,
    files: (name = "") =>
      readdirSync(join(folder, name), { recursive: true }).filter((file) => file.endsWith(".parquet")),
    async append(more: object[]) {
      const indexed = run.status.indexed + more.length;
      appendFileSync(opened.files[0], jsonLines(more));
      await expect.poll(() => run.status).toMatchObject({ indexed, checked: true });
    },
    async expectAsFromRows() {
      const stored = await answers();
      // Under a filter nothing stored is used.
      expect(stored).toEqual(await answers("id is not null"));
      return stored;
    },
  };
}

test("new rows leave the sums of earlier segments as they are, and only the owner can read them", async () => {
  const { append, expectAsFromRows, files, folder } = await open(records(0, 300));
  await expectAsFromRows();
  const before = files("rows");
  await append(records(300, 12, () => ({ attributes: { unread: 1 } })));
  await expectAsFromRows();
  expect([before.length, files("rows").length]).toEqual([6, 7]);
  expect(files("rows")).toEqual(expect.arrayContaining(before));
  await append(records(312, 12));
  expect((await expectAsFromRows()).overview.summary.experiences).toBe(324);
  expect(files("rows")).toHaveLength(7);
  for (const file of files()) expect(statSync(join(folder, file)).mode & 0o077).toBe(0);
});

test("old blocks follow what new rows show of the whole run: a length cap, a metric, a scale of rewards", async () => {
  const capped = (nth) => nth % 200 === 0 && { response_length: 512 };
  const { append, expectAsFromRows, files } = await open(records(0, 300, capped));
  const cutOff = ({ overview }) => overview.attention.find(({ rule }) => rule === "length-cap")?.count;
  expect(cutOff(await expectAsFromRows())).toBeUndefined();
  await append(records(300, 12, () => ({ response_length: 512, attributes: { metrics: { late: 2 } } })));
  const grown = await expectAsFromRows();
  expect([cutOff(grown), grown.overview.metrics[0].field, files("rows").length]).toEqual([14, "metrics.late", 7]);
  await append(records(312, 60, (nth) => ({ reward: nth === 320 ? -1000 : nth % 40 })));
  const { overview, problems } = await expectAsFromRows();
  expect([overview.summary.pass_rule, problems.reward_range]).toEqual([null, [0, 39]]);
});

test("a damaged file of sums is made again", async () => {
  const { append, expectAsFromRows, files, folder } = await open(records(0, 300));
  await expectAsFromRows();
  const [cut, ...others] = files("groups").map((file) => join(folder, "groups", file));
  // These are still sound Parquet, so only their checksum tells.
  for (const path of others) copyFileSync(cut, path);
  truncateSync(cut, 20);
  await append(records(300, 6));
  await expectAsFromRows();
  expect(files("groups").map((file) => statSync(join(folder, "groups", file)).size > 20)).toEqual(Array(7).fill(true));
});

test("sums go once their run is too small to have any", async () => {
  const { expectAsFromRows, files, runs } = await open(records(0, 300));
  await expectAsFromRows();
  writeLines("run.jsonl", records(7, 30));
  await expect.poll(() => runs[0].status).toMatchObject({ indexed: 30, checked: true });
  await expectAsFromRows();
  expect(files()).toEqual([]);
});

test("sums that cannot be stored are worked out from the rows", async () => {
  const { expectAsFromRows, folder } = await open(records(0, 300));
  writeFileSync(folder, "");
  expect((await expectAsFromRows()).overview.summary.experiences).toBe(300);
});

test("sums that go by a label, which is no part of the index, are not stored", async () => {
  const { ask, reports, folder } = await open(records(0, 60, () => ({ reward: 7 })));
  const ids = records(0, 60).map(({ id }) => id);
  for (const [labelled, correct, rate] of [
    [ids, true, 1],
    [ids.slice(45), false, 0.75],
  ]) {
    for (const id of labelled) expect((await reports.annotate({ id, labels: { correct } })).failure).toBeUndefined();
    expect((await ask("overview")).summary).toMatchObject({ pass_rule: "label.correct = true", pass_rate: rate });
  }
  expect(readdirSync(folder).sort()).toEqual(["problems", "values"]);
});

test("a server stores the sums before any page asks for them", async () => {
  const { runs, append, expectAsFromRows, files } = await open(records(0, 30));
  const ended = new AbortController();
  onTestFinished(() => ended.abort());
  void keepSums(runs, ended.signal);
  await append(records(30, 270));
  await expect.poll(() => files("values")).toHaveLength(6);
  const stored = files();
  await expectAsFromRows();
  expect(files()).toEqual(stored);
});
