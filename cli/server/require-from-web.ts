import { createRequire } from "node:module";
import { join } from "node:path";
import { installed } from "@/cli/installation";

/** Loads a file of the built pages, or of the copy of Next beside them. Its inner paths are why Next is pinned. */
export const requireFromWeb = createRequire(join(installed.web, "package.json"));
