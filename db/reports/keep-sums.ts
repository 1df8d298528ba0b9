import { TRUE } from "@/db/index/sql";
import { type Query, withQuery } from "@/db/query/query";
import { Selection } from "@/db/query/selection";
import { nextStatus, type Run } from "@/db/runs/run";
import { rewardHistogram } from "./overview";
import { sumOfGroups, sumOfRows } from "./parts/tallies";
import { sumOfProblems, sumOfVisits } from "./parts/visits";

/** Stores a large run's sums as it is indexed, so that no page has to wait for more than its last block. */
export async function keepSums(runs: Run[], signal?: AbortSignal): Promise<void> {
  const reached = new WeakMap<Run, string>();
  for (; !signal?.aborted; await nextStatus(runs, 1000)) {
    for (const run of runs) {
      const { indexed, checked } = run.status;
      const blocks = Math.floor((indexed - 1) / (run.parts.sums?.blockRows ?? Number.POSITIVE_INFINITY));
      const state = `${run.generation} ${blocks} ${checked}`;
      if (blocks <= 0 || reached.get(run) === state) continue;
      reached.set(run, state);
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
