import { expect, onTestFinished, test } from "vitest";
import { planRuns } from "@/cli/open-runs";
import { IndexWriter } from "@/db/index/index-writer";
import { Indexer } from "@/db/index/indexer";
import { createIndex } from "@/db/index/open-index";
import { RunChecks } from "@/db/index/run-checks";
import { Summariser } from "@/db/index/summariser";
import { DEFAULT_THRESHOLDS as thresholds } from "@/lib/checks/thresholds";
import { openSource } from "@/lib/sources/open-source";
import { writeLines } from "@/test/support/json-runs";
import { cacheFolder, scratch } from "@/test/support/scratch";

const write = (rewards: number[]) =>
  writeLines(
    "run.jsonl",
    rewards.map((reward) => ({ rollscope: 1, response: "a", reward })),
  );

test("a file that is replaced between two batches is never ready with rows of both", async () => {
  const [spec] = (await planRuns([write([1, 2])], {})).specs;
  const source = openSource(spec, { scratchFolder: cacheFolder(), onLocked: () => {} });
  const index = new IndexWriter(createIndex(scratch("run.index")), thresholds);
  onTestFinished(() => void index.database.$client.close());
  const summariser = await Summariser.following({ format: spec.format, kind: spec.kind, thresholds, tokenizer: null });

  let isReplaced = false;
  const whenReady = [];
  await new Indexer(source, index, new RunChecks(summariser, async () => null), undefined, ({ indexed, ready }) => {
    if (ready) whenReady.push(index.slice(0, 9).map(({ reward }) => reward));
    if (indexed === 2 && !isReplaced) isReplaced = Boolean(write([5, 6, 7]));
  }).catchUp();
  expect(whenReady).toEqual([[5, 6, 7]]);
});
