import { chmodSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import type { BetterSQLite3Database } from "drizzle-orm/better-sqlite3";
import { DOUBT_FILE, isDamaged, isInDoubt, isUnusable, setAsideIfForeign } from "./damage";
import {
  inManifest,
  type Manifest,
  manifestFile,
  NO_INDEX,
  readManifest,
  type Segment,
  segmentTable,
  stateTable,
} from "./manifest";
import { isHeld, versionOfFile } from "./pins";
import { filesOf, SegmentFolder } from "./segment-folder";
import type { Sql } from "./sql";

const MOST_LOADS = 5;

/** Another instance has committed first, so what this one was about to commit is out of date. */
export class Superseded extends Error {
  override message = "other instances keep rebuilding it";
}

/**
 * Changes the folder of one index. Segments are written first, under names that nobody reads, and a commit then makes
 * them part of the index all at once. Any number of processes may do so: of two that start from one state, one wins.
 */
export class SegmentStore extends SegmentFolder {
  private stamp: string | undefined;
  private hasLeftovers = false;

  /** Takes up the index as it stands, and starts it anew if it is gone or damaged. While nothing changes, it opens no file. */
  async refresh(): Promise<void> {
    if (this.stamp === undefined) setAsideIfForeign(this.folder);
    const stamp = this.stampNow();
    if (stamp !== undefined && stamp === this.stamp && !this.hasLeftovers && !isInDoubt(this.folder)) return;
    const isNew = stamp === undefined || this.stamp === undefined;
    await this.loadOrStartAnew();
    if (isNew) {
      // The cache drops the indexes that were opened longest ago.
      utimesSync(this.folder, new Date(), new Date());
    }
    if (isNew || isInDoubt(this.folder)) {
      try {
        if (await isDamaged(this.folder, this.manifest, isInDoubt(this.folder) ? "checksums" : undefined))
          await this.commit(NO_INDEX);
      } catch (error) {
        if (!(error instanceof Superseded)) throw error;
        // Another instance's commit has deleted the segments that were missed. The next refresh checks the new ones.
        this.stamp = undefined;
        return this.loadOrStartAnew();
      }
      rmSync(join(this.folder, DOUBT_FILE), { force: true });
    }
    this.stamp = stamp ?? "";
  }

  /** Whether the index is no longer what `manifest` says. */
  async hasMovedOn(): Promise<boolean> {
    const read = (database: BetterSQLite3Database) => readManifest(database, this.manifest);
    return this.stampNow() === undefined || (await inManifest(this.folder, "read", read)) !== this.manifest;
  }

  override async write(select: Sql, layout: Sql): Promise<Pick<Segment, "file" | "bytes" | "checksum">> {
    const written = await super.write(select, layout);
    chmodSync(join(this.folder, written.file), 0o600);
    return written;
  }

  override async commit(change: Partial<Manifest>): Promise<void> {
    const before = this.manifest;
    const after = { ...before, ...change, version: before.version + 1 };
    const [had, has] = [filesOf(before), filesOf(after)];
    await inManifest(this.folder, "write", (database) => {
      if (readManifest(database, before) !== before) throw new Superseded();
      database.delete(stateTable).run();
      database.insert(stateTable).values(after).run();
      for (const kind of ["rows", "texts"] as const) {
        for (const segment of after[kind].filter(({ file }) => !had.has(file)))
          database.insert(segmentTable).values({ file: segment.file, kind, segment }).run();
      }
      for (const file of [...had].filter((each) => !has.has(each)))
        database.update(segmentTable).set({ removed: after.version }).where(eq(segmentTable.file, file)).run();
    });
    this.manifest = after;
    this.uncommitted = [];
    // Only now, as a kill could have undone the commit but not a deletion.
    await inManifest(this.folder, "write", (database) => this.sweep(database, after.version));
  }

  /** Several instances may find the same damage. None may delete the manifest that another has made in its place. */
  private async loadOrStartAnew(): Promise<void> {
    for (let tries = 1; ; tries++) {
      const stamp = this.stampNow();
      try {
        return await this.load();
      } catch (error) {
        const [isBroken, hasChanged] = [isUnusable(error), this.stampNow() !== stamp];
        if (tries === MOST_LOADS || !(isBroken || hasChanged)) throw error;
        if (!hasChanged) rmSync(manifestFile(this.folder), { force: true, recursive: true });
      }
    }
  }

  private async load(): Promise<void> {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    this.manifest = await inManifest(this.folder, "create", (database) => {
      const manifest = readManifest(database, this.manifest);
      this.sweep(database, manifest.version);
      return manifest;
    });
  }

  /** Deletes the segments that no reader holds, and whatever was made for a version that is past. */
  private sweep(database: BetterSQLite3Database, version: number): void {
    const names = readdirSync(this.folder);
    const pins = names.filter((name) => name.endsWith(".pin") && isHeld(join(this.folder, name)));
    const kept = new Set(pins);
    this.hasLeftovers = false;
    const listed = database.select({ file: segmentTable.file, removed: segmentTable.removed }).from(segmentTable);
    for (const { file, removed } of listed.all()) {
      const isRead = (pin: string) => versionOfFile(file) <= versionOfFile(pin) && versionOfFile(pin) < (removed ?? 0);
      if (removed === null || pins.some(isRead)) kept.add(file);
      else database.delete(segmentTable).where(eq(segmentTable.file, file)).run();
      this.hasLeftovers ||= removed !== null && kept.has(file);
    }
    // No writer can be at work on any version but the next.
    const isDead = (name: string) => versionOfFile(name) <= version || versionOfFile(name) > version + 1;
    for (const name of names) if (!kept.has(name) && isDead(name)) rmSync(join(this.folder, name), { force: true });
  }

  private stampNow(): string | undefined {
    const stats = statSync(manifestFile(this.folder), { bigint: true, throwIfNoEntry: false });
    return stats && [stats.ino, stats.size, stats.ctimeNs].join();
  }
}
