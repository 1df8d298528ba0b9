import { appendFileSync, rmSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { Superseded } from "@/db/index/segment-store";
import { instanceOn } from "@/test/support/instance";
import { jsonLines, pluck, writeLines } from "@/test/support/json-runs";
import { scratch } from "@/test/support/scratch";

const records = (rewards, attributes = {}) =>
  rewards.map((reward) => ({ rollscope: 1, response: `Worth ${reward}`, reward, attributes }));
const write = (rewards) => writeLines("run.jsonl", records(rewards));

/** Has something happen between the instance's next look at the index and its commit. */
function beforeCommit({ store }, event, spy = "mockImplementationOnce") {
  const commit = store.commit.bind(store);
  return vi.spyOn(store, "commit")[spy](async (change) => {
    await event();
    return commit(change);
  });
}

test("an instance that was slow to start does not wipe what another has indexed meanwhile", async () => {
  const file = write([1, 2]);
  const [quick, slow] = [await instanceOn(file), await instanceOn(file)];
  beforeCommit(slow, quick.rows);
  expect(pluck(await slow.rows(), "reward")).toEqual([1, 2]);
  expect(slow.store.manifest).toEqual(quick.store.manifest);
});

test("an instance that opens the index just as another replaces its segments does not take it for damaged", async () => {
  const file = write([1, 2]);
  const [busy, late] = [await instanceOn(file), await instanceOn(file)];
  await busy.rows();
  const load = late.store.load.bind(late.store);
  vi.spyOn(late.store, "load").mockImplementationOnce(async () => {
    await load();
    appendFileSync(file, jsonLines(records([3, 4])));
    await busy.rows();
  });
  expect(pluck(await late.rows(), "reward")).toEqual([1, 2, 3, 4]);
  expect(late.store.manifest).toEqual(busy.store.manifest);
});

test("what was read from a replaced source is not written into its successor's index", async () => {
  const file = write([1]);
  const [stale, other] = [await instanceOn(file), await instanceOn(file)];
  await stale.rows();
  appendFileSync(file, jsonLines(records([2])));
  beforeCommit(stale, () => write([7, 8, 9]) && other.rows());
  expect(pluck(await stale.rows(), "reward")).toEqual([7, 8, 9]);
  expect(stale.store.manifest.generation).toBe(other.store.manifest.generation);
});

test("instances that take turns keep each attribute under its own name", async () => {
  const file = writeLines("run.jsonl", records([0]));
  const [first, second] = [await instanceOn(file), await instanceOn(file)];
  await second.rows();
  appendFileSync(file, jsonLines(records([1], { accuracy: 0.5 })));
  beforeCommit(second, async () => {
    await first.rows();
    appendFileSync(file, jsonLines(records([2], { length: 7 })));
  });
  expect((await second.content()).attributes).toEqual({ accuracy: [null, 0.5, null], length: [null, null, 7] });
});

test("contention is tried again, but not for ever, and other failures are not", async () => {
  const file = write([1]);
  const [loser, rival] = [await instanceOn(file), await instanceOn(file)];
  let rebuilds = 0;
  const rebuild = async () => {
    await rival.store.refresh();
    await rival.store.commit({ generation: `${++rebuilds}` });
  };
  const commits = beforeCommit(loser, rebuild, "mockImplementation");
  await expect(loser.rows()).rejects.toThrow(Superseded);
  expect(rebuilds).toBe(12);

  commits.mockClear().mockRejectedValue(new Error("full"));
  await expect(loser.rows()).rejects.toThrow("full");
  expect(commits).toHaveBeenCalledOnce();
});

test("an index that is deleted in the middle of a change is built again", async () => {
  const file = write([1]);
  const instance = await instanceOn(file);
  await instance.rows();
  appendFileSync(file, jsonLines(records([2])));
  beforeCommit(instance, () => rmSync(scratch("run.index"), { recursive: true }));
  expect(pluck((await instance.content()).rows, "response")).toEqual(["Worth 1", "Worth 2"]);
});
