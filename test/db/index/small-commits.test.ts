import { appendFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { sql } from "@/db/index/sql";
import { inPieces } from "@/lib/model/lists";
import { writeBuffer } from "@/test/support/buffers";
import { instanceOn } from "@/test/support/instance";
import { jsonLines, pluck, writeLines } from "@/test/support/json-runs";
import { execute, hello } from "@/test/support/rows";
import { scratch } from "@/test/support/scratch";

async function expectAsIfAtOnce(live, path: string) {
  const content = await live.content();
  expect(content).toEqual(await (await instanceOn(path, { folder: "fresh.index" })).content());
  return content;
}

async function grow([first, ...later]) {
  const file = writeLines("run.jsonl", first);
  const live = await instanceOn(file);
  for (const records of later) {
    await live.indexer.catchUp();
    appendFileSync(file, jsonLines(records));
  }
  return { ...(await expectAsIfAtOnce(live, file)), segments: live.store.manifest.rows.length };
}

test("groups, repeated ids, trees and attributes that come in many small commits end as if they had come at once", async () => {
  const records = Array.from({ length: 60 }, (_, nth) => ({
    ...{ rollscope: 1, id: nth % 9 === 4 ? "again" : `n${nth}`, step: nth >> 4, group: `g${nth >> 4}.${nth % 3}` },
    ...{ prompt: `Task ${nth % 3}`, response: `Answer ${nth % 7}`, reward: [0, 1, 1, "NaN", null][nth % 5] },
    ...(nth % 8 === 7 && { parent: `n${nth - 7 + 8 * (nth % 3)}` }),
    attributes: { [`late${nth >> 4}`]: nth, mixed: nth < 40 ? nth : "text" },
  }));
  expect((await grow([...inPieces(records, 10)])).rows).toHaveLength(60);
});

test.for([
  ["new rows", (nth) => `g${nth >> 2}`],
  ["new rows that join the last old group", (nth) => `g${(nth + 2) >> 2}`],
  ["new rows that join an early group", (nth) => `g${nth % 17_000}`],
])("rows stay in source order when %s fill more than a row group with the old ones", async ([, groupOf]) => {
  const records = Array.from({ length: 18_000 }, (_, nth) => ({
    ...{ rollscope: 1, id: `r${nth}`, group: groupOf(nth), reward: nth % 3 },
  }));
  // No commit falls due, so all the new rows come in one.
  vi.spyOn(performance, "now").mockReturnValue(0);
  const live = await instanceOn(writeLines("run.jsonl", records.slice(0, 4000)));
  expect(pluck(await live.rows(), "id")).toEqual(pluck(records.slice(0, 4000), "id"));
  appendFileSync(scratch("run.jsonl"), jsonLines(records.slice(4000)));
  expect(pluck(await live.rows(), "id")).toEqual(pluck(records, "id"));
  expect(live.store.manifest.rows).toHaveLength(1);
});

test("an attribute does not show the values of one that has outgrown its column", async () => {
  const having = (count, attributes) => Array(count).fill({ rollscope: 1, response: "So.", attributes });
  const parts = [having(20, { note: "short" }), having(1, { note: "long ".repeat(200) }), having(1, { late: "new" })];
  const { attributes, segments } = await grow(parts);
  expect([segments, attributes.late]).toEqual([2, [...Array(21).fill(null), "new"]]);
});

test("a buffer whose rewards are filled in as it grows ends as if it had come at once", async () => {
  const file = scratch("run.db");
  const rows = Array.from({ length: 28 }, (_, nth) =>
    hello({
      batch: nth >> 4,
      task: nth >> 3,
      run: (nth >> 1) % 4,
      step: nth % 2,
      modelVersion: nth % 11,
      reward: null,
    }),
  );
  for (const [nth, some] of [...inPieces(rows, 7)].entries()) {
    writeBuffer(file, some);
    execute(file, `UPDATE experience_buffer SET reward = id % 3 WHERE id % 4 <= ${nth}`);
    // A new instance never puts off its look for rewritten rows.
    await (await instanceOn(file)).indexer.catchUp();
  }
  expect(pluck((await expectAsIfAtOnce(await instanceOn(file), file)).rows, "reward")).toEqual(
    rows.map((_, nth) => (nth + 1) % 3),
  );
});

test("a row that comes late to a table does not make the groups after it look like a restart", async () => {
  const file = scratch("log.db");
  const insert = (id) =>
    `INSERT INTO log VALUES (${id}, ${id >> 2}, 'g${id >> 1}', 'Task ${id >> 1}', 'So ${id}.', ${id % 2});`;
  const columns = "id INTEGER PRIMARY KEY, step INTEGER, group_id TEXT, prompt TEXT, response TEXT, reward REAL";
  execute(file, `CREATE TABLE log (${columns}); ${[2, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13].map(insert).join("")}`);
  const live = await instanceOn(file);
  await live.indexer.catchUp();
  execute(file, insert(5));
  const { rows } = await expectAsIfAtOnce(live, file);
  expect(pluck(rows, "group").join(" ")).toBe("0/g1 0/g1 1/g2 1/g2 1/g3 1/g3 2/g4 2/g4 2/g5 2/g5 3/g6 3/g6");
});

test("a group of 50,000 rows is right, and is not read again for each batch", async () => {
  const SIZE = 50_000;
  const records = Array.from({ length: SIZE }, (_, nth) => ({
    rollscope: 1,
    group: "g",
    response: `${nth}`,
    reward: nth % 2,
  }));
  const { indexer, index, store } = await instanceOn(writeLines("run.jsonl", records));
  const statements = vi.spyOn(store.engine, "run");
  await indexer.catchUp();
  const rowsRead = statements.mock.settledResults.reduce((sum, { value }) => sum + value.length, 0);
  expect(rowsRead).toBeLessThan(6 * SIZE);
  const standings = await index().query(
    sql`SELECT reward, advantage, zero_variance, group_start, count(*) AS rows FROM ${index().rows} GROUP BY ALL ORDER BY 1`,
  );
  const advantage = 0.5 / (Math.sqrt((0.25 * SIZE) / (SIZE - 1)) + 1e-6);
  expect(standings).toEqual(
    [-advantage, advantage].map((expected, reward) => {
      return { reward, advantage: expect.closeTo(expected, 9), zero_variance: false, group_start: 1, rows: SIZE / 2 };
    }),
  );
});

test("the index gives back every digit and character that it was given", async () => {
  const doubles = fc.sample(fc.double({ noNaN: true, noDefaultInfinity: true }), {
    seed: 1,
    numRuns: 1000,
    unbiased: true,
  });
  const texts = fc.sample(fc.string({ unit: "binary", minLength: 1 }), { seed: 1, numRuns: doubles.length });
  const records = doubles.map((reward, nth) => ({ rollscope: 1, response: texts[nth], episode: texts[nth], reward }));
  const { rows } = await grow([records.slice(0, 500), records.slice(500)]);
  expect(pluck(rows, "reward").map(String)).toEqual(doubles.map(String));
  expect([pluck(rows, "episode"), pluck(rows, "response")]).toEqual([texts, texts]);
});
