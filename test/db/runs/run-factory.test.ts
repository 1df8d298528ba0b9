import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RunFactory } from "@/db/runs/run-factory";
import { DEFAULT_THRESHOLDS } from "@/lib/checks/thresholds";
import { ROOT } from "@/test/support/fixtures";
import { discover, writeLines } from "@/test/support/json-runs";
import { cacheFolder, writeScratch } from "@/test/support/scratch";
import { createMatcher } from "@/test/support/tokenizers";

test("an index is not reused by other code, or under other thresholds", async () => {
  const [spec] = (await discover(writeLines("run.jsonl", [{ rollscope: 1, response: "So." }]))).runs;
  const folderUnder = (code: string, changes = {}) => {
    const script = writeScratch("source-thread.mjs", code);
    const factory = new RunFactory(createMatcher(), { source: script, regex: script }, cacheFolder());
    factory.threads.set("", {});
    return factory.create({ ...spec, ...changes }).parts.indexFolder;
  };
  const thresholds = { ...DEFAULT_THRESHOLDS, "stale.lag": 99 };
  expect(new Set([folderUnder("// one"), folderUnder("// other"), folderUnder("// one", { thresholds })]).size).toBe(3);
  expect(folderUnder("// one")).toBe(folderUnder("// one"));
});

test("many databases share a few threads, and each stays with its own", async () => {
  const [spec] = (await discover(writeLines("run.jsonl", [{ rollscope: 1, response: "So." }]))).runs;
  const script = writeScratch("source-thread.mjs", "");
  const factory = new RunFactory(createMatcher(), { source: script, regex: script }, cacheFolder());
  const ownerOf = (nth) => factory.create({ ...spec, layout: {}, file: `run${nth}.db` }).parts.owner;
  const owners = Array.from({ length: 30 }, (_, nth) => ownerOf(nth));
  expect(new Set(owners.slice(0, 4)).size).toBe(4);
  expect(new Set(owners).size).toBe(4);
  expect(owners.every((owner, nth) => owner === ownerOf(nth))).toBe(true);
  await Promise.all(Array.from(new Set(factory.threads.values()), ({ thread }) => once(thread, "exit")));
});

test("the script that tells one build from another names, by a hash, all the code that a summary thread runs", () => {
  const read = (name: string) => readFileSync(join(ROOT, "dist", name), "utf8");
  const importsOf = (name: string) =>
    Array.from(read(name).matchAll(/^(?:import|\}).*"\.\/(.+\.js)";$/gm), ([, file]) => file);
  const imports = importsOf("source-thread.js");
  for (const file of imports) expect(file).toMatch(/-[A-Z0-9]{8}\.js$/);
  const [, service] = /import\("\.\/(.+)"\)/.exec(read("summary-thread.js"));
  expect(imports).toEqual(expect.arrayContaining(["summary-thread.js", service].flatMap(importsOf)));
  const code = ["source-thread.js", ...imports].map(read).join("");
  for (const module of ["lib/filter/fields", "lib/formats/registry", "db/index/summariser", "db/index/row-segments"])
    expect(code.includes(`// ${module}.ts`), module).toBe(true);
});
