// The view of a census.

const assert = require("node:assert/strict");
const { report, rows, column, openView, press, goBack } = require("./browser.cjs");

const library = report("census", require("../../tests/fixtures/v3-census.json"));
const frame = (page, name) => page.locator(`#census .frame[title="${name}"]`);
const width = async (page, name) => (await frame(page, name).boundingBox()).width;

module.exports = async (check) => {
  await check("a census is a picture of its bytes, from type to field", `${library}#census`, async (page) => {
    const [whole, owner] = [await width(page, "library"), await width(page, "sample::Library")];
    const row = (await rows(page, "Census")).find((row) => row["type and field"] === "Library");
    assert.ok(Math.abs((100 * owner) / whole - parseFloat(row.share)) < 0.5, `${owner} ${whole} ${row.share}`);
    await frame(page, "sample::Book").click();
    assert.ok((await width(page, "sample::Book.title")) > 0.99 * whole);
    const fields = ["Book", ".title", ".author", ".pages", ".cover"];
    assert.deepEqual(await column(page, "Census", "type and field"), fields);
    await page.reload();
    assert.deepEqual(await column(page, "Census", "type and field"), fields);
    await press(page, "Escape");
    assert.equal(await frame(page, "sample::Library").count(), 1);
    await goBack(page);
    assert.equal(await frame(page, "sample::Library").count(), 0);
  });

  await check("a saving leads to its field, and that to its distribution", `${library}#census`, async (page) => {
    assert.match(await page.locator("#census .legend").textContent(), /dyn core::fmt::Debug \(2\).*Library\.lock \(2\)/);
    await page.getByRole("link", { name: /^Book\.pages: every value fits in u8/ }).click();
    await page.locator("#census .readout").getByRole("link", { name: "sample::Book.pages" }).click();
    await page.locator(".facts h2", { hasText: "sample::Book.pages" }).waitFor();
    await page.locator(".chart").press("End");
    assert.equal(await page.locator(".chart [aria-live]").textContent(), "103: 3,000 hits, 25.0%");
    await openView(page, "Source");
    assert.equal(await page.locator("#source").getByText("Book.pages").count(), 0);
  });
};
