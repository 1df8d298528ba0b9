import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { extname, join, sep } from "node:path";
import { installed } from "@/cli/installation";
import { refuse } from "./refuse";

const BUILT = "/_next/static/";

const TYPES: Record<string, string> = {
  ".js": "application/javascript; charset=UTF-8",
  ".css": "text/css; charset=UTF-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
  ".woff": "font/woff",
  ".ttf": "font/ttf",
};

/** From address to file. No path is ever made from a request. */
let files: Map<string, string> | undefined;

function listFolder(prefix: string, folder: string): [string, string][] {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.map((name) => [prefix + name.replaceAll(sep, "/"), join(folder, name)]);
}

/** Answers a request for a script, style, font or icon. Returns false for any other. */
export async function serveStaticFile(path: string, request: IncomingMessage, response: ServerResponse) {
  files ??= new Map([
    ...listFolder(BUILT, join(installed.web, ".next", "static")),
    ...listFolder("/", join(installed.web, "public")),
  ]);
  const [file, type] = [files.get(path), TYPES[extname(path)]];
  const isBuilt = path.startsWith(BUILT);
  if (!file || !type) {
    if (isBuilt) refuse(response, 404, "unknown-route", "There is no such file. Load the page again.");
    return isBuilt;
  }
  const gzipped = /\bgzip\b/.test(request.headers["accept-encoding"] ?? "") ? files.get(`${path}.gz`) : undefined;
  const body = await readFile(gzipped ?? file);
  response.writeHead(200, {
    "content-type": type,
    "content-length": body.length,
    // A built file's name is a hash of it. The icon is asked for again at every change of the address.
    "cache-control": isBuilt ? "public, max-age=31536000, immutable" : "public, max-age=3600",
    vary: "Accept-Encoding",
    ...(gzipped && { "content-encoding": "gzip" }),
  });
  response.end(body);
  return true;
}
