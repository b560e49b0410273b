// The html report as a reader uses it. check-html.sh runs this.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { launch, report, visit, rows, column, facts, openView, filter, click, press } = require("./browser.cjs");
const profiles = require("./profiles.cjs");

const VIEWS = ["Probes", "Call tree", "Source", "Notes"];
const sample = report("sample");

test("the html report", async (suite) => {
  const browser = await launch();
  suite.after(() => browser.close());
  const check = (name, url, body, options) => suite.test(name, () => visit(browser, url, body, options));

  for (const topic of ["address", "layout", "figures", "tree", "keys", "source", "scrolling", "census", "heap"]) await require(`./${topic}.cjs`)(check, sample);

  await check("wide figures are exact, and sort exactly", sample, async (page) => {
    await click(page, "max");
    const [first, second] = await rows(page, "Probes");
    assert.deepEqual([first.probe, second.probe], ["widest", "just below"]);
    assert.deepEqual([second.mean, second.total], ["1.845e19", "1.845e22"]);
    await page.getByRole("gridcell", { name: "just below" }).click();
    const { mean, total } = await facts(page);
    assert.deepEqual([mean, total], [2n ** 64n - 2n, 1000n * (2n ** 64n - 2n)].map((it) => it.toLocaleString("en")));
    await click(page, "max");
    const rising = await column(page, "Probes", "probe");
    assert.equal(rising.indexOf("widest"), rising.indexOf("just below") + 1);
  });

  await check("the table filters by words and by kind", sample, async (page) => {
    await filter(page, " NEW  sample.rs ");
    assert.deepEqual(await column(page, "Probes", "count"), ["2", "1"]);
    await filter(page, (await rows(page, "Probes"))[1].where);
    assert.deepEqual(await column(page, "Probes", "count"), ["1"]);
    await filter(page, "no such probe");
    assert.ok(await page.getByText("Nothing matches.").first().isVisible());
    await filter(page, "");
    await click(page, "Histograms");
    assert.deepEqual(await column(page, "Probes", "count"), ["1,000"]);
  });

  await check("each kind of probe has its details", sample, async (page) => {
    await filter(page, "n % 10");
    assert.deepEqual(await facts(page), { count: "1,000", mean: "4.5", total: "4,500", min: "0", max: "9", sd: "2.87", p50: "4", p90: "8", p99: "9" });
    await page.locator(".chart").press("End");
    assert.equal(await page.locator(".chart [aria-live]").textContent(), "9: 100 hits, 10.0%");
    await filter(page, "n % 4");
    assert.deepEqual(await column(page, "value", "share"), ["25.0%", "75.0%"]);
    await filter(page, "cube");
    assert.equal((await facts(page)).p50, "~124,000,000");
    await filter(page, "hooked");
    assert.equal((await facts(page))["i64var[1]"], "9,223,372,036,854,775,807");
    await filter(page, "sine");
    assert.match(await page.locator(".facts .note").textContent(), /1 NaN/);
    await filter(page, "n % 12");
    assert.deepEqual((await column(page, "key", "max")).slice(0, 5), ["996", "997", "998", "999", "988"]);
    await filter(page, "::Lexer::new");
    assert.deepEqual(await column(page, "Callers and callees", "calls"), ["1", "1"]);
    await filter(page, "");
    await page.getByRole("button", { name: "Histograms" }).click();
    const ranges = (await rows(page, "range")).map((row) => `${row.range}: ${row.count}`);
    assert.deepEqual(ranges, ["< 10: 10", "10 .. 100: 90", ">= 100: 900"]);
  });

  await check("the keyboard leads from a probe to its line, and back", sample, async (page) => {
    await press(page, "/");
    await page.keyboard.type("::new");
    await press(page, "ArrowDown", "ArrowDown");
    assert.match(await page.locator(".facts h2").textContent(), /Parser::new$/);
    await press(page, "Enter");
    assert.match(await page.locator(".line.chosen").textContent(), /fn new\(\) -> Parser/);
    await page.locator(".line", { hasText: "n * n * n" }).locator("a").press("Enter");
    await page.locator(".facts h2", { hasText: "cube" }).waitFor();
  });

  await check("the call tree folds, and the flame graph zooms", `${sample}#calls`, async (page) => {
    const width = async (name) => (await page.locator(".frame", { hasText: name }).first().boundingBox()).width;
    await filter(page, "factorial");
    assert.deepEqual(await column(page, "Call tree", "calls"), ["", "1", "1", "4"]);
    await press(page, "ArrowDown", "Enter");
    assert.equal(await width("factorial"), await width("all threads"));
    await press(page, "ArrowLeft", "Escape");
    assert.equal((await rows(page, "Call tree")).length, 3);
    await page.getByRole("button", { name: "Allocations" }).click();
    const [all, , factorial] = await column(page, "Call tree", "allocations");
    const drawn = (await width("factorial")) / (await width("all threads"));
    assert.equal(factorial, "5");
    assert.ok(Math.abs(drawn - 5 / all.replaceAll(",", "")) < 0.002);
  });

  await check("the source has counts, and marks what never ran", `${sample}#source`, async (page) => {
    const margin = (hasText) => page.locator(".line", { hasText }).locator(".count").textContent();
    assert.equal(await margin('0 => "even"'), "500");
    assert.equal(await margin("beyond the sample"), "never");
    assert.equal(await margin("let parity"), "* 1,000");
    assert.equal(await margin("<b>odd</b>"), "500");
  });

  await check("every probe and view can be shown, even on a phone", sample, async (page) => {
    const grid = page.getByRole("grid", { name: "Probes" });
    for (let left = await grid.getAttribute("aria-rowcount"); left > 0; left--) {
      assert.doesNotMatch(await page.locator(".details").innerHTML(), /undefined|null|Infinity|NaN(?! counted)/);
      await grid.press("ArrowDown");
    }
    for (const view of VIEWS) {
      await openView(page, view);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, view);
    }
  }, { viewport: { width: 390, height: 800 } });

  for (const colorScheme of ["light", "dark"]) {
    await check(`text stands out from its ground in ${colorScheme}`, sample, async (page) => {
      for (const view of VIEWS) {
        await openView(page, view);
        assert.deepEqual(await page.evaluate(dimText), []);
      }
    }, { colorScheme });
  }

  const markup = `</script><!--<img src=x onerror=alert(1)>"'&amp;{data}`;
  await check("markup in any text stays text", report("markup", profiles.everywhere(markup)), async (page) => {
    assert.deepEqual(await column(page, "key", "key"), [markup]);
    for (const view of VIEWS) {
      await openView(page, view);
      assert.ok((await page.locator("section:not([hidden])").textContent()).includes(markup), view);
    }
    assert.equal(await page.locator("img").count(), 0);
    assert.ok((await page.locator("#source .note").textContent()).startsWith(`${markup} is missing`));
  });

  await check("10,000 probes make few elements", report("large", profiles.large(10_000)), async (page) => {
    await click(page, "count");
    assert.equal((await rows(page, "Probes"))[0].count, "320,000");
    await page.getByRole("grid", { name: "Probes" }).press("End");
    assert.equal(await page.locator(".facts h2").textContent(), `app::${(await rows(page, "Probes")).at(-1).probe}`);
    await filter(page, "value 4321");
    assert.equal(await page.getByRole("status").textContent(), "1 of 10,000 probes");
    for (const view of VIEWS) await openView(page, view);
    assert.ok((await page.locator("*").count()) < 5000);
  });

  await check("a tree may be 60,000 calls deep", `${report("deep", profiles.deep(60_000))}#calls`, async (page) => {
    await page.getByRole("treegrid").press("End");
    await press(page, "Enter");
    assert.match(await page.locator(".readout").textContent(), /1 ns, <0.1%/);
  });
});

/** Runs in the page: the visible texts whose contrast is below the 4.5 that WCAG asks for. */
function dimText() {
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  function ground(element) {
    const [red, green, blue, alpha = 1] = channels(getComputedStyle(element).backgroundColor);
    const below = alpha < 1 ? ground(element.parentElement) : [0, 0, 0];
    return [red, green, blue].map((value, at) => value * alpha + below[at] * (1 - alpha));
  }
  function luminance(colour) {
    const [red, green, blue] = colour.map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  }
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeValue?.trim());
  return [...document.querySelectorAll("header *, section:not([hidden]) *")].filter(hasText).filter((element) => {
    const ratio = luminance(channels(getComputedStyle(element).color)) / luminance(ground(element));
    return Math.max(ratio, 1 / ratio) < 4.5;
  }).map((element) => element.textContent);
}
