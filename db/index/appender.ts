import pLimit from "p-limit";
import { GroupNamer } from "@/lib/analysis/group-namer";
import { type Batch, type BatchOptions, readBatches } from "./batches";
import type { WholeRow } from "./columns";
import { type Draft, withDraft } from "./draft";
import { giveFreeIds } from "./free-ids";
import { Groups } from "./groups";
import { linkTurnsToOthers } from "./link-turns";
import type { Provenance } from "./manifest";
import { regroupByOrder, regroupByPlace } from "./regrouper";
import type { RunReader } from "./run-reader";
import type { SegmentFolder } from "./segment-folder";
import { markStale } from "./stale-rows";
import { joinTrees } from "./trees";

/** Commits come quickly at first, for the pages, and then further apart, as each has its cost. */
export const [SHORTEST_WAIT_MS, LONGEST_WAIT_MS] = [300, 3000];
/** Of the time so far, which the next commit waits. All rows until then are held in memory. */
const SHARE_WAITED = 0.3;

/** A draft holds tens of megabytes, so the runs of one thread take turns. */
const inTurn = pLimit(2);

/** Adds a source's new records to its index. */
export class Appender {
  /** As the last commit left it, which saves reading every row's group again. */
  private named?: { namer: GroupNamer; history: string };

  constructor(
    private readonly reader: RunReader,
    private readonly store: SegmentFolder,
  ) {}

  /** `version` is the source's. */
  appendAll(version: string, options: BatchOptions & { onCommit(): Promise<void> }): Promise<void> {
    return this.append(readBatches(this.reader, this.store.manifest.provenance, options), version, options.onCommit);
  }

  /** Without `onCommit` nobody is waiting for the rows, so they are committed only when they fill a segment. */
  async append(
    batches: AsyncGenerator<Batch, undefined>,
    version?: string,
    onCommit?: () => Promise<void>,
  ): Promise<void> {
    const started = performance.now();
    let rowsFetched = 0;

    const fill = async (draft: Draft): Promise<boolean> => {
      const now = performance.now();
      const usual = Math.min(Math.max((now - started) * SHARE_WAITED, SHORTEST_WAIT_MS), LONGEST_WAIT_MS);
      const wait = draft.kept === 0 ? 0 : usual;
      // A huge group is read again for each commit, so commits grow with it, or the time would grow with its square.
      const isAwaited = () => onCommit !== undefined && performance.now() - now >= wait;
      const isDue = () => draft.added.length >= rowsFetched && (draft.fullness >= 1 || isAwaited());
      const rows: WholeRow[][] = [];
      const provenance: Provenance = { lastReadVersion: version, isPartial: true };
      do {
        const { value: batch } = await batches.next();
        if (batch) rows.push(await take(draft, batch));
        Object.assign(provenance, batch?.reach ?? { isPartial: false });
      } while (provenance.isPartial && !isDue());
      if (rows.length === 0) return false;
      // A namer is of use only while the index has every row that it has seen.
      const history = `${draft.index.manifest.generation} ${draft.index.manifest.provenance.cuts}`;
      const namer = this.named?.history === history ? this.named.namer : new GroupNamer();
      this.named = undefined;
      await this.relate(draft, rows, namer);
      await draft.commit(provenance);
      this.named = { namer, history };
      rowsFetched = draft.fetchedCount;
      await onCommit?.();
      return Boolean(provenance.isPartial);
    };

    try {
      while (await inTurn(() => withDraft(this.store, fill)));
    } finally {
      await batches.return(undefined);
    }
  }

  /** Works out all that a row alone cannot tell, for the new rows and for the old ones that they bear on. */
  private async relate(draft: Draft, batches: WholeRow[][], namer: GroupNamer): Promise<void> {
    const { format, settings } = this.reader.summariser;
    if (format.reusesGroupNames) await regroupByOrder(namer, draft.index, batches);
    const groups = await Groups.around(draft, draft.added, { withAttempts: !format.reusesGroupNames });
    const nameByPlace = regroupByPlace(groups);
    const hasEpisodes = draft.index.features.includes("episodes") || draft.added.some(({ turn }) => turn);
    for (const rows of batches) {
      if (!format.reusesGroupNames) rows.forEach(nameByPlace);
      if (hasEpisodes) await linkTurnsToOthers(rows, groups, this.reader);
      groups.add(rows);
    }
    groups.settle(settings.thresholds);
    await giveFreeIds(draft);
    await markStale(draft, draft.added, settings.thresholds);
    await joinTrees(draft, draft.added);
  }
}

async function take(draft: Draft, { rows, texts, attributes }: Batch): Promise<WholeRow[]> {
  for (const row of rows) draft.add(row);
  draft.noteAttributes(attributes);
  if (texts) await draft.texts.add(rows, texts);
  return rows;
}
