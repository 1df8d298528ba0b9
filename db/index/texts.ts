import { hash } from "node:crypto";
import { RECORD_FIELDS, type RecordField } from "@/lib/filter/fields";
import { readJson, type SqlValue } from "./attributes";
import type { ColumnType, Row } from "./columns";
import type { Segment } from "./manifest";
import { countToMerge, type SegmentFolder } from "./segment-folder";
import { identifier, sql, trusted } from "./sql";
import { type Packed, pack, Stage, type StagedColumn } from "./staging";

// An experience's long texts have segments of their own, so that a change to its reward or group leaves them alone.

const FULL_BYTES = 8 << 20;
const FULL_ROWS = 131_072;

/** Texts with fewer bytes a row are so few bytes in all that it costs little to compress them harder. */
const SHORT_BYTES = 1024;

interface Texts {
  /** The `RECORD_FIELDS` as UTF-8, and those that can hold anything as JSON. */
  values: (Uint8Array | null)[];
  /** As it mostly is. It is then not kept a second time. */
  modelTextIsResponse: boolean;
}

const COLUMNS: StagedColumn<Texts>[] = [
  { name: "model_text_is_response", type: "BOOLEAN", of: ({ modelTextIsResponse }) => modelTextIsResponse },
  ...RECORD_FIELDS.map((name, nth) => ({
    name,
    type: "VARCHAR" as const,
    of: ({ values }: Texts) => values[nth] ?? null,
  })),
];

/** All that a segment of texts has. */
export const TEXT_COLUMNS: Record<string, ColumnType> = {
  text_key: "BIGINT",
  ...Object.fromEntries(COLUMNS.map(({ name, type }) => [name, type])),
};

/** A field, in a statement about segments of texts. */
export function readText(field: RecordField): SqlValue {
  if (field === "ground_truth" || field === "prediction") return readJson(identifier(field));
  if (field === "model_text") return { text: sql`CASE WHEN model_text_is_response THEN response ELSE model_text END` };
  return { text: identifier(field) };
}

/** Its bit in a row's `has_texts`. */
export function bitOfText(field: RecordField): number {
  return 1 << RECORD_FIELDS.indexOf(field);
}

/** Grows to hold the largest batch, and saves making one for each. */
let scratch = Buffer.alloc(0);

/** Notes in each row which texts it has, and perhaps their digest. Packs those of the rows that are then `wanted`. */
export function packTexts(
  all: Iterable<{ row: Row; texts: Record<RecordField, string | undefined> }>,
  withDigests: boolean,
  wanted: (row: Row, nth: number) => boolean,
): Packed {
  const encoded: Texts[] = [];
  let [end, nth, bytesInAll] = [0, 0, 0];
  for (const { row, texts } of all) {
    const mostBytes = 3 * RECORD_FIELDS.reduce((sum, field) => sum + (texts[field]?.length ?? 0), 0);
    if (end + mostBytes > scratch.length) [scratch, end] = [Buffer.allocUnsafeSlow(2 * (end + mostBytes)), 0];
    const [start, modelTextIsResponse] = [end, texts.model_text === texts.response];
    let has = 0;
    const values = RECORD_FIELDS.map((field) => {
      const text = texts[field];
      if (text !== undefined) has |= bitOfText(field);
      if (text === undefined || (field === "model_text" && modelTextIsResponse)) return null;
      const from = end;
      end += scratch.write(text, from);
      return scratch.subarray(from, end);
    });
    row.has_texts = has;
    bytesInAll += end - start;
    if (withDigests) {
      row.text_digest = Number.parseInt(hash("sha1", scratch.subarray(start, end)).slice(0, 8), 16);
      // The same bytes may be divided among the fields in another way.
      for (const bytes of values) row.text_digest = (row.text_digest * 31 + (bytes?.length ?? -1) + 1) % 2 ** 32;
    }
    if (wanted(row, nth++)) encoded.push({ values, modelTextIsResponse });
  }
  return pack(encoded, COLUMNS, bytesInAll);
}

/** Adds texts to an index's. A segment is written whenever they fill one, while more are gathered. */
export class TextWriter {
  private readonly segments: Segment[];
  private stage: Stage;
  private fullness = 0;
  private lastKey: number;
  private writing: Promise<void> = Promise.resolve();

  constructor(private readonly store: SegmentFolder) {
    this.segments = [...store.manifest.texts];
    this.lastKey = this.segments.at(-1)?.last ?? store.textKeysAfter;
    this.stage = new Stage(store);
  }

  /** Gives these rows the keys of their texts. */
  async add(rows: Row[], texts: Packed): Promise<void> {
    for (const row of rows) row.text_key = ++this.lastKey;
    this.fullness += texts.count / FULL_ROWS + texts.bytes.length / FULL_BYTES;
    this.stage.add(texts);
    if (this.fullness >= 1) await this.startWriting();
  }

  /** All of the index's segments of texts. */
  async finish(): Promise<Segment[]> {
    if (this.stage.count > 0) await this.startWriting();
    await this.writing;
    return this.segments;
  }

  /** Returns once nothing more is being written. */
  async abandon(): Promise<void> {
    await this.writing.catch(() => {});
  }

  private async startWriting(): Promise<void> {
    const { store, segments, stage, fullness, lastKey: last } = this;
    [this.stage, this.fullness] = [new Stage(store), 0];
    await this.writing;
    const merged = segments.splice(segments.length - countToMerge(segments, fullness));
    const first = last - stage.count + 1;
    const all = sql`SELECT coalesce(text_key, CAST(${first} + place AS BIGINT)) AS text_key, * EXCLUDE (text_key, place, source)
      FROM ${stage.select([{ name: "text_key", type: "BIGINT" }, ...COLUMNS], merged)}`;
    const level = fullness * FULL_BYTES < stage.count * SHORT_BYTES ? 6 : 2;
    // The second version of Parquet packs keys and lengths into next to nothing.
    const layout = trusted(`COMPRESSION_LEVEL ${level}, ROW_GROUP_SIZE ${FULL_ROWS}, PARQUET_VERSION v2`);
    this.writing = store.write(all, layout).then((written) => {
      stage.remove();
      const total = merged.reduce((sum, each) => sum + each.fullness, fullness);
      segments.push({ ...written, first: merged[0]?.first ?? first, last, fullness: total });
    });
    // A failure is met by whoever waits for it next.
    this.writing.catch(() => {});
  }
}
