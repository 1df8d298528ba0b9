import { hash } from "node:crypto";
import { join, relative } from "node:path";
import { thinned } from "@/lib/model/lists";
import { openRecordFile } from "@/lib/sources/open-record-file";
import { describeFile, type ListedFile, portableStamp } from "@/lib/sources/raw-file";
import { listFiles } from "@/lib/sources/series";
import type {
  FileRange,
  IndexedSoFar,
  PortableFile,
  Source,
  SourceAddress,
  SourceRecord,
  SourceStamp,
} from "@/lib/sources/source";
import { movedOn, onlyGrew, versionOf } from "./listing";
import { BATCH_BYTES, BATCH_RECORDS, type Extent, type FileRecord, type RecordFile } from "./record-file";
import { bytesCoveredBy, RunningChecksum } from "./running-checksum";

/** Each may hold a descriptor and a converted copy. */
const MAX_OPEN_FILES = 32;
const MAX_REMARKS = 3;
/** Looking at thousands of files for changes takes at most a tenth of the time. */
const REST_PER_LISTING = 9;
const MANY_FILES = 2000;

interface Listing {
  files: ListedFile[];
  version: string;
  /** By path: which of the files it is, and the size of those before it. */
  places: Map<string, { nth: number; bytesBefore: number }>;
  bytes: number;
  remark: string | undefined;
}

/** The records of one file, or of several files of one container, such as a file for each step. */
export class FileSource implements Source {
  private listed?: Listing;
  private nextListingAt = 0;
  private checksum?: RunningChecksum;
  /** The most recently used last. */
  private readonly open = new Map<string, RecordFile>();
  /** By path, why a file's end gave no record. */
  private readonly remarks = new Map<string, string>();

  constructor(
    private address: SourceAddress,
    private readonly spoolFolder: string,
  ) {}

  get remark(): string | undefined {
    const remarks = [...this.remarks.values()];
    const more = remarks.length - MAX_REMARKS;
    const rest = more > 0 ? [`${more} more ${more === 1 ? "file is" : "files are"} incomplete too.`] : [];
    return [this.listed?.remark ?? [], remarks.slice(0, MAX_REMARKS), rest].flat().join(" ") || undefined;
  }

  setFiles(files: string[]): void {
    if (String(files) !== String(this.address.files)) this.listAgain();
    this.address = { ...this.address, files };
  }

  listAgain(): void {
    this.nextListingAt = 0;
  }

  async stamp(): Promise<SourceStamp> {
    const before = this.listed;
    const { files, version } = before && performance.now() < this.nextListingAt ? before : this.list();
    if (before && before.version !== version && !onlyGrew(files, before.version)) this.forget();
    // The index keeps the remark, which can change while the files that are read do not.
    return { identity: `${this.address.container ?? "json"}${this.listed?.remark ?? ""}`, version };
  }

  onlyGrewSince(version: string): boolean {
    return onlyGrew(this.listing.files, version);
  }

  movedOnSince(version: string): boolean {
    return movedOn(this.listing.files, version);
  }

  fileRevisions(): string[] {
    return this.listing.files.map(revisionOf);
  }

  portableFiles(): PortableFile[] {
    return this.listing.files.map((file) => ({
      name: relative(this.address.file, file.path),
      bytes: file.size,
      stamp: portableStamp(file),
    }));
  }

  fileOf(locator: string): string {
    return this.parse(locator).path;
  }

  /** Any change to a file before the last shows in the version. */
  async checksumUpTo(locator: string): Promise<string | null> {
    const { path, extent } = this.parse(locator);
    if (path !== this.listing.files.at(-1)?.path) return null;
    if (this.checksum?.path !== path) this.checksum = new RunningChecksum(path);
    return this.checksum.reach(Math.ceil(this.fileAt(path).storedBytesBefore(extent.offset + extent.length)));
  }

  async matchesChecksum(locator: string, checksum: string): Promise<boolean> {
    const fresh = new RunningChecksum(this.parse(locator).path);
    const matches = (await fresh.reach(bytesCoveredBy(checksum))) === checksum;
    if (matches) this.checksum = fresh;
    else this.forget();
    return matches;
  }

  async estimateCount(indexed?: IndexedSoFar): Promise<number> {
    if (!indexed) {
      // A single batch is indexed as soon as it could be counted.
      const records = this.listing.bytes > BATCH_BYTES ? await this.firstRecords() : [];
      const locator = records.at(-1)?.locator;
      return locator === undefined ? 0 : this.estimateCount({ locator, rows: records.length });
    }
    const { path, extent } = this.parse(indexed.locator);
    const { places, bytes } = this.listing;
    const within = this.fileAt(path).storedBytesBefore(extent.offset + extent.length);
    const done = (places.get(path)?.bytesBefore ?? 0) + within;
    return Math.round(indexed.rows * (done > 0 ? Math.max(bytes / done, 1) : 1));
  }

