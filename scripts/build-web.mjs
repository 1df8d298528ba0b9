import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { inRoot, run } from "./project.mjs";

/** Next traces its image optimiser in, with native code for the build machine. Nothing here uses it. */
const UNUSED = ["node_modules/sharp", "node_modules/@img", "server.js"];

export function buildWeb() {
  run(process.execPath, [inRoot("node_modules/next/dist/bin/next"), "build"]);
  cpSync(inRoot(".next/standalone"), inRoot("dist/web"), { recursive: true, dereference: true });
  cpSync(inRoot(".next/static"), inRoot("dist/web/.next/static"), { recursive: true });
  gzipTexts(inRoot("dist/web/.next/static"));
  cpSync(inRoot("public"), inRoot("dist/web/public"), { recursive: true });
  for (const path of UNUSED) rmSync(inRoot("dist/web", path), { recursive: true, force: true });
  // The traced copy of our package.json would make `npm pack` apply its `files` list within this folder too.
  writeFileSync(inRoot("dist/web/package.json"), '{ "private": true }\n');
}

/**
 * Once here, and not for every browser while it waits for its first page.
 * @param {string} folder
 */
function gzipTexts(folder) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  for (const path of names.filter((name) => /\.(js|css)$/.test(name)).map((name) => join(folder, name))) {
    writeFileSync(`${path}.gz`, gzipSync(readFileSync(path), { level: 9 }));
  }
}
