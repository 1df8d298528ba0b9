import { expect, expectedRows, expectShown, test, visit } from "./dashboard";

const rows = expectedRows("grpo-run");

test("cards can be put in another order, and back", async ({ page }) => {
  await visit(page, "experiences?page=3");
  await page.getByLabel("Order").selectOption({ label: "Lowest reward" });
  const worstFirst = rows.toSorted((a, b) => a.reward - b.reward).map((row) => row.eid);
  await expectShown(page, worstFirst.slice(0, 5));
  await page.getByLabel("Order").selectOption({ label: "Source order" });
  await expect(page).not.toHaveURL(/sort=/);
});

test("an order from a link is named, though it is not on offer", async ({ page }) => {
  await visit(page, "experiences?sort=-metrics.accuracy");
  await expect(page.getByLabel("Order").locator(":checked")).toHaveText("Highest metrics.accuracy");
});

test("the keyboard can skip the header", async ({ page }) => {
  await visit(page, "experiences");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("button", { name: "Skip to the content" })).toBeFocused();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("combobox", { name: "Filter" })).toBeFocused();
});