  /** Small files share a batch, as each batch costs the index a transaction. */
  async scan(after: string | null, within?: FileRange): Promise<SourceRecord[]> {
    const { files, places } = this.listing;
    const cursor = after === null ? undefined : this.parse(after);
    if (!cursor) this.checksum = undefined;
    if (!cursor && within) this.remarks.clear();
    const records: SourceRecord[] = [];
    let bytes = 0;
    const start = (cursor && places.get(cursor.path)?.nth) ?? within?.from ?? 0;
    for (let nth = start, file = files[nth]; file && nth !== within?.to; file = files[++nth]) {
      const { path, size } = file;
      if (records.length > 0 && (records.length >= BATCH_RECORDS || bytes + size > BATCH_BYTES)) break;
      const previous = path === cursor?.path ? cursor.extent : undefined;
      const batch = await this.fileAt(path).batchAfter(previous, nth < files.length - 1);
      if (batch.remark) this.remarks.set(path, batch.remark);
      else this.remarks.delete(path);
      records.push(...this.toRecords(file, batch.records));
      for (const record of batch.records) bytes += record.bytes.length;
      if (batch.records.length > 0 && !batch.isLast) break;
    }
    return records;
  }

  async read(locators: string[]): Promise<(SourceRecord | undefined)[]> {
    // In the order of the files, so that a part that has to be unpacked is unpacked once.
    const wanted = [...new Set(locators)]
      .map((locator) => ({ locator, ...this.parse(locator) }))
      .sort((a, b) => (a.path === b.path ? a.extent.offset - b.extent.offset : a.path < b.path ? -1 : 1));
    const records = new Map<string, SourceRecord | undefined>();
    for (const { locator, path, extent } of wanted) {
      const record = await this.fileAt(path).recordAt(extent);
      records.set(locator, record && toSourceRecord(path, locator, record));
    }
    return locators.map((locator) => records.get(locator));
  }

  /** Only at the very start, as a record's place depends on all the bytes before it. */
  async scanAhead(after: string | null, skipped: number, count: number): Promise<SourceRecord[]> {
    const records = after === null && skipped === 0 ? await this.firstRecords() : [];
    return records.length < count ? [] : records.slice(0, count);
  }

  async sample(count: number): Promise<SourceRecord[]> {
    const records = await this.firstRecords();
    return thinned(records, records.length / count);
  }

  close(): void {
    for (const path of [...this.open.keys()]) this.closeFile(path);
  }

  private async firstRecords(): Promise<SourceRecord[]> {
    const first = this.listing.files.find(({ size }) => size > 0);
    return first ? this.toRecords(first, (await this.fileAt(first.path).batchAfter()).records) : [];
  }

  /** What is kept of files that have been rewritten. */
  private forget(): void {
    this.close();
    this.remarks.clear();
    this.checksum = undefined;
  }

  /** As of the last stamp, so that the index never holds a file which its version does not cover. */
  private get listing(): Listing {
    return this.listed ?? this.list();
  }

  private list(): Listing {
    const started = performance.now();
    const { paths, remark } = listFiles(this.address);
    const files = paths.map(describeFile);
    const places: Listing["places"] = new Map();
    let bytes = 0;
    for (const [nth, { path, size }] of files.entries()) {
      places.set(path, { nth, bytesBefore: bytes });
      bytes += size;
    }
    this.listed = { files, version: versionOf(files), places, bytes, remark };
    const now = performance.now();
    this.nextListingAt = files.length < MANY_FILES ? 0 : now + (now - started) * REST_PER_LISTING;
    return this.listed;
  }

  private fileAt(path: string): RecordFile {
    const file = this.open.get(path) ?? openRecordFile(path, this.address.container, this.spoolFolder);
    this.open.delete(path);
    this.open.set(path, file);
    // A Parquet file keeps the rows that it last unpacked.
    const most = this.address.container === "parquet" ? 2 : MAX_OPEN_FILES;
    for (const oldest of this.open.keys()) {
      if (this.open.size <= most) break;
      this.closeFile(oldest);
    }
    return file;
  }

  private closeFile(path: string): void {
    void this.open.get(path)?.close();
    this.open.delete(path);
  }

  private toRecords(file: ListedFile, records: FileRecord[]): SourceRecord[] {
    const [name, revision] = [relative(this.address.file, file.path), revisionOf(file)];
    return records.map((record) => {
      const { ordinal, line, lastLine, offset, length } = record.extent;
      return toSourceRecord(file.path, [ordinal, line, lastLine, offset, length, name].join("/"), record, revision);
    });
  }

  private parse(locator: string): { path: string; extent: Extent } {
    const parts = locator.split("/");
    const [ordinal = 0, line = 0, lastLine = 0, offset = 0, length = 0] = parts.map(Number);
    return { path: join(this.address.file, ...parts.slice(5)), extent: { ordinal, line, lastLine, offset, length } };
  }
}

function revisionOf({ path, stamp }: ListedFile): string {
  return hash("sha1", `${stamp} ${path}`, "base64").slice(0, 12);
}

export function toSourceRecord(
  file: string,
  locator: string,
  { extent, fields, error }: FileRecord,
  revision = "",
): SourceRecord {
  const record = { locator, revision, fields, place: { file, ordinal: extent.ordinal, line: extent.line } };
  return error === undefined ? record : { ...record, error };
}
