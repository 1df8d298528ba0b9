import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { loadPieces } from "@/lib/tokens/loading/piece-cache";
import { rollscope, startCliUnder } from "@/test/support/cli";
import { CONTAINERS, cachedFile, indexedRows, ROWS, writeRun } from "@/test/support/containers";
import { tokenizerFolder } from "@/test/support/fixtures";
import { UNPRIVILEGED, whileReadOnly, withFilesUpTo } from "@/test/support/launchers";
import { execute } from "@/test/support/rows";
import { cacheFolder, contentsOf } from "@/test/support/scratch";
import { served } from "@/test/support/served";

/** The bundled tokenizer comes with its piece table, so only another has one in the cache. */
const NAMED = ["--tokenizer", tokenizerFolder("qwen3")];
const PAGE = 4096;
const middlePage = (bytes: Buffer) => Math.floor(bytes.length / 2 / PAGE) * PAGE;
const DAMAGE = {
  "garbage at its start": (bytes: Buffer) => bytes.fill(0x5a, 0, 64),
  "garbage for its format number": (bytes: Buffer) => bytes.fill(0x5a, 44, 48),
  "garbage in its middle": (bytes: Buffer) => bytes.fill(0x5a, middlePage(bytes), middlePage(bytes) + PAGE),
  "its second half missing": (bytes: Buffer) => bytes.subarray(0, middlePage(bytes) + 100),
};

test.for([
  ["jsonl", "garbage at its start"],
  ["sqlite", "garbage for its format number"],
  ["gzip", "garbage in its middle"],
  ["slime", "its second half missing"],
] as const)("%s: an index and a piece table with %s are rebuilt", async ([container, damage]) => {
  const run = writeRun(container);
  await loadPieces(join(NAMED[1], "tokenizer.json"), cacheFolder());
  const clean = await rollscope("export", run.path, ...NAMED);
  run.expectWhole(clean);
  // SQLite drops a damaged WAL by itself, so the rows must be in the main file.
  execute(cachedFile(".index"), "PRAGMA wal_checkpoint(TRUNCATE)");
  for (const file of [".index", ".pieces"].map(cachedFile)) writeFileSync(file, DAMAGE[damage](readFileSync(file)));

  const { status, stdout, stderr } = await rollscope("export", run.path, ...NAMED);
  expect(status, stderr).toBe(0);
  expect(stdout).toBe(clean.stdout);
  expect(indexedRows()).toBe(ROWS);
  run.expectUntouched();
});

test("an index too large to check at each start is rebuilt once its damage has been met", async () => {
  const run = writeRun("jsonl");
  await rollscope("summary", run.path);
  const index = cachedFile(".index");
  const rowsPage = "SELECT pageno FROM dbstat WHERE name = 'experiences' AND pagetype = 'leaf' LIMIT 1 OFFSET 5";
  const database = new Database(index);
  const at = (database.prepare(rowsPage).pluck().get() - 1) * PAGE;
  database.exec("CREATE TABLE ballast AS SELECT zeroblob(40000000); PRAGMA wal_checkpoint(TRUNCATE)").close();
  writeFileSync(index, readFileSync(index).fill(0x5a, at, at + PAGE));

  const { status, stderr } = await rollscope("export", run.path);
  expect(status).toBe(2);
  expect(stderr).toContain("An index in the cache is damaged. Start Rollscope again, which rebuilds it.");
  run.expectWhole(await rollscope("export", run.path));
  expect(readdirSync(cacheFolder()).filter((name) => name.endsWith("-doubt"))).toEqual([]);
});

test("an index whose log was damaged goes on from its last good commit", async () => {
  const run = writeRun("jsonl");
  await rollscope("summary", run.path);
  const log = cachedFile(".index-wal");
  writeFileSync(log, DAMAGE["garbage in its middle"](readFileSync(log)));
  run.expectWhole(await rollscope("export", run.path));
});

test.for(CONTAINERS)("%s: a full cache gets one message, and works again once there is room", async (container) => {
  const run = writeRun(container);
  // One container is enough to show that a piece table which did not fit leaves nothing behind.
  const flags = container === "sqlite" ? NAMED : [];
  const { status, stdout, stderr } = await startCliUnder(withFilesUpTo(128 << 10), "export", run.path, ...flags)
    .finished;
  expect({ status, stdout }, stderr).toEqual({ status: 2, stdout: "" });
  // A compressed file is first unpacked into the temporary folder, to tell its format.
  const remedy = container === "gzip" ? "set TMPDIR" : "pass --cache-dir";
  expect(stderr.match(/Free some space.*/g), stderr).toEqual([`Free some space, or ${remedy}.`]);
  expect(stderr).not.toMatch(/^\s+at |fault in Rollscope/m);
  expect(readdirSync(cacheFolder()).filter((name) => !/\.index|\.pieces$/.test(name))).toEqual([]);

  run.expectWhole(await rollscope("export", run.path, ...flags));
  run.expectUntouched();
});

test("a server with no room to unpack a file never takes the part that fitted for the whole", async () => {
  const { path } = writeRun("gzip", { rows: 4 });
  const run = writeRun("gzip", { folder: "other", rows: 2000 });
  const server = await served(path, withFilesUpTo(2 << 20));
  renameSync(run.path, path);
  await expect.poll(async () => (await server.status()).problem).toMatch(/cannot be unpacked.*Free some space/);
  // Another instance completes the index, and the first then has nothing left to unpack.
  run.expectWhole(await rollscope("export", path));
  await expect.poll(server.status).toMatchObject({ indexed: 2000, ready: true, problem: null, remark: null });
});

test("a server goes on when its cache is deleted", async () => {
  const { path } = writeRun("gzip", { rows: 4 });
  const other = writeRun("gzip", { folder: "other", first: 100, rows: 6 });
  const server = await served(path);
  rmSync(cacheFolder(), { recursive: true });
  renameSync(other.path, path);
  await expect.poll(server.status).toMatchObject({ indexed: 6, checked: true, problem: null });
  expect((await server.get("experiences?size=10")).items.map(({ reward }) => reward)).toEqual(other.rewards);
});

test.for(["sqlite", "gzip"] as const)("%s: a read-only cache folder is left alone", async (container) => {
  const run = writeRun(container, { rows: 8 });
  await rollscope("summary", run.path);
  const before = contentsOf(cacheFolder());
  const result = await whileReadOnly(cacheFolder(), () => startCliUnder(UNPRIVILEGED, "export", run.path).finished);
  run.expectWhole(result);
  expect(result.stderr).toContain(`${cacheFolder()} cannot be written`);
  expect(contentsOf(cacheFolder())).toEqual(before);
  run.expectUntouched();
});

test("an index that cannot be written, as after sudo, is replaced", async () => {
  const run = writeRun("jsonl", { rows: 4 });
  await rollscope("summary", run.path);
  const grown = writeRun("jsonl", { rows: 8 });
  const exporting = () => startCliUnder(UNPRIVILEGED, "export", run.path).finished;
  grown.expectWhole(await whileReadOnly(cachedFile(".index"), exporting));
});

test("with nowhere at all to keep an index, the message names both folders", async () => {
  const { path } = writeRun("jsonl", { rows: 4 });
  const launcher = ["env", `TMPDIR=${path}/tmp`];
  const { status, stderr } = await startCliUnder(launcher, "summary", path, "--cache-dir", `${path}/cache`).finished;
  expect(status).toBe(2);
  expect(stderr).toMatch(/^error: .*jsonl\/cache.*jsonl\/tmp.*--cache-dir\.\n$/);
});
