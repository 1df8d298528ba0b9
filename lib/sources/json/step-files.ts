import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { explainingFailure } from "@/lib/sources/raw-file";

const JSON_EXTENSION = /\.(jsonl?|ndjson)(\.gz)?$/i;

export function hasJsonExtension(path: string): boolean {
  return JSON_EXTENSION.test(path);
}

/** A name such as `12.jsonl` or `step_12.jsonl.gz`, as its step and what comes before that. */
export function readStepName(path: string): { prefix: string; step: number } | undefined {
  const [, prefix = "", digits] = /^(.*?)(\d{1,15})$/.exec(basename(path).replace(JSON_EXTENSION, "")) ?? [];
  return digits === undefined || !hasJsonExtension(path) ? undefined : { prefix, step: Number(digits) };
}

/** The names of a folder's files that are one step each, in numeric order. */
export function listStepFiles(folder: string, prefix: string): string[] {
  const names = new Set(explainingFailure(folder, () => readdirSync(folder)));
  return (
    [...names]
      // While gzip works, a step has both files.
      .filter((name) => !(name.endsWith(".gz") && names.has(name.slice(0, -".gz".length))))
      .flatMap((name) => {
        const parts = readStepName(name);
        return parts?.prefix === prefix ? { name, step: parts.step } : [];
      })
      .sort((a, b) => a.step - b.step || (a.name < b.name ? -1 : 1))
      .map(({ name }) => name)
  );
}
