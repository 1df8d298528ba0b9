import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fixture, ROOT } from "../support/fixtures";
import { expect, expectedRows, expectShown, launch, test, visit } from "./dashboard";

const ids = expectedRows("grpo-run").map((row) => row.eid);

/** Compiling SQLite takes minutes and a network, so outside CI the checkout's own build of it stands in. */
const SQLITE = process.env.INSTALL_FROM_REGISTRY
  ? []
  : ["--offline", "--ignore-scripts", join(ROOT, "node_modules/better-sqlite3")];

test("the installed tarball serves the demo and a file, and brings no ONNX runtime", async ({ page, folder }) => {
  test.setTimeout(20 * 60_000);
  const pack = ["pack", "--ignore-scripts", "--silent", "--pack-destination", folder];
  const tarball = execFileSync("npm", pack, { cwd: ROOT }).toString().trim();
  writeFileSync(join(folder, "package.json"), "{}");
  execFileSync("npm", ["install", "--no-audit", `./${tarball}`, ...SQLITE], { cwd: folder, stdio: "pipe" });
  const manifest = ["pkg", "get", "dependencies", "--prefix", "node_modules/rollscope"];
  expect(Object.keys(JSON.parse(execFileSync("npm", manifest, { cwd: folder }).toString()))).toEqual([
    "better-sqlite3",
  ]);
  const installed = readdirSync(join(folder, "node_modules"), { recursive: true, encoding: "utf8" });
  expect(installed.filter((path) => /onnx|sharp[/\\]/i.test(path))).toEqual([]);

  for (const source of ["demo", fixture("grpo-run")]) {
    const dashboard = await launch(folder, ["node_modules/.bin/rollscope", source]);
    try {
      await visit(page, `${dashboard.url}experiences`);
      await expect(page.getByText("Synthetic data")).toHaveCount(source === "demo" ? 1 : 0);
      await page.keyboard.press("]");
      await expectShown(page, ids.slice(5, 10));
      await expect(page.locator("[data-token]").first()).toContainText("<think>");
    } finally {
      await dashboard.stop();
    }
  }
});

test("npm start opens the demo, or the source that it is given", async ({ folder, request }) => {
  const runsOf = async (...args) => {
    const started = await launch(folder, [join(ROOT, "scripts/start.mjs"), ...args]);
    const { runs } = await (await request.get(`${started.url}api/status`)).json().finally(started.stop);
    return runs.map((run) => run.name);
  };
  expect(await runsOf()).toContain("grpo-run:experience_buffer");
  expect(await runsOf(join(ROOT, "demo/edge-cases.db"))).toEqual(["edge-cases:experience_buffer"]);
});
