import { setImmediate as letRequestsIn } from "node:timers/promises";
import { inPieces } from "@/lib/model/lists";
import { naturalKey } from "@/lib/model/natural-order";
import { rememberLast } from "@/lib/model/remember-last";
import { FEATURES, type Feature } from "@/lib/model/status";
import { withAttributeColumns } from "./attributes";
import { IS_REWARDED, NAMES, ROW_FIELDS, SEGMENT_COLUMNS, type WholeRow } from "./columns";
import type { AttributeEntry, Segment } from "./manifest";
import { tallyOf } from "./run-findings";
import { countToMerge, type SegmentFolder } from "./segment-folder";
import { identifier, type Sql, sql } from "./sql";
import { pack, Stage, type StagedColumn } from "./staging";

const FULL_ROWS = 65_536;
const FULL_ATTRIBUTE_BYTES = 32 << 20;
/** A page's few rows cost the unpacking of a whole group. Older engines cannot read the floats of Parquet's second version. */
const LAYOUT = sql`COMPRESSION_LEVEL 2, ROW_GROUP_SIZE 16384`;
const ROWS_PACKED_AT_ONCE = 8192;
const COLUMNS = Object.keys(SEGMENT_COLUMNS).map(identifier);

/** What shows that a run has a feature. */
const SIGNS: Record<Feature, Sql> = {
  tokens: sql`has_tokens`,
  groups: sql`"group" IS NOT NULL`,
  problems: sql`problem IS NOT NULL AND reward IS NOT NULL`,
  speculation: sql`draft_steps IS NOT NULL OR draft_tokens IS NOT NULL`,
  episodes: sql`episode IS NOT NULL AND turn <> 0`,
  tools: sql`tool_calls <> 0`,
  trees: sql`tree IS NOT NULL OR parent IS NOT NULL`,
  pairs: sql`is_preference OR ("group" IS NOT NULL AND (reward IS NOT NULL OR NOT isnan(stored_advantage)))
    OR (reward IS NOT NULL AND parent IS NOT NULL AND coalesce(tree_is_derived, FALSE))`,
};

export interface RowChanges {
  /** How many of the index's rows stay. Rows are dropped or added, but not both. */
  kept: number;
  changed: WholeRow[];
  added: WholeRow[];
  catalog: AttributeEntry[];
}

export function fullnessOf({ attributes }: WholeRow): number {
  return Math.max(1 / FULL_ROWS, attributes.length / FULL_ATTRIBUTE_BYTES);
}

/** Writes anew the segments that a change touches, and gives all of the index's segments of rows. */
export async function writeRows(
  store: SegmentFolder,
  { kept, changed, added, catalog }: RowChanges,
): Promise<Segment[]> {
  const segments = store.manifest.rows.filter(({ first }) => first <= kept);
  const fullness = added.reduce((sum, row) => sum + fullnessOf(row), 0);
  const isCut = kept < (store.manifest.rows.at(-1)?.last ?? 0);
  const tail = segments.splice(segments.length - (added.length > 0 ? countToMerge(segments, fullness) : Number(isCut)));
  const positions = changed.map(({ position }) => position);

  const columns = stagedColumns();
  const [ofChanged, ofAdded] = [await staged(store, changed, columns), await staged(store, added, columns)];

  /** The rows of old segments from one position to another, with their changes, as a file. */
  const patch = (old: Segment[], from: number, to: number) => {
    const replacements = sql`(SELECT ${COLUMNS} FROM ${ofChanged.select(columns)})`;
    const others = sql`SELECT ${COLUMNS} FROM ${store.table(old)} WHERE position NOT IN (SELECT position FROM ${replacements})`;
    const all = sql`FROM (${others} UNION ALL FROM ${replacements})`;
    return store.write(sql`${all} WHERE position BETWEEN ${from} AND ${to} ORDER BY position`, LAYOUT);
  };
  const write = async (old: Segment[], stage: Stage, first: number, last: number, more = 0): Promise<Segment> => {
    const lastOld = Math.min(last, kept);
    // Sorting holds all its rows in memory, and those before the first change and the added ones are in order already.
    const firstChanged = positions.reduce((least, at) => (at >= first ? Math.min(least, at) : least), lastOld + 1);
    const patches = firstChanged <= lastOld ? [await patch(old, firstChanged, lastOld)] : [];
    const rows = sql`SELECT ${COLUMNS} FROM ${stage.select(columns, [...old, ...patches])}
      WHERE source >= ${old.length} OR position < ${firstChanged}`;
    const total = old.reduce((sum, each) => sum + each.fullness, more);
    return writeSegment(store, rows, catalog, { first, last, fullness: total });
  };
  for (const [nth, segment] of segments.entries()) {
    const { first, last } = segment;
    if (positions.some((position) => first <= position && position <= last))
      segments[nth] = await write([segment], new Stage(store), first, last);
  }
  if (tail.length + added.length > 0)
    segments.push(await write(tail, ofAdded, tail[0]?.first ?? kept + 1, kept + added.length, fullness));
  for (const stage of [ofChanged, ofAdded]) stage.remove();
  return segments;
}

