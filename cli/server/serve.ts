import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { installed } from "@/cli/installation";
import { addModelOptions, type ModelOptions, serverOf } from "@/cli/model-options";
import { openRuns, type Plan } from "@/cli/open-runs";
import { RunReporter } from "@/cli/report-runs";
import { addAuthorOption, collect, wholeNumberUpTo } from "@/cli/source-options";
import { log, print } from "@/cli/terminal";
import { watchRuns } from "@/cli/watch-runs";
import { startDownload } from "@/db/export/download";
import { type Host, provideHost } from "@/db/host";
import { cancelledBy } from "@/db/query/failures";
import { keepSums } from "@/db/reports/keep-sums";
import { Asking } from "@/db/reports/labels/asking";
import { MappingReport } from "@/db/reports/mapping";
import { Reports, type Site } from "@/db/reports/reports";
import { messageOf } from "@/lib/model/user-error";
import { ACCESS_PARAM } from "@/lib/url/params";
import { Access, randomToken } from "./access";
import { openBrowser } from "./browser";
import { checkOrigin } from "./check-origin";
import { DEFAULT_PORT, isLoopback, listen } from "./listen";
import { answering, markNotFound } from "./not-found";
import { adviceOnReaching, localAddress } from "./reaching";
import { admitChange } from "./read-only";
import { normaliseHost, normalisePrefix, routeRequest } from "./route-request";
import { addSecurityHeaders } from "./security-headers";
import { startWebApp } from "./web-app";

export interface ServerOptions extends ModelOptions {
  readOnly?: boolean;
  port?: number;
  host: string;
  basePath: string;
  allowHost: string[];
  open: boolean;
}

/** The choice of tokenizer is worth printing before the URL, but a download is not worth waiting for. */
const TOKENIZER_PATIENCE_MS = 1000;

const addHost = (given: string, earlier: string[]) => collect(normaliseHost(given), earlier);

export function addServerOptions(command: Command): Command {
  return addModelOptions(addAuthorOption(command))
    .option("--read-only", "let nobody change labels, notes or mappings, or ask a model")
    .option(
      "-p, --port <port>",
      `the port to listen on, or 0 for any free one (default: ${DEFAULT_PORT}, or the next free one)`,
      wholeNumberUpTo(65535),
    )
    .option(
      "--host <address>",
      "the address to listen on. On any address but localhost, visitors need the access token",
      "127.0.0.1",
    )
    .option("--base-path <path>", "the path under which a proxy serves the dashboard", normalisePrefix, "")
    .option("--allow-host <name>", "also answer to this host name, such as a proxy's (repeatable)", addHost, [])
    .option("--no-open", "do not open a browser");
}

export async function serve(
  plan: Plan,
  options: ServerOptions,
  { synthetic = false, guide }: Partial<Pick<Site, "synthetic" | "guide">> = {},
): Promise<void> {
  const { readOnly = false } = options;
  const modelServer = serverOf(options);
  const server = createServer();
  const address = await listen(server, options.host, options.port);
  const origin = localAddress(address);
  const isPublic = !isLoopback(address.hostname);
  const accessToken = process.env.ROLLSCOPE_TOKEN?.trim() || (isPublic ? randomToken() : undefined);
  const access = accessToken === undefined ? undefined : new Access(accessToken);
  const stop = () => (plan.trino ? plan.trino.cancelAll().then(() => process.exit(0)) : process.exit(0));
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, stop);
  const reporter = new RunReporter(true);
  const opening = openRuns(plan, reporter).then((list) => {
    const { runs } = list;
    const reports = new Reports(runs, { synthetic, guide, hasToken: Boolean(access), readOnly });
    const {
      finder,
      remembered,
      options: { map: given = {} },
    } = plan;
    const mappings = new MappingReport(list, { given, remembered, onChosen: (spec) => finder.choose(spec) });
    const site = { synthetic, assetFolder: installed.offline };
    const download: Host["download"] = (params, signal) => startDownload(runs, params, site, signal);
    provideHost({
      reports,
      mappings,
      asking: new Asking(runs, readOnly ? undefined : modelServer),
      download,
      accessToken,
      markNotFound,
    });
    void watchRuns(list, plan);
    void keepSums(runs);
    // A source that fails here is reported through its run's status.
    return { matching: Promise.allSettled(runs.map((run) => run.tokenizer())) };
  });
  const starting = Promise.all([startWebApp(origin), opening]);

  server.on("request", async (request, response) => {
    try {
      addSecurityHeaders(request, response);
      if (!routeRequest(request, response, { ...options, isPublic })) return;
      if (!checkOrigin(request, response, options.allowHost)) return;
      if (access && !(await access.admit(request, response))) return;
      if (readOnly && !admitChange(request, response)) return;
      const [handle] = await starting;
      const canceller = new AbortController();
      response.on("close", () => canceller.abort());
      await cancelledBy(canceller.signal, () => answering.run(response, handle, request, response));
    } catch (error) {
      log(`A request failed: ${messageOf(error)}`);
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end("Internal Server Error");
    }
  });

  const [, { matching }] = await starting;
  await Promise.race([matching, sleep(TOKENIZER_PATIENCE_MS)]);
  const urlWith = (token: string | undefined) =>
    `${origin.origin}${options.basePath}/${token === undefined ? "" : `?${ACCESS_PARAM}=${encodeURIComponent(token)}`}`;
  reporter.reportStart();
  const advice = adviceOnReaching(address, Boolean(access));
  if (advice) log(advice);
  print(urlWith(accessToken));
  if (options.open) await openBrowser(() => urlWith(access?.singlePass()));
}
