import { existsSync, realpathSync } from "node:fs";
import type { Format } from "@/lib/formats/format";
import { MAPPED } from "@/lib/formats/mapped/format";
import { entriesOf, type Mapping } from "@/lib/model/mapping";
import { METRICS_ONLY } from "@/lib/model/trainer-metrics";
import { isUserError } from "@/lib/model/user-error";
import { publicUrl } from "@/lib/sources/server/address";
import { parseServerUrl } from "@/lib/sources/server/url";
import { SourceDiscovery } from "./discover-source";
import { sourcePath } from "./locate-files";
import { sampleOfRun, sourceKey, withChoices } from "./remap";
import { nameRuns } from "./run-names";
import type { FoundRun, RunSpec } from "./run-spec";

export interface FinderOptions {
  /** The one format given is to be used whatever a file looks like. */
  forced?: boolean;
  /** By `--map`. */
  chosen?: Mapping;
  /** What was chosen for a source in the dashboard. Flags win over it. */
  remembered?: (key: ReturnType<typeof sourceKey>) => Mapping | undefined;
}

interface Known {
  /** As it was last found, before any remembered choice. */
  found: FoundRun;
  spec: RunSpec;
}

/** Finds the runs in the sources, and later those that have appeared or changed in them since. */
export class RunFinder {
  private readonly sources: SourceDiscovery[] = [];
  private readonly known: Known[] = [];
  private readonly chosen: Mapping;

  constructor(
    private readonly formats: Format[],
    private readonly log: (message: string) => void,
    private readonly options: FinderOptions = {},
  ) {
    this.chosen = options.chosen ?? {};
  }

  /** It reads databases from this thread, so it must end before their own threads start. */
  async find(sources: string[]): Promise<RunSpec[]> {
    const runs: FoundRun[] = [];
    for (const source of sources) runs.push(...(await this.runsOfSource(source)));
    return this.admit(runs);
  }

  /** A run has changed if its folder has other files, or if it has grown enough to show another layout. */
  async findChanges(): Promise<{ added: RunSpec[]; changed: RunSpec[] }> {
    const runs: FoundRun[] = [];
    for (const source of this.sources) runs.push(...(await source.findAgain()));
    const [fresh, changed]: [FoundRun[], RunSpec[]] = [[], []];
    const matched = new Set<Known>();
    for (const found of runs) {
      const known = this.known.find((each) => !matched.has(each) && isSameRun(each.found, found));
      if (known) matched.add(known);
      if (!known) fresh.push(found);
      else if (JSON.stringify(known.found) !== JSON.stringify(found)) changed.push(await this.update(known, found));
    }
    return { added: await this.admit(fresh), changed };
  }

  /** The files that an open run of several has now. `findChanges` still tells of any change. */
  async filesOf({ name, file }: RunSpec): Promise<string[] | undefined> {
    const known = this.known.find(({ spec }) => spec.name === name)?.found;
    for (const source of known?.files ? this.sources : []) {
      const found = (await source.findAgain()).find((run) => known && run.file === file && isSameRun(known, run));
      if (found) return found.files;
    }
    return undefined;
  }

  /** Takes note of a spec that was made for an open run elsewhere. */
  choose(spec: RunSpec): void {
    for (const known of this.known) if (known.spec.name === spec.name) known.spec = spec;
  }

  private async update(known: Known, found: FoundRun): Promise<RunSpec> {
    const { name } = known.spec;
    const readingOf = (run: FoundRun) => JSON.stringify([run.file, run.recordLayout, run.reading?.doubts]);
    const isReadAlike = readingOf(known.found) === readingOf(found);
    known.found = found;
    const { givenPath: _, ...run } = isReadAlike ? found : await this.withAllChoices(found);
    known.spec = isReadAlike ? { ...known.spec, files: found.files } : { ...run, name };
    return known.spec;
  }