async function staged(store: SegmentFolder, rows: WholeRow[], columns: StagedColumn<WholeRow>[]): Promise<Stage> {
  const stage = new Stage(store);
  for (const some of inPieces(rows, ROWS_PACKED_AT_ONCE)) {
    stage.add(pack(some, columns));
    await letRequestsIn();
  }
  return stage;
}

/** `rows` selects the `SEGMENT_COLUMNS`, in order. */
export async function writeSegment(
  store: SegmentFolder,
  rows: Sql,
  catalog: AttributeEntry[],
  extent: Pick<Segment, "first" | "last" | "fullness">,
): Promise<Segment> {
  const written = await store.write(withAttributeColumns(rows, catalog), LAYOUT);
  return { ...written, ...extent, ...(await contentsOf(store, { ...written, ...extent })) };
}

async function contentsOf(store: SegmentFolder, segment: Pick<Segment, "file" | "first">) {
  const [found] = await store.engine.run<
    Record<Feature | "misplaced", boolean | null> & {
      unreadable: number;
      largest: number;
      groupsFrom: number;
      counts: number[];
      tally: string;
    }
  >(
    sql`SELECT count_if(unreadable) AS unreadable, [${ROW_FIELDS.map(({ name }) => sql`count(${identifier(name)})`)}] AS counts,
      ${tallyOf(store.table([segment]))} AS tally, coalesce(max(abs(reward)) FILTER (WHERE ${IS_REWARDED}), 0) AS largest,
      bool_or(position <> ${segment.first} + file_row_number) AS misplaced, least(min(group_start), ${segment.first}) AS "groupsFrom",
      ${FEATURES.map((name) => sql`bool_or(${SIGNS[name]}) AS ${identifier(name)}`)}
      FROM ${store.table([segment])}`,
  );
  // Exports and `rollscope sql` go by a row's place in its file.
  if (found?.misplaced) throw new Error("DuckDB wrote a segment's rows out of order");
  return {
    features: FEATURES.filter((feature) => found?.[feature]),
    fields: Object.fromEntries(
      ROW_FIELDS.flatMap(({ name }, nth) => (found?.counts[nth] ? [[name, found.counts[nth]]] : [])),
    ),
    unreadable: found?.unreadable,
    largestReward: found?.largest,
    groupsFrom: found?.groupsFrom,
    tally: found && JSON.parse(found.tally),
  };
}

function stagedColumns(): StagedColumn<WholeRow>[] {
  return Object.entries(SEGMENT_COLUMNS).map(([column, type]) => {
    const name = NAMES.find((each) => column === `${each}_order`);
    if (!name) return { name: column, type, of: (row) => row[column as keyof WholeRow] };
    const keyOf = rememberLast(naturalKey);
    return { name: column, type, of: ({ [name]: text }) => (text === null ? null : keyOf(text)) };
  });
}
