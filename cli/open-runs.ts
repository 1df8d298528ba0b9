import { constants } from "node:os";
import { prepareCacheFolder } from "@/db/index/cache-folder";
import { RememberedMappings } from "@/db/runs/remembered-mappings";
import { RunFactory } from "@/db/runs/run-factory";
import { RunList } from "@/db/runs/run-list";
import { LabelBook } from "@/db/store/label-book";
import { Store } from "@/db/store/store";
import { parseEngineUrl } from "@/db/trino/address";
import { Trino } from "@/db/trino/trino";
import { readThresholds } from "@/lib/checks/thresholds";
import { RunFinder } from "@/lib/discovery/discover";
import type { RunSpec } from "@/lib/discovery/run-spec";
import { selectRuns } from "@/lib/discovery/select-runs";
import { formatsToTry } from "@/lib/formats/format-of";
import { expandHome } from "@/lib/model/paths";
import { UserError } from "@/lib/model/user-error";
import { asList } from "@/lib/model/wording";
import { TokenizerMatcher } from "@/lib/tokens/matching/matcher";
import { failingAs } from "./failure";
import { installed } from "./installation";
import { RunReporter } from "./report-runs";
import { publishedRuns, requireSameFlags, sharedFolderAt } from "./shared-index";
import type { SourceOptions } from "./source-options";
import { log } from "./terminal";
import { withMetricsFiles } from "./trainer-metrics";

export interface Plan {
  specs: RunSpec[];
  /** All that the sources hold, of which the flags chose `specs`. */
  found: RunSpec[];
  options: SourceOptions;
  configTokenizer?: string;
  finder: RunFinder;
  /** Runs that appear later are wanted too, as no flag chose among them. */
  opensNewRuns: boolean;
  remembered: RememberedMappings;
  /** As typed, or as the config has them. */
  sources: string[];
  /** With `--engine`. */
  trino?: Trino;
}

/** Works out which runs the arguments mean. Flags override what a config says. */
export async function planRuns(positional: string[], options: SourceOptions): Promise<Plan> {
  const formats = formatsToTry(options.inputFormat);
  const { config: configPath } = options;
  const config =
    configPath === undefined ? undefined : await failingAs("source-unreadable", () => readConfig(configPath));
  const sources = [...positional, options.url, options.dbUrl].filter((source) => source !== undefined);
  if (config && sources.length === 0) {
    sources.push(config.source);
    const reruns = config.rerunFolders;
    if (reruns.length > 0)
      log(`This run was probably renamed when it was run again. Its newer data is in:${asList(reruns)}`);
  }
  const { indexDir, engine } = options;
  const trino = engine === undefined ? undefined : new Trino(parseEngineUrl(engine));
  if (trino && indexDir === undefined) {
    throw new UserError(
      "--engine needs --index-dir, as Trino reads a shared index. Make one with `rollscope index SOURCE --index-dir FOLDER`.",
    );
  }
  const published =
    indexDir === undefined
      ? undefined
      : await failingAs("source-unreadable", () => publishedRuns(sharedFolderAt(indexDir), sources));
  if (sources.length === 0 && !published) sources.push(...(options.metrics?.slice(0, 1) ?? []));
  if (sources.length === 0 && !published) {
    throw new UserError("Name what to open, as in `rollscope explorer_output.db`, or try `rollscope demo`.");
  }

  const remembered = new RememberedMappings(new Store(options.dataDir), log);
  const finder = new RunFinder(formats, log, {
    forced: options.inputFormat !== undefined,
    chosen: options.map,
    remembered: (key) => remembered.of(key).mapping,
  });
  const all = published?.specs ?? (await failingAs("source-unreadable", () => finder.find(sources)));
  const configTable = all.some(({ layout }) => layout && layout.table === config?.table) ? config?.table : undefined;
  const table = options.table ?? (options.run === undefined ? configTable : undefined);
  const configTokenizer = options.tokenizer === undefined ? (published?.tokenizer ?? config?.modelPath) : undefined;
  const isChosen = [table, options.run, options.schema].some((choice) => choice !== undefined);
  const chosen = await failingAs("unknown-run", () => selectRuns(all, { ...options, table }));
  if (published) requireSameFlags(chosen, options);
  return {
    specs: await withMetricsFiles(chosen, options.metrics),
    found: all,
    options,
    configTokenizer,
    finder,
    opensNewRuns: !isChosen,
    remembered,
    sources,
    trino,
  };
}

async function readConfig(path: string) {
  // The YAML parser is loaded only for those who need it.
  const { TrinityConfig } = await import("@/lib/formats/trinity/config");
  return new TrinityConfig(expandHome(path));
}

export function matcherFor({ options, configTokenizer }: Plan, cacheFolder: string): TokenizerMatcher {
  return new TokenizerMatcher({
    named: options.tokenizer,
    suggested: configTokenizer,
    bundled: installed.tokenizer,
    cacheFolder,
    log,
  });
}

export async function openRuns(plan: Plan, reporter = new RunReporter(false)): Promise<RunList> {
  const { specs, options, trino } = plan;
  const thresholds = readThresholds(options.threshold);
  const cacheFolder = prepareCacheFolder(options.cacheDir, log);
  if (trino) cancelOnSignal(trino);
  const factory = new RunFactory(
    matcherFor(plan, cacheFolder),
    installed.threads,
    cacheFolder,
    new LabelBook(new Store(options.dataDir), options.author?.trim() || undefined, log),
    trino,
  );
  const list = new RunList(async (spec) => {
    const run = reporter.follow(factory.create(spec.published ? spec : { ...spec, thresholds }));
    run.findFiles = () => plan.finder.filesOf(spec);
    // The dashboard's first page can do without it.
    if (!reporter.isDashboard) run.parts.engine.loadAhead();
    await run.start();
    return run;
  });
  await failingAs("source-unreadable", () => list.add(specs));
  return list;
}

/** Or the cluster would work on for minutes. */
function cancelOnSignal(trino: Trino): void {
  for (const signal of ["SIGINT", "SIGTERM"] as const)
    process.once(signal, () => trino.cancelAll().then(() => process.exit(128 + constants.signals[signal])));
}