  /** A source that opens only with some choices has them remembered under its own path. */
  private async runsOfSource(source: string): Promise<FoundRun[]> {
    const search = async (chosen: Mapping) => {
      // A producer's reader would give a record its own number of experiences.
      const splitsRecords =
        [chosen.response, chosen.messages].some((path) => path?.includes("[]")) && !this.options.forced;
      const formats = splitsRecords ? this.formats.filter(({ json, documents }) => !json || documents) : this.formats;
      const discovery = new SourceDiscovery(source, {
        formats,
        forced: Boolean(this.options.forced),
        chosen,
        log: this.log,
      });
      const runs = await discovery.find();
      this.sources.push(discovery);
      return runs;
    };
    try {
      return await search(this.chosen);
    } catch (error) {
      const place = isUserError(error) ? placeOf(source) : undefined;
      const remembered = place && this.options.remembered?.({ source: place, part: "" });
      if (!remembered || entriesOf(remembered).length === 0) throw error;
      return search({ ...remembered, ...this.chosen }).catch(() => Promise.reject(error));
    }
  }

  private async admit(runs: FoundRun[]): Promise<RunSpec[]> {
    const places = new Set(this.known.map(({ found }) => placeOfRun(found)));
    const admitted: { found: FoundRun; run: FoundRun }[] = [];
    const refusals: Error[] = [];
    for (const found of runs) {
      if (places.has(placeOfRun(found))) continue;
      places.add(placeOfRun(found));
      try {
        admitted.push({ found, run: await this.withAllChoices(found) });
      } catch (error) {
        if (!isUserError(error)) throw error;
        refusals.push(error);
      }
    }
    // The flags may be meant for one of several runs.
    if (refusals.length > 0 && admitted.length + this.known.length === 0) throw refusals[0];
    if (this.known.length === 0) for (const { message } of refusals) this.log(`Skipped: ${message}`);
    const names = nameRuns(
      [...this.known, ...admitted].map(({ found: { givenPath, layout, label, stepPrefix, files, server } }) => ({
        path: givenPath,
        table: layout?.table ?? label,
        isFolder: stepPrefix !== undefined || files !== undefined || server !== undefined,
      })),
    ).slice(this.known.length);
    const added = admitted.map(({ found, run: { givenPath, ...run } }, nth) => ({
      found,
      spec: { ...run, name: names[nth] ?? givenPath },
    }));
    this.known.push(...added);
    return added.map(({ spec }) => spec);
  }

  /** An inferred layout has the flags in it already. A remembered choice that no longer fits is left out, with a word. */
  private async withAllChoices(found: FoundRun): Promise<FoundRun> {
    if (found.format === METRICS_ONLY) return found;
    const remembered = this.options.remembered?.(sourceKey(found)) ?? {};
    const hasFlagsToApply = found.format !== MAPPED && entriesOf(this.chosen).length > 0;
    if (entriesOf(remembered).length === 0 && !hasFlagsToApply) return found;
    const sample = await sampleOfRun(found);
    const flagged = hasFlagsToApply ? withChoices(found, this.chosen, sample) : found;
    if (entriesOf(remembered).length === 0) return flagged;
    try {
      return withChoices(found, { ...remembered, ...this.chosen }, sample);
    } catch (error) {
      if (!isUserError(error)) throw error;
      this.log(`The mapping that was chosen in the dashboard no longer fits, and is not used. ${error.message}`);
      return flagged;
    }
  }
}

function placeOf(source: string): string | undefined {
  const server = parseServerUrl(source);
  if (server) return publicUrl(server);
  const path = sourcePath(source);
  return existsSync(path) ? realpathSync(path) : undefined;
}

/** The same for a run that is named twice, or through a link. */
function placeOfRun(run: FoundRun): string {
  const place = run.server || !existsSync(run.file) ? run.file : realpathSync(run.file);
  return JSON.stringify([place, run.layout?.table, run.stepPrefix, run.stepSuffix, run.files && (run.label ?? "")]);
}

/** A file that stood alone may have become the first of a folder's. */
function isSameRun(before: FoundRun, now: FoundRun): boolean {
  if (!before.files && !now.files) return before.file === now.file && placeOfRun(before) === placeOfRun(now);
  const files = new Set(now.files ?? [now.file]);
  return (before.files ?? [before.file]).some((file) => files.has(file)) || placeOfRun(before) === placeOfRun(now);
}
