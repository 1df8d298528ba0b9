import { expect, onTestFinished } from "vitest";
import { installed } from "@/cli/installation";
import { planRuns } from "@/cli/open-runs";
import { ROW_COLUMNS } from "@/db/index/columns";
import { identifier, sql } from "@/db/index/sql";
import { Query } from "@/db/query/query";
import type { Run } from "@/db/runs/run";
import { RunFactory } from "@/db/runs/run-factory";
import { rollscope } from "./commands";
import { startRun } from "./runs";
import { cacheFolder } from "./scratch";
import { closeRun, onSharedThread } from "./source-thread";
import { createMatcher } from "./tokenizers";

/** Runs `rollscope index`, which must succeed, and gives what it printed. */
export async function index(source: string, folder: string, ...flags: string[]): Promise<string> {
  const { status, stdout, stderr } = await rollscope("index", source, "--index-dir", folder, ...flags);
  expect(status, stderr).toBe(0);
  return stdout;
}

/** The runs of a shared index. They are closed when the test ends. */
export async function openShared(options: object, sources = []): Promise<Run[]> {
  const { specs, trino } = await planRuns(sources, options);
  const factory = onSharedThread(new RunFactory(createMatcher(), installed.threads, cacheFolder(), undefined, trino));
  const runs = specs.map((spec) => factory.create(spec));
  onTestFinished(() => runs.forEach(closeRun));
  await Promise.all(runs.map((run) => run.start()));
  return runs;
}

/** These serve only to follow a source, or to find a row's texts. */
const BOOKKEEPING = ["revision", "text_key", "text_digest"];

/** All that an index holds. */
export async function contentOf(run: Run) {
  const query = await Query.onWhole(run);
  const { index } = query;
  const attributes = index.manifest.catalog.filter(({ column }) => column);
  const columns = [...Object.keys(ROW_COLUMNS), "attributes"].filter((name) => !BOOKKEEPING.includes(name));
  const selected = [...columns.map(identifier), sql`COLUMNS('^(number|text)_[0-9a-f]{12}$')`].slice(
    0,
    attributes.length > 0 ? undefined : -1,
  );
  const rows = await query.all(sql`SELECT ${selected} FROM ${index.rows}`);
  const texts =
    index.total > 0 &&
    (await query.all(
      sql`SELECT texts.* EXCLUDE (text_key) FROM ${index.rows} JOIN ${index.table(index.manifest.texts)} AS texts USING (text_key) ORDER BY position`,
    ));
  query.close();
  return { rows, texts, catalog: index.manifest.catalog, facts: index.facts, features: index.features };
}

/** A shared index must hold just what the dashboard's own would. */
export async function expectSameAsOneProcess(source: string, indexDir: string, options = {}) {
  const shared = await openShared({ indexDir }, [source]);
  const { specs } = await planRuns([source], options);
  expect(shared).toHaveLength(specs.length);
  for (const [nth, spec] of specs.entries()) {
    const alone = await startRun(spec);
    const [found, expected] = [await contentOf(shared[nth]), await contentOf(alone)];
    // Or it would go on following its old list of files, in the index that the next run uses.
    await alone.retire(0);
    expect(shared[nth].status.remark, spec.name).toBe(alone.status.remark);
    // Row by row, as the difference of two long lists takes minutes to print.
    expect(found.rows.length, spec.name).toBe(expected.rows.length);
    for (const [at, row] of found.rows.entries()) expect(row, spec.name).toEqual(expected.rows[at]);
    expect({ ...found, rows: [] }, spec.name).toEqual({ ...expected, rows: [] });
  }
}
