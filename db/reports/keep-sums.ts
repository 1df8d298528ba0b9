import { TRUE } from "@/db/index/sql";
import { type Query, withQuery } from "@/db/query/query";
import { Selection } from "@/db/query/selection";
import { nextStatus, type Run } from "@/db/runs/run";
import { rewardHistogram } from "./overview";
import { sumOfGroups, sumOfRows } from "./parts/tallies";
import { sumOfProblems, sumOfVisits } from "./parts/visits";

/** Some runs have all their rows read each time, as for their pass rule. This keeps that to a twentieth of the time. */
const REST_PER_STORING = 19;

/** How a run stood when its sums were last stored. */
type Stored = Pick<Run, "status" | "generation"> & { restsUntil: number };

/** Stores a large run's sums as it is indexed, so that no page has to wait for more than its last block. */
export async function keepSums(runs: Run[], signal?: AbortSignal): Promise<void> {
  const lastStored = new WeakMap<Run, Stored>();
  for (; !signal?.aborted; await nextStatus(runs, 1000)) {
    for (const run of runs) {
      const [{ status, generation }, last, started] = [run, lastStored.get(run), performance.now()];
      if (!isDue(run, last?.generation === generation ? last : undefined)) continue;
      // A page that meets the same failure explains it.
      await withQuery(run, storeSums, { decodes: false }).catch(() => {});
      lastStored.set(run, {
        status,
        generation,
        restsUntil: started + (performance.now() - started) * (1 + REST_PER_STORING),
      });
    }
  }
}

/** With each new block, and when indexing ends. What a trainer then adds to the last block is left until a page asks. */
function isDue({ status, parts: { sums } }: Run, last: Stored | undefined): boolean {
  if (!sums || status.indexed <= sums.blockRows) return false;
  if (!last) return true;
  if (status.ready && !last.status.ready) return status.indexed !== last.status.indexed;
  const [now, then] = [status, last.status].map(({ indexed }) => Math.ceil(indexed / sums.blockRows));
  return now !== then && performance.now() >= last.restsUntil;
}

async function storeSums(query: Query): Promise<void> {
  const selection = new Selection(query, {});
  const sums = [sumOfRows(selection), sumOfGroups(selection), sumOfVisits(selection), sumOfProblems(TRUE)];
  for (const sum of await Promise.all(sums)) await query.store(sum);
  await rewardHistogram(selection);
}
