import { afterResting } from "@/db/index/after-resting";
import { TRUE } from "@/db/index/sql";
import { type Query, withQuery } from "@/db/query/query";
import { Selection } from "@/db/query/selection";
import { nextStatus, type Run } from "@/db/runs/run";
import { rewardHistogram } from "./overview";
import { sumOfGroups, sumOfRows } from "./parts/tallies";
import { sumOfProblems, sumOfVisits } from "./parts/visits";

/** Some runs have all their rows read each time, as for their pass rule. This keeps that to a twentieth of the time. */
const REST_PER_STORING = 19;

/** How a run stood when its sums were last stored, or else when it was opened. */
type Mark = Pick<Run, "status" | "generation"> & { restsUntil: number };

/** Stores a large run's sums as it is indexed, so that no page has to wait for more than its last block. */
export async function keepSums(runs: Run[], signal?: AbortSignal): Promise<void> {
  const marks = new WeakMap<Run, Mark>();
  for (; !signal?.aborted; await nextStatus(runs, 1000)) {
    for (const run of runs) {
      const [{ status, generation }, last, started] = [run, marks.get(run), performance.now()];
      if (last && !isDue(run, last)) continue;
      // A page that meets the same failure explains it.
      if (last) await withQuery(run, storeSums, { decodes: false }).catch(() => {});
      marks.set(run, { status, generation, restsUntil: afterResting(started, REST_PER_STORING) });
    }
  }
}

/** With each new block, and when indexing ends. What a trainer then adds to the last block is left until a page asks. */
function isDue({ status, generation, parts: { sums } }: Run, last: Mark): boolean {
  if (!sums || status.indexed <= sums.blockRows) return false;
  if (generation !== last.generation) return true;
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
