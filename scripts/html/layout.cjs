// Names and figures can be read at every width.

const assert = require("node:assert/strict");
const { report, openView, click, press } = require("./browser.cjs");
const profiles = require("./profiles.cjs");

/** The titles of the columns that are wholly in sight. */
function columnsInSight(page) {
  return page.locator("section:not([hidden]) .head").first().evaluate((head) => {
    const [first, ...others] = [...head.children].map((cell) => [cell.textContent, cell.getBoundingClientRect()]);
    const isInSight = (left) => ([, box]) => box.left >= left - 1 && box.right <= innerWidth + 1;
    return [...[first].filter(isInSight(0)), ...others.filter(isInSight(first[1].right))].map(([title]) => title);
  });
}

/** Whether the last `letters` of the text in `locator` can be seen. */
function endIsInSight(locator, letters) {
  return locator.locator("bdi").evaluate((element, letters) => {
    const range = new Range();
    range.setStart(element.firstChild, element.textContent.length - letters);
    range.setEnd(element.firstChild, element.textContent.length);
    const [end, room] = [range, element.parentElement].map((it) => it.getBoundingClientRect());
    return end.left >= room.left - 1 && end.right <= Math.min(room.right, innerWidth) + 1;
  }, letters);
}

module.exports = async (check, sample) => {
  const chain = report("chain", profiles.chain(70, 12));

  for (const width of [400, 640]) {
    await check(`at ${width} px the keys reach every column, and the names stay`, sample, async (page) => {
      for (const [view, name, wanted] of [["Call tree", "function", "bytes"], ["Probes", "probe", "max"]]) {
        await openView(page, view);
        const seen = new Set(await columnsInSight(page));
        assert.ok(seen.has(view === "Probes" ? "count" : "total"), [...seen].join());
        for (let presses = 0; presses < 10; presses++) {
          await press(page, "ArrowRight");
          const now = await columnsInSight(page);
          assert.equal(now[0], name);
          now.forEach((title) => seen.add(title));
        }
        assert.ok(seen.has(wanted) && seen.has("where"), [...seen].join());
      }
    }, { viewport: { width, height: 800 } });
  }

  await check("at 1280 px every list fits, though a value has 20 digits", sample, async (page) => {
    for (const kind of ["Values", "Keys", "Calls", "Time", "Blocks", "All"]) {
      await click(page, kind);
      assert.equal((await columnsInSight(page)).at(-1), "where", kind);
      assert.ok(await endIsInSight(page.locator("#probes > .grid a").first(), "sample.rs:100".length), kind);
    }
    const shown = await columnsInSight(page);
    assert.deepEqual(["count", "mean", "min", "p50", "p99", "max", "total"].filter((title) => !shown.includes(title)), []);
  });

  for (const width of [400, 1280]) {
    await check(`at ${width} px a tree 70 deep keeps its names, and a zoomed frame is in sight`, `${chain}#calls`, async (page) => {
      await press(page, "End", ...Array(12).fill("ArrowUp"), "Enter");
      const row = page.locator('#calls [aria-selected="true"] .name');
      assert.match(await row.textContent(), /^70.*level69$/);
      assert.ok(await endIsInSight(row, "level69".length));
      await page.reload();
      await page.waitForFunction(() => [".frame.chosen", '[aria-selected="true"]'].every((selector) => {
        const element = document.querySelector(`#calls ${selector}`);
        const { x, y } = element?.getBoundingClientRect() ?? { x: 0, y: 0 };
        return element?.contains(document.elementFromPoint(x + 20, y + 12));
      }));
      assert.match(await page.locator(".frame.chosen").textContent(), /level69$/);
      assert.match(await page.locator('.frame[title$="leaf3"]').textContent(), /^(Type::)?leaf3$/);
    }, { viewport: { width, height: 800 } });
  }
};
