import { existsSync, readFileSync } from "node:fs";
import { isBuilt } from "./build-stamp.mjs";
import { inRoot, run } from "./project.mjs";

/** Whether every package that is not optional is installed at its locked version. */
function isInstalled() {
  /** @type {{ packages: Record<string, { version?: string, optional?: boolean, link?: boolean }> }} */
  const { packages } = JSON.parse(readFileSync(inRoot("package-lock.json"), "utf8"));
  // npm writes this file last, so an install that was interrupted lacks it.
  if (!existsSync(inRoot("node_modules/.package-lock.json"))) return false;
  return Object.entries(packages).every(([path, { version, optional, link }]) => {
    if (optional || link || !path.startsWith("node_modules/")) return true;
    const manifest = inRoot(path, "package.json");
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version;
  });
}

// For a git URL, npm passes `--global` on to the clone's own install, and leaves a link to a folder that it then deletes.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === "true") {
  console.error("npm cannot build a git URL that it installs globally. Run `npm pack URL`, and install that file.");
  process.exit(1);
}
// Installing ends in `prepare`, which is this script again.
if (!process.env.ROLLSCOPE_INSTALLING && !isInstalled()) {
  console.error("Installing dependencies. SQLite may have to be compiled, which takes a few minutes, once.");
  process.env.ROLLSCOPE_INSTALLING = "1";
  run("npm", ["ci", "--include=dev", "--global=false"]);
}
if (!isBuilt()) {
  console.error("Building Rollscope.");
  run(process.execPath, [inRoot("scripts/build.mjs")]);
}
