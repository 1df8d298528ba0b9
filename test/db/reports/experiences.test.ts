import { expect, onTestFinished, test, vi } from "vitest";
import { planRuns } from "@/cli/open-runs";
import { DuckDb } from "@/db/index/engine";
import { SegmentStore } from "@/db/index/segment-store";
import { Reports } from "@/db/reports/reports";
import { writeBuffer } from "@/test/support/buffers";
import { openEngine } from "@/test/support/instance";
import { writeLines } from "@/test/support/json-runs";
import { openReports, SITE } from "@/test/support/reports";
import { execute, manyRows } from "@/test/support/rows";
import { startRun } from "@/test/support/runs";
import { scratch } from "@/test/support/scratch";

const LARGE_SOURCES = {
  "a log with a group on each line": [
    () => {
      const group = (nth) => ({ prompt: `Task ${nth}`, completions: ["Yes", "No", "Perhaps"], rewards: [1, 0, 0] });
      return writeLines(
        "log.jsonl",
        Array.from({ length: 21_000 }, (_, nth) => group(nth)),
      );
    },
    ["1.0", "1.1", "1.2", "2.0", "2.1"],
  ],
  "a buffer": [
    () => {
      const file = writeBuffer(scratch("run.db"), manyRows(6));
      // A table's size is judged by its keys.
      execute(file, "UPDATE experience_buffer SET id = 30000 WHERE id = 6");
      return file;
    },
    manyRows(5).map((_, task) => expect.stringMatching(`^1/${task}/`)),
  ],
};

test.for(Object.keys(LARGE_SOURCES))("a large run's first page needs no DuckDB: %s", async (name) => {
  const [write, ids] = LARGE_SOURCES[name];
  const held = new Promise((_, reject) => onTestFinished(() => reject(new Error("The test has ended."))));
  held.catch(() => {});
  vi.spyOn(DuckDb.prototype, "run").mockReturnValue(held);
  const run = await startRun((await planRuns([write()], {})).specs[0]);
  const { value } = await new Reports([run], SITE).cards({ run: null, where: "", sort: "", page: 1, size: 5 });
  expect([value.complete, run.status.indexed]).toEqual([false, 0]);
  expect(run.status.expected).toBeGreaterThan(20_000);
  expect(value.items.map((card) => JSON.parse(card).head.id)).toEqual(ids);
});

test("a list is not complete between the commits of a large append", async () => {
  const { runs, request } = await openReports(manyRows(3));
  const [{ key, parts }] = runs;
  await expect.poll(async () => (await request("list")).value.complete).toBe(true);
  await parts.owner.stopIndexing(key);
  const store = new SegmentStore(parts.indexFolder, openEngine());
  await store.refresh();
  await store.commit({ provenance: { ...store.manifest.provenance, isPartial: true } });
  expect((await request("list")).value).toMatchObject({ total: 3, complete: false });
});
