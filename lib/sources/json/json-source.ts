import { join, relative } from "node:path";
import { faultOfLength } from "@/lib/model/limits";
import { thinned } from "@/lib/model/lists";
import { describeFile, type ListedFile } from "@/lib/sources/raw-file";
import { filesOf } from "@/lib/sources/series";
import type { IndexedSoFar, Source, SourceAddress, SourceRecord, SourceStamp } from "@/lib/sources/source";
import { type Extent, JsonFile } from "./json-file";
import { onlyGrew, versionOf } from "./listing";

/** Each may hold a descriptor and a converted copy. */
const MAX_OPEN_FILES = 32;

/** The JSON records of one file, or of a folder that has a file for each step. */
export class JsonSource implements Source {
  remark: string | undefined;
  private listed?: { files: ListedFile[]; version: string };
  /** The most recently used last. */
  private readonly open = new Map<string, JsonFile>();

  constructor(
    private readonly address: SourceAddress,
    private readonly spoolFolder: string,
  ) {}

  async stamp(): Promise<SourceStamp> {
    const before = this.listed;
    const { files, version } = this.list();
    if (before && before.version !== version && !onlyGrew(files, before.version)) {
      for (const path of [...this.open.keys()]) this.close(path);
    }
    return { identity: "json", version };
  }

  onlyGrewSince(version: string): boolean {
    return onlyGrew(this.files, version);
  }

  async estimateCount(indexed?: IndexedSoFar): Promise<number> {
    if (!indexed) return 0;
    const { path, extent } = this.parse(indexed.locator);
    const sum = (files: ListedFile[]) => files.reduce((bytes, { size }) => bytes + size, 0);
    const earlier = this.files.slice(0, Math.max(this.placeOf(path), 0));
    const done = sum(earlier) + this.fileAt(path).storedBytesBefore(extent.offset + extent.length);
    return Math.round(indexed.rows * Math.max(sum(this.files) / done, 1));
  }

  async scan(after: string | null): Promise<SourceRecord[]> {
    const { files } = this;
    const cursor = after === null ? undefined : this.parse(after);
    const remarks: string[] = [];
    for (const { path } of files.slice(cursor ? Math.max(this.placeOf(cursor.path), 0) : 0)) {
      const previous = path === cursor?.path ? cursor.extent : undefined;
      const { records, remark } = await this.fileAt(path).batchAfter(previous, path !== files.at(-1)?.path);
      if (remark) remarks.push(remark);
      this.remark = remarks.join(" ") || undefined;
      if (records.length > 0) return records.map(({ extent, bytes }) => this.toRecord(path, extent, bytes));
    }
    return [];
  }

  async read(locators: string[]): Promise<(SourceRecord | undefined)[]> {
    const records = new Map<string, SourceRecord | undefined>();
    for (const locator of new Set(locators)) {
      const { path, extent } = this.parse(locator);
      const bytes = await this.fileAt(path).recordAt(extent);
      records.set(locator, bytes && this.toRecord(path, extent, bytes));
    }
    return locators.map((locator) => records.get(locator));
  }

  /** A record's place depends on all the bytes before it. */
  async scanAhead(): Promise<SourceRecord[]> {
    return [];
  }

  async sample(count: number): Promise<SourceRecord[]> {
    const first = this.files.find(({ size }) => size > 0);
    if (!first) return [];
    const { records } = await this.fileAt(first.path).batchAfter();
    return thinned(records, records.length / count).map(({ extent, bytes }) =>
      this.toRecord(first.path, extent, bytes),
    );
  }

  /** As of the last stamp, so that the index never holds a file which its version does not cover. */
  private get files(): ListedFile[] {
    return (this.listed ?? this.list()).files;
  }

  private list() {
    const files = filesOf(this.address).map(describeFile);
    this.listed = { files, version: versionOf(files) };
    return this.listed;
  }

  private placeOf(path: string): number {
    return this.files.findIndex((file) => file.path === path);
  }

  private fileAt(path: string): JsonFile {
    const file = this.open.get(path) ?? new JsonFile(path, this.spoolFolder);
    this.open.delete(path);
    this.open.set(path, file);
    for (const oldest of [...this.open.keys()].slice(0, -MAX_OPEN_FILES)) this.close(oldest);
    return file;
  }

  private close(path: string): void {
    void this.open.get(path)?.close();
    this.open.delete(path);
  }

  private toRecord(file: string, { ordinal, line, lastLine, offset, length }: Extent, json: Buffer): SourceRecord {
    const locator = [ordinal, line, lastLine, offset, length, relative(this.address.file, file)].join("/");
    const record = { locator, revision: "", fields: { json }, place: { file, ordinal, line } };
    const fault = faultOfLength(length);
    return fault ? { ...record, error: fault.message } : record;
  }

  private parse(locator: string): { path: string; extent: Extent } {
    const parts = locator.split("/");
    const [ordinal = 0, line = 0, lastLine = 0, offset = 0, length = 0] = parts.map(Number);
    return { path: join(this.address.file, ...parts.slice(5)), extent: { ordinal, line, lastLine, offset, length } };
  }
}
