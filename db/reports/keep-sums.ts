import { TRUE } from "@/db/index/sql";
import { type Query, withQuery } from "@/db/query/query";
import { Selection } from "@/db/query/selection";
import { nextStatus, type Run } from "@/db/runs/run";
import { rewardHistogram } from "./overview";
import { sumOfGroups, sumOfRows } from "./parts/tallies";
import { sumOfProblems, sumOfVisits } from "./parts/visits";

/** Stores a large run's sums as it is indexed, so that no page has to wait for more than its last block. */
export async function keepSums(runs: Run[], signal?: AbortSignal): Promise<void> {
  const lastSeen = new WeakMap<Run, { blocks: string; indexed: number; ready: boolean }>();
  for (; !signal?.aborted; await nextStatus(runs, 1000)) {
    for (const run of runs) {
      const [{ indexed, ready }, last] = [run.status, lastSeen.get(run)];
      const { blockRows = Number.POSITIVE_INFINITY } = run.parts.sums ?? {};
      const blocks = `${run.generation} ${Math.ceil(indexed / blockRows)}`;
      // Once a run is ready, rows that a trainer adds to its last block are left until a page asks.
      const isDue = blocks !== last?.blocks || (ready && !last.ready && indexed !== last.indexed);
      lastSeen.set(run, { blocks, ready, indexed: isDue ? indexed : (last?.indexed ?? 0) });
      if (!isDue || indexed <= blockRows) continue;
      // A page that meets the same failure explains it.
      await withQuery(run, storeSums, { decodes: false }).catch(() => {});
    }
  }
}

async function storeSums(query: Query): Promise<void> {
  const selection = new Selection(query, {});
  const sums = [sumOfRows(selection), sumOfGroups(selection), sumOfVisits(selection), sumOfProblems(TRUE)];
  for (const sum of await Promise.all(sums)) await query.run.parts.sums?.use(query.index, sum);
  await rewardHistogram(selection);
}
