import type { IncomingMessage, ServerResponse } from "node:http";
import { relative } from "node:path";
import { installed } from "@/cli/installation";
import { log } from "@/cli/terminal";
import { messageOf } from "@/lib/model/user-error";
import { compress } from "./compression";
import { requireFromWeb } from "./require-from-web";
import { serveStaticFile } from "./static-files";

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** What Next builds for each route. See "Invoking Entrypoints" in its guide to adapters. */
interface Entrypoint {
  handler(request: IncomingMessage, response: ServerResponse, context: object): Promise<void>;
}

const UNKNOWN_PAGE = "/_not-found/page";
const UNKNOWN_TWIN = "/api/[...unknown]/route";

/** Calls the built routes directly, as Next's own server takes longer to load than all the rest of a launch. */
export function startWebApp({ host }: URL): Handler {
  Object.assign(process.env, { NODE_ENV: "production" });
  // Scripts expect the URL alone on stdout. Next's errors go to stderr.
  console.log = () => {};
  requireFromWeb("next/dist/build/adapter/setup-node-env.external");
  // React abandons promises when a browser leaves in the middle of a page, which must not end the server.
  process.on("unhandledRejection", (error) => log(`A request failed: ${messageOf(error)}`));
  const { filterInternalHeaders }: { filterInternalHeaders(headers: object): void } = requireFromWeb(
    "next/dist/server/lib/server-ipc/utils",
  );

  const files: Record<string, string> = requireFromWeb("./.next/server/app-paths-manifest.json");
  const load = (route: string): Promise<Entrypoint> => requireFromWeb(`./.next/server/${files[route]}`);
  const routeOf = (path: string) => {
    const isTwin = path.startsWith("/api/");
    const route = `${path.replace(/\/$/, "")}/${isTwin ? "route" : "page"}`;
    return route in files && !path.startsWith("/_") ? route : isTwin ? UNKNOWN_TWIN : UNKNOWN_PAGE;
  };
  // Most of this is shared by every page, and can load while the runs are being opened.
  void load("/experiences/page");

  return async (request, response) => {
    const [path = "/"] = (request.url ?? "/").split("?");
    if (await serveStaticFile(path, request, response)) return;
    const route = routeOf(path);
    if (route === UNKNOWN_PAGE) response.statusCode = 404;
    filterInternalHeaders(request.headers);
    compress(path, request, response);
    const requestMeta = { relativeProjectDir: relative(process.cwd(), installed.web), hostname: host };
    await (await load(route)).handler(request, response, { requestMeta });
  };
}
