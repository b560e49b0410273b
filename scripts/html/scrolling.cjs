// A new choice is shown from its start.

const assert = require("node:assert/strict");
const { report, filter, click } = require("./browser.cjs");
const profiles = require("./profiles.cjs");

const scrollAway = (locator) => locator.evaluate((element) => element.scrollTo(150, 1500));
const position = (locator) => locator.evaluate((element) => [element.scrollLeft, element.scrollTop]);

module.exports = async (check, sample) => {
  const [large, phone] = [report("large", profiles.large(400)), { viewport: { width: 400, height: 800 } }];

  async function assertRewinds(locator, choose) {
    await scrollAway(locator);
    assert.notDeepEqual(await position(locator), [0, 0]);
    await choose();
    assert.deepEqual(await position(locator), [0, 0]);
  }

  await check("a new kind or filter scrolls its table back", large, async (page) => {
    const probes = page.getByRole("grid", { name: "Probes" });
    await assertRewinds(probes, () => click(page, "Values"));
    await assertRewinds(probes, () => filter(page, "value"));
    await page.goto(`${large}#calls`);
    await assertRewinds(page.getByRole("treegrid"), () => filter(page, "app"));
    await page.goto(`${large}#source`);
    await assertRewinds(page.getByRole("grid", { name: "Files" }), () => filter(page, "file"));
  }, phone);

  await check("a wider filter keeps the chosen probe in sight", `${large}#probes?filter=value+150`, async (page) => {
    await filter(page, "");
    const [row, grid] = await Promise.all(['.selects [aria-selected="true"]', ".selects"].map((it) => page.locator(it).boundingBox()));
    assert.ok(row.y > grid.y && row.y + row.height <= grid.y + grid.height + 1);
  });

  await check("a new probe's details, and a link to a whole file, start at the top", `${sample}#probes?filter=%25`, async (page) => {
    await assertRewinds(page.locator(".details"), () => page.getByRole("grid", { name: "Probes" }).press("ArrowDown"));
    await page.goto(`${sample}#source`);
    await assertRewinds(page.locator(".listing"), () => page.goto(`${sample}#source/0`));
  }, { viewport: { width: 400, height: 600 } });
};
