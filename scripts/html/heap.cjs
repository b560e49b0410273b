// The view of the heap.

const assert = require("node:assert/strict");
const { report, rows, column, click } = require("./browser.cjs");

const sample = report("heap", require("../../tests/fixtures/v3.json"));
const LINES = "Lines that allocate";

module.exports = async (check) => {
  await check("the heap has its peak marked, above the lines that held it", `${sample}#heap`, async (page) => {
    assert.equal(await page.locator("#heap .step.peak").count(), 1);
    assert.match(await page.locator("#heap .step.peak").textContent(), /3\.98 kB/);
    const [first] = await rows(page, LINES);
    assert.deepEqual([first.function, first["at peak"], first.live, first.resizes], ["keep", "3,000", "6,000", "2"]);
    await click(page, "allocs");
    await page.reload();
    assert.equal((await column(page, LINES, "function"))[0], "churn");
  });

  await check("the flame graph of the peak is as wide as the bytes", `${sample}#heap`, async (page) => {
    await page.getByRole("link", { name: "Flame graph of the peak" }).click();
    const width = async (name) => (await page.locator(`.frame[title="sample::${name}"]:visible`).boundingBox()).width;
    assert.ok(Math.abs((await width("keep")) / (await width("main")) - 3000 / 3376) < 0.01);
  });
};
