import "./set-up.mjs";
import { pathToFileURL } from "node:url";
import { inRoot, root } from "./project.mjs";

// Imported late, as they need packages that the set-up may only just have installed.
const { build } = await import("esbuild");
const { findChromium, installChromium } = await import("./chromium.mjs");
if (!findChromium()) installChromium();

// As deep in the project as this folder, so that the bundled project.mjs finds the same root.
const outfile = inRoot(".bench/main.mjs");
await build({
  absWorkingDir: root,
  entryPoints: ["bench/main.ts"],
  outfile,
  bundle: true,
  packages: "external",
  format: "esm",
  platform: "node",
  target: "node20",
  logLevel: "warning",
});

// npm runs scripts from the project's root, but a relative path is meant from where the user stands.
process.chdir(process.env.INIT_CWD ?? process.cwd());
await import(pathToFileURL(outfile).href);
