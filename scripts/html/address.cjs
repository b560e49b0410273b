// The address follows what the reader chooses.

const assert = require("node:assert/strict");
const { rows, openView, filter, click, press, goBack } = require("./browser.cjs");

/** All that the reader can have chosen in the view that is shown. */
function chosen(page) {
  return page.locator("section:not([hidden])").evaluate((section) => {
    const texts = (selector) => [...section.querySelectorAll(selector)].map((element) => element.textContent);
    return {
      view: section.id,
      filter: section.querySelector("input").value,
      pressed: texts('[aria-pressed="true"], [aria-sort]'),
      row: texts('.selects [aria-selected="true"] > :first-child'),
      shown: texts("h2, .line.chosen .number, .frame"),
    };
  });
}

async function assertSurvivesReload(page) {
  const before = await chosen(page);
  await page.reload();
  assert.deepEqual(await chosen(page), before);
  return before;
}

const focused = (page) => page.evaluate(() => document.activeElement.getAttribute("aria-label"));

module.exports = async (check, sample) => {
  await check("a reload keeps the probe, the kind, the filter and the order", sample, async (page) => {
    await click(page, "Values");
    await filter(page, "n %");
    await click(page, "mean");
    await page.getByRole("grid", { name: "Probes" }).press("End");
    const { pressed, row } = await assertSurvivesReload(page);
    assert.deepEqual([pressed, row], [["Values", "mean"], ["n % 4 == 0"]]);
  });

  await check("a reload keeps the zoom and the measure, and the file and its line", sample, async (page) => {
    await openView(page, "Call tree");
    await click(page, "Bytes");
    await page.locator('.frame[title$="::scopes"]').click();
    assert.deepEqual((await assertSurvivesReload(page)).pressed, ["Bytes"]);
    await openView(page, "Source");
    await filter(page, "sample");
    await page.locator(".line", { hasText: "fn factorial" }).locator(".number").click();
    await assertSurvivesReload(page);
    assert.match(await page.locator(".line.chosen").textContent(), /fn factorial/);
  });

  await check("Back returns to the probe that was left, with the keyboard on it", sample, async (page) => {
    await page.getByRole("gridcell", { name: "cube" }).click();
    await press(page, "ArrowDown");
    const left = await chosen(page);
    await press(page, "Enter");
    await page.locator(".line.chosen").waitFor();
    await goBack(page);
    assert.deepEqual([await chosen(page), await focused(page)], [left, "Probes"]);
    await click(page, "Time");
    await goBack(page);
    assert.deepEqual(await chosen(page), left);
    await openView(page, "Notes");
    await openView(page, "Probes");
    assert.deepEqual(await chosen(page), left);
  });

  await check("a key that is held down still ends at the right address", sample, async (page) => {
    await page.getByRole("grid", { name: "Probes" }).evaluate((grid) => {
      const keys = [...Array(200).fill(["ArrowDown", "ArrowUp"]).flat(), "End", "Enter"];
      keys.forEach((key) => grid.dispatchEvent(new KeyboardEvent("keydown", { key })));
    });
    await page.locator(".line.chosen").waitFor();
    await goBack(page);
    assert.deepEqual((await chosen(page)).row, [(await rows(page, "Probes")).at(-1).probe]);
  });

  await check("an address that names nothing shows the view as it opens", sample, async (page) => {
    for (const hash of ["probes/length?kind=x&sort=-y", "calls/-1?zoom=1e9&by=toString", "source/99/x", "%zz?%"]) {
      await page.goto(`${sample}#${hash}`);
      await page.reload();
      assert.equal((await chosen(page)).row.length, 1, hash);
    }
  });
};
