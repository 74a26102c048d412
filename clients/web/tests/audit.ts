// The accessibility check of a page on a phone.
import { expect, type Locator, type Page } from "@playwright/test";
import axe from "axe-core";

export async function audit(page: Page, landmark: Locator): Promise<void> {
  await expect(landmark).toBeVisible();
  await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run()");
    expect(
      violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`),
      ),
    ).toEqual([]);
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
}
