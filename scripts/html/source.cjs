// Several blocks on one line.

const assert = require("node:assert/strict");
const { writeFileSync } = require("node:fs");
const { report, column } = require("./browser.cjs");
const profiles = require("./profiles.cjs");

const { WORK } = process.env;

/** The text of a line, with each block's count in brackets where it is drawn. */
function withCounts(line) {
  return line.locator(".text").evaluate((text) =>
    [...text.childNodes].map((node) => (node.matches?.(".block") ? `[${node.ariaLabel}]` : node.textContent)).join(""));
}

module.exports = async (check, sample) => {
  await check("each block of a line has its own count", `${sample}#source`, async (page) => {
    const line = page.locator(".line", { hasText: "let parity" });
    assert.equal(await withCounts(line), "    [1,000]let parity = if n < 5000 { [1,000]n % 2 } else { [never]2 };");
    assert.equal(await page.locator(".line", { hasText: '0 => "even"' }).locator(".block").count(), 0);
  });

  await check("a block's link leads to it among those of its line", `${sample}#probes?kind=block`, async (page) => {
    const places = await column(page, "Probes", "where");
    assert.equal(new Set(places).size, places.length);
    await page.getByRole("grid", { name: "block" }).getByRole("link", { name: "2 };", exact: true }).click();
    assert.equal(await page.locator(".block.chosen").getAttribute("aria-label"), "never");
  });

  writeFileSync(`${WORK}/wide.rs`, '\ufeffif f("🦀\u202e") { a } else { b }\r\n');
  const wide = (path) => report("wide", profiles.blocks(path, [14, 3], [25, 0]), "--source-root", WORK);
  await check("the counts stand right after wide and escaped letters", `${wide("wide.rs")}#source`, async (page) => {
    assert.equal(await withCounts(page.locator(".line")), 'if f("🦀\\u{202e}") { [3]a } else { [never]b }');
  });

  await check("without the source, a block is known by its column", `${wide("gone.rs")}#source`, async (page) => {
    assert.equal(await withCounts(page.locator(".line")), "app::f[column 14: 3][column 25: never]");
  });
};
