// The table of a probe's keys.

const assert = require("node:assert/strict");
const { report, column, press } = require("./browser.cjs");
const profiles = require("./profiles.cjs");

/** Runs in the page: whether `wanted` is in a part of `cell` that can be seen, and not under an ellipsis. */
function showsText(cell, wanted) {
  const part = [...cell.querySelectorAll(".cut")].find((it) => it.textContent.includes(wanted));
  const range = new Range();
  range.setStart(part.firstChild, 0);
  range.setEnd(part.firstChild, part.textContent.indexOf(wanted) + wanted.length + 1);
  return range.getBoundingClientRect().right <= Math.min(...[part, cell].map((it) => it.getBoundingClientRect().right));
}

module.exports = async (check) => {
  const urls = report("urls", profiles.longKeys(300));
  const pages = async (page) => (await column(page, "key", "key")).map((key) => Number(key.match(/page(\d+)/)[1]));
  const whole = (page) => page.locator(".whole-key").textContent();

  await check("keys can be searched, also for a slash", urls, async (page) => {
    await page.getByLabel("Find a key").pressSequentially("/PAGE29");
    assert.deepEqual(await pages(page), [299, 298, 297, 296, 295, 294, 293, 292, 291, 290, 29]);
    assert.equal(await page.locator(".panel .toolbar p").textContent(), "11 of 300 keys");
    await press(page, "Enter", "End");
    assert.match(await whole(page), /page29.html/);
  });

  for (const width of [400, 1280]) {
    await check(`at ${width} px a long key shows what sets it apart in its row, and all of it when chosen`, urls, async (page) => {
      const cell = page.getByRole("gridcell", { name: "page297.html" });
      await cell.click();
      assert.ok(await cell.evaluate(showsText, "e297"));
      assert.equal(await whole(page), `https://example.org/${"folder/".repeat(25)}page297.html?${"more&".repeat(10)}`);
      assert.ok(await page.locator(".whole-key").evaluate((key) => key.scrollWidth <= key.clientWidth));
    }, { viewport: { width, height: 800 } });
  }

  await check("a reload keeps the order of the keys, their filter and the chosen one", urls, async (page) => {
    await page.getByLabel("Find a key").fill("page1");
    await page.locator(".panel").getByRole("button", { name: "key" }).click();
    await page.getByRole("gridcell", { name: "page11.html" }).click();
    await page.reload();
    assert.deepEqual((await pages(page)).slice(0, 3), [1, 10, 11]);
    assert.match(await whole(page), /page11.html/);
    await page.getByRole("gridcell", { name: "referrer" }).click();
    assert.equal((await pages(page))[0], 299);
  });
};
