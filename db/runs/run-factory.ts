import { hash, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { indexFolder, temporaryFolder } from "@/db/index/cache-folder";
import { DuckDb } from "@/db/index/engine";
import { removeOnExit } from "@/db/index/remove-on-exit";
import { StoredSums } from "@/db/index/stored-sums";
import { LabelBook } from "@/db/store/label-book";
import { Store } from "@/db/store/store";
import type { Trino } from "@/db/trino/trino";
import { DEFAULT_THRESHOLDS } from "@/lib/checks/thresholds";
import type { RunSpec } from "@/lib/discovery/run-spec";
import { startThread, type Thread } from "@/lib/threads/threads";
import type { TokenizerMatcher } from "@/lib/tokens/matching/matcher";
import { Run, type RunParts } from "./run";
import { SharedRun } from "./shared-run";
import type { SourceOwner } from "./source-owner";

export interface ThreadScripts {
  source: string;
  regex: string;
}

/** The script names each part of the build that it loads by a hash, so this changes with any code that writes an index. */
export function indexVersionOf(scripts: ThreadScripts): string {
  return hash("sha1", readFileSync(scripts.source));
}

/** A thread takes tens of megabytes, and a sweep may have hundreds of databases. */
const MOST_SOURCE_THREADS = 4;

/**
 * Makes the runs of a process, which share its DuckDB. Each database is read by one thread, however many runs it holds.
 * Other files have no lock to mind, and share one.
 */
export class RunFactory {
  readonly threads = new Map<string, Thread<SourceOwner>>();
  private scratchFolder?: string;
  private engines?: Pick<RunParts, "engine" | "indexingEngine">;
  private readonly indexVersion: string;

  constructor(
    private readonly matcher: TokenizerMatcher,
    private readonly scripts: ThreadScripts,
    private readonly cacheFolder: string,
    private readonly book = new LabelBook(new Store()),
    private readonly trino?: Trino,
  ) {
    this.indexVersion = indexVersionOf(scripts);
  }

  /** The run still has to be started. */
  create(spec: RunSpec): Run {
    const thread = this.threadFor(spec.layout ? spec.file : "");
    const { file, format, kind, container, recordLayout, label, layout, stepPrefix, stepSuffix } = spec;
    const folder = indexFolder(this.cacheFolder, [
      ...[this.indexVersion, file, format, kind, container, recordLayout, label, layout, stepPrefix, stepSuffix],
      ...[spec.thresholds ?? DEFAULT_THRESHOLDS, this.matcher.requested],
    ]);
    // A shared index is only read.
    const scratchFolder = spec.published ? this.privateFolder() : folder;
    const spillFolder = () => removeOnExit(join(scratchFolder, `spill-${randomUUID()}`));
    this.engines ??= { engine: new DuckDb(spillFolder), indexingEngine: new DuckDb(spillFolder, "indexing") };
    const { matcher, scripts } = this;
    const parts = {
      ...this.engines,
      owner: thread.service,
      matcher,
      book: this.book,
      indexFolder: spec.published?.folder ?? folder,
      scratchFolder,
      regexScript: scripts.regex,
    };
    return spec.published
      ? new SharedRun(spec, parts, this.trino)
      : new Run(spec, { ...parts, sums: new StoredSums() });
  }

  private privateFolder(): string {
    this.scratchFolder ??= temporaryFolder(this.cacheFolder);
    return this.scratchFolder;
  }

  private threadFor(database: string): Thread<SourceOwner> {
    const inTurn = () => [...this.threads.values()][this.threads.size % MOST_SOURCE_THREADS];
    const thread = this.threads.get(database) ?? inTurn() ?? startThread<SourceOwner>(this.scripts.source);
    this.threads.set(database, thread);
    return thread;
  }
}
