import { join } from "node:path";
import { writeBuffer } from "../support/buffers";
import { clipboard, expect, expectedRows, expectShown, test, visit } from "./dashboard";

const rows = expectedRows("grpo-run");
const ids = rows.map((row) => row.eid);

test("the list shows five cards, with the first one's boxes on the first screen", async ({ page }) => {
  await visit(page, "experiences");
  await expectShown(page, ids.slice(0, 5));
  await expect(page.getByText("1–5 of 384 experiences")).toBeVisible();
  await expect(page.locator("[data-token]").first()).toBeInViewport({ ratio: 1 });
  await expect(page.locator("a[rel=prev]")).toHaveCount(0);
  await expect(page.getByRole("navigation", { name: "Contents" }).getByRole("link")).toHaveText(
    rows.slice(0, 5).map((row) => `${row.eid}${row.reward}`),
  );
});

test("following the next link shows every experience once, in order", async ({ page }) => {
  await visit(page, "experiences?size=50");
  for (let first = 0; first < ids.length; first += 50) {
    if (first > 0) await page.locator("a[rel=next]").click();
    await expectShown(page, ids.slice(first, first + 50));
  }
  await expect(page.locator("a[rel=next]")).toHaveCount(0);
  await page.locator("a[rel=prev]").click();
  await expectShown(page, ids.slice(300, 350));
});

test("a typed page number or size is kept within range and in the URL", async ({ page }) => {
  await visit(page, "experiences");
  const enter = async (label, text) => {
    await page.getByLabel(label).fill(text);
    await page.keyboard.press("Enter");
  };
  await enter("Page number", "999");
  await expectShown(page, ids.slice(380));
  await enter("Page number", "12");
  await expectShown(page, ids.slice(55, 60));
  await enter("Experiences per page", "1");
  await expectShown(page, [ids[55]]);
  await page.reload();
  await expectShown(page, [ids[55]]);
  await page.goBack();
  await expectShown(page, ids.slice(55, 60));
});

test("a page past the end leads to the last one", async ({ page }) => {
  await visit(page, "experiences?page=500");
  await page.getByRole("link", { name: "Go to the last page" }).click();
  await expectShown(page, ids.slice(380));
});

test("keys turn pages, step through cards and open one", async ({ page }) => {
  await visit(page, "experiences");
  await page.keyboard.press("]");
  await expectShown(page, ids.slice(5, 10));
  await page.keyboard.press("[");
  await expectShown(page, ids.slice(0, 5));
  for (const nth of [1, 2]) {
    await page.keyboard.press("j");
    await expect(page.getByRole("link", { name: ids[nth], exact: true })).toBeFocused();
  }
  await page.keyboard.press("Enter");
  await expectShown(page, [ids[2]]);
  await page.keyboard.press("k");
  await expectShown(page, [ids[1]]);
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Go to ID");
});

test("a card unfolds and copies its text, and opens its trees", async ({ page }) => {
  await visit(page, "experiences?size=1");
  const lastLine = page.getByText(rows[0].response_decoded.split("\n").at(-1), { exact: true });
  await expect(lastLine).not.toBeInViewport();
  await page.getByRole("button", { name: "Show all" }).click();
  await expect(lastLine).toBeInViewport();
  for (const part of ["prompt", "response"]) {
    await page.getByRole("button", { name: `Copy ${part}` }).click();
    expect(await clipboard(page)).toBe(rows[0][`${part}_decoded`]);
  }
  await expect(page.getByText(`format_score: ${rows[0].metrics.format_score}`)).toBeVisible();
  await page.getByRole("button", { name: "task_index" }).click();
  await expect(page.getByText(`index: ${rows[0].info.task_index.index}`, { exact: true })).toBeVisible();
});

test("every table of a file is a run to switch to", async ({ page }) => {
  await visit(page, "experiences");
  const choose = (table) => page.getByLabel("Run").selectOption(`gen-d-0.5.2:${table}`);
  await choose("sft_data");
  await expectShown(
    page,
    expectedRows("gen-d-0.5.2", "sft_data").map((row) => row.eid),
  );
  await choose("dpo_data");
  await expect(page.getByText("Porto, I think.<|im_end|>")).toBeVisible();
  await choose("tasks");
  await expectShown(page, ["row-1", "row-2", "row-3"]);
  await choose("empty_buffer");
  await expect(page.getByRole("heading", { name: "This table is empty" })).toBeVisible();
});

test("a damaged row keeps its place and says what is wrong", async ({ page }) => {
  await visit(page, "experiences?run=damaged:experience_buffer&size=50");
  await expectShown(
    page,
    expectedRows("damaged").map((row) => (row.error ? `row-${row.id}` : row.eid)),
  );
  await expect(page.getByText("9 unreadable")).toBeVisible();
  await expect(page.locator('[data-experience="row-12"]')).toContainText(
    "Row 12 cannot be read: its TRXP blob has version 2",
  );
});

test("what was unfolded on one page is folded on the next, and the boxes are that page's", async ({
  page,
  folder,
  serve,
}) => {
  const row = (suffix: string, word: number, promptLength: number) => ({
    suffix,
    promptLength,
    tokens: Array(promptLength + 400).fill(word),
  });
  const { url } = await serve(writeBuffer(join(folder, "two.db"), [row("a", 21927, 2), row("b", 279, 5)]));
  await visit(page, `${url}experiences?size=1`);
  const boxes = page.locator("[data-token]");
  const folds = page.locator("article [aria-expanded]").filter({ hasText: /^(Fold|Show all)$/ });
  await expect(folds).toHaveText(["Show all", "Show all"]);
  for (const fold of await folds.all()) await fold.click();
  await expect(boxes).toHaveCount(400);
  for (const [key, first, text] of [
    ["]", "5", /^␣the/],
    ["[", "2", /^␣Hello/],
  ] as const) {
    await page.keyboard.press(key);
    await expect(boxes.first()).toHaveAttribute("data-token", first);
    await expect(boxes).toHaveText(Array(160).fill(text));
    await expect(folds).toHaveText(["Show all", "Show all"]);
  }
});

test("a page that was prefetched is fetched again once the run has changed", async ({ page, folder, serve }) => {
  const path = join(folder, "live.db");
  const rewarded = (reward: number) => ({ tokens: [279, 151645], promptLength: 1, reward, suffix: `r${reward}` });
  const { url, ready } = await serve(writeBuffer(path, [1, 3].map(rewarded)));
  await ready();
  // Chromium does not keep the body of every prefetch, so they are read on their way.
  const prefetched = [];
  await page.route(/page=2/, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response });
    prefetched.push(await response.text());
  });
  await visit(page, `${url}experiences?sort=reward&size=1`);
  await expect.poll(() => prefetched.join()).toContain("promptLength");
  writeBuffer(path, [rewarded(2)]);
  await expect(page.getByRole("button", { name: "Update this list" })).toBeVisible();
  await page.locator("a[rel=next]").click();
  await expect(page.locator("[data-experience]")).toHaveAttribute("data-experience", /r2$/);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("an experience is loaded while the pointer rests on its link, and the next while it is read", async ({ page }) => {
  const [first, second] = ids;
  const requested = [];
  page.on("request", (request) => requested.push(new URL(request.url()).searchParams.get("id")));
  await visit(page, "experiences");
  const title = page.locator("[data-experience] h2 a").first();
  expect(requested).not.toContain(first);
  await title.hover();
  await expect.poll(() => requested).toContain(first);
  await title.click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(first);
  await expect.poll(() => requested).toContain(second);
  await page.keyboard.press("j");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(second);
});
