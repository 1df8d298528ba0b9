import { onTestFinished } from "vitest";
import { planRuns } from "@/cli/open-runs";
import { WHOLE_ROW } from "@/db/index/draft";
import { DuckDb } from "@/db/index/engine";
import { IndexReader } from "@/db/index/index-reader";
import { Indexer } from "@/db/index/indexer";
import { RunReader } from "@/db/index/run-reader";
import { SegmentStore } from "@/db/index/segment-store";
import { identifier, sql, trusted } from "@/db/index/sql";
import { Summariser } from "@/db/index/summariser";
import { readText } from "@/db/index/texts";
import { fieldSql, selectValue } from "@/db/query/field-sql";
import { DEFAULT_THRESHOLDS as thresholds } from "@/lib/checks/thresholds";
import { RECORD_FIELDS } from "@/lib/filter/fields";
import { formatOf } from "@/lib/formats/format-of";
import { openSource } from "@/lib/sources/open-source";
import { cacheFolder, scratch } from "./scratch";

const ENGINE = new DuckDb(() => scratch("spill"), "indexing");

export function openEngine(): DuckDb {
  const engine = new DuckDb(() => scratch("spill"), "indexing");
  onTestFinished(() => engine.close());
  return engine;
}

/** An instance of Rollscope without its threads, which indexes only when told to. By default, those of a test share one index. */
export async function instanceOn(path: string, { folder = "run.index", tokenizer = null, threads, onProgress } = {}) {
  const [spec] = (await planRuns([path], {})).specs;
  const { documents } = formatOf(spec);
  const source = openSource(spec, { scratchFolder: cacheFolder(), onLocked: () => {}, documents });
  onTestFinished(() => source.close?.());
  const summariser = new Summariser({
    ...spec,
    thresholds,
    isRewritable: source.versions !== undefined,
    tokenizer: null,
  });
  const store = new SegmentStore(scratch(folder), ENGINE);
  const reader = new RunReader(source, summariser, async () => tokenizer);
  const indexer = new Indexer(reader, store, threads, onProgress ?? (() => {}));
  const index = () => new IndexReader(store.folder, store.manifest, store.engine);
  return {
    ...{ source, store, reader, indexer, index },
    /** Catches up with the source first. */
    async rows() {
      await indexer.catchUp();
      return index().slice(0, index().total);
    },
    async content() {
      await indexer.catchUp();
      return contentOf(index());
    },
  };
}

/** All that an index says of its source, without what depends on how it came to be written. */
export async function contentOf(index: IndexReader) {
  const { catalog, texts } = index.manifest;
  const rows = await index.slice(0, index.total, WHOLE_ROW);
  const columns = RECORD_FIELDS.map((field) => sql`${readText(field).text} AS ${identifier(field)}`);
  const stored = await index.query(sql`SELECT text_key, ${columns} FROM ${index.table(texts)}`);
  const textsByKey = new Map(stored.map(({ text_key, ...rest }) => [text_key, rest]));
  const values = catalog.map(
    ({ path }, nth) => sql`(SELECT ${nth} AS nth, position, ${selectValue(fieldSql(index, path))} FROM ${index.rows})`,
  );
  const union = trusted(values.map(({ text }) => text).join(" UNION ALL "));
  const attributes = Object.fromEntries(catalog.map(({ path }) => [path.join("."), []]));
  for (const { nth, position, number, text } of catalog.length > 0 ? await index.query(union) : [])
    attributes[catalog[nth].path.join(".")][position - 1] = number ?? text;
  return {
    features: index.features,
    attributes,
    rows: rows.map(({ text_key, revision, ...row }) => ({ ...row, ...textsByKey.get(text_key) })),
  };
}
