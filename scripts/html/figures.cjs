// The page has the figures and the notes that the text formats have.

const assert = require("node:assert/strict");
const { report, vprof, rows, column, facts, openView, filter, click } = require("./browser.cjs");
const profiles = require("./profiles.cjs");

const { WORK } = process.env;
const shownText = (page) => page.locator("section:not([hidden])").innerText();

module.exports = async (check, sample) => {
  const { sites } = require(`${WORK}/sample.json`);
  const timed = sites.filter((site) => site.kind === "time");

  await check("Time is the flat profile", sample, async (page) => {
    await click(page, "Time");
    const [first, ...others] = await rows(page, "Probes");
    const times = timed.map((site) => site.self_ns ?? 0);
    const [most, all] = [Math.max(...times), times.reduce((a, b) => a + b)];
    assert.ok(timed[times.indexOf(most)].name.endsWith(first.function));
    assert.equal(first.share, `${((100 * most) / all).toFixed(1)}%`);
    const shares = others.map((row) => parseFloat(row.share) || 0);
    assert.deepEqual(shares, shares.toSorted((a, b) => b - a));
  });

  await check("Calls has the timed functions too", sample, async (page) => {
    await click(page, "Calls");
    const calls = Object.fromEntries((await rows(page, "Probes")).map((row) => [row.function.split("::").at(-1), row.calls]));
    assert.deepEqual([calls.classify, calls.factorial, calls.uncalled], ["1,000", "5", "0"]);
  });

  await check("the marks are explained where they appear", sample, async (page) => {
    assert.match(await shownText(page), /~ marks an estimate.*\* marks a probe with notes/);
    await openView(page, "Call tree");
    assert.match(await shownText(page), /allocations and bytes include the callees/);
    await openView(page, "Source");
    assert.match(await shownText(page), /\* marks a line that ran/);
  });

  const spread = report("spread", profiles.spread());
  await check("keys have their weights and quantiles, and integers come in numeric order", `${spread}#probes?kind=key`, async (page) => {
    const keys = (await rows(page, "key")).map((row) => [row.key, row.share, row["of total"], row.p50, row.p99, row.sd]);
    assert.deepEqual(keys, [["50", "25.0%", "95.2%", "200", "200", "0"], ["100", "75.0%", "4.8%", "2", "6", "1.89"]]);
    assert.equal((await facts(page)).p99, "200");
    assert.equal(await page.locator(".details svg").count(), 2);
  });

  await check("a pair has its correlation and its sides", `${spread}#probes?kind=pair`, async (page) => {
    const [pair] = await rows(page, "Probes");
    assert.deepEqual([pair.count, pair.r, pair.slope, pair["mean y"]], ["4", "0.500", "1.5", "20"]);
    assert.deepEqual(await rows(page, "Sides"), [{ side: "x", mean: "10", sd: "1" }, { side: "y", mean: "20", sd: "3" }]);
  });

  await check("names sort as people count, and a function's values stand together", `${spread}#probes?kind=value`, async (page) => {
    const shown = (await rows(page, "Probes")).map((row) => [row.probe, row.shape]);
    assert.deepEqual(shown, [["d=2", ""], ["d=10", ""], ["busy(n)", "always 7"], ["busy loop", ""], ["rare(n)", ""]]);
  });

  const troubled = report("troubled", profiles.troubled("scripts/exports/sample.rs"));
  await check("every note of the table is on the page", `${troubled}#notes`, async (page) => {
    const [notes, table] = [await shownText(page), vprof("show", `${WORK}/troubled.json`)].map((text) => text.replace(/\s+/g, " "));
    for (const note of ["counted in only 1 of 2 runs", "the tree reached its limit", "3 NaN counted apart", "folded into (other)", "profile's own"]) {
      assert.ok(table.includes(note) && notes.includes(note), note);
    }
    assert.match(notes, /last panic of app, process 8, was in app::serve ← app::main/);
  });

  await check("a line that had only a NaN ran, in a file that is missing", `${troubled}#source/0`, async (page) => {
    const file = (name) => page.getByRole("gridcell", { name }).click();
    await file("gone.rs");
    assert.match(await page.locator("#source .note").textContent(), /gone.rs is missing/);
    assert.deepEqual(await page.locator(".line .count").allTextContents(), ["2", "7", "0", "never"]);
    assert.match(await page.locator(".line.unrun").textContent(), /unreached: never hit/);
    await file("sample.rs");
    assert.match(await page.locator("#source .note").textContent(), /has changed/);
    assert.deepEqual(await page.locator(".line .text").allTextContents(), ["word: keys: over 4,096"]);
  });

  await check("futures, folded keys, a cut tree and what was allocated outside", troubled, async (page) => {
    await filter(page, "serve");
    const serve = await facts(page);
    assert.deepEqual([serve["futures started"], serve["futures finished"], serve.waiting], ["7", "5", "2.00 ms"]);
    await filter(page, "word");
    const keys = (await rows(page, "key")).map((row) => [row.key, row.count, row["missed, at most"]]);
    assert.deepEqual(keys, [["the", "90", "2"], ["(other)", "10", ""]]);
    await openView(page, "Call tree");
    const paths = (await rows(page, "Call tree")).map((row) => [row.function.replace("▾", ""), row.share, row.allocations]);
    assert.deepEqual(paths, [
      ["all threads", "100.0%", "40"],
      ["main", "100.0%", "10"],
      ["serve", "60.0%", "6"],
      ["(other paths)", "30.0%", "0"],
      ["(outside timed functions)", "", "30"],
    ]);
    assert.match(await shownText(page), /Allocations were counted in only 1 of 2 runs. The tree reached its limit/);
  });

  await check("a note is said once, with the probes or files that it applies to", `${report("untimed", profiles.untimed(109))}#notes`, async (page) => {
    const notes = page.locator("details.note");
    const [untimed, missing, ...others] = await notes.locator("summary").allTextContents();
    assert.deepEqual([untimed, others], ["calls too short to time, whose time is in the callers (109 probes)", []]);
    assert.match(missing, /is missing.* \(109 files\)$/);
    await notes.first().click();
    assert.equal(await notes.first().locator("li").nth(6).textContent(), "f67 calls");
  });

  await check("a timed function's mean is that of the table, which leaves out untimed calls", `${report("untimed", null)}#probes?kind=time&filter=f108`, async (page) => {
    assert.equal((await rows(page, "Probes"))[0]["self/call"], "0.91 ns");
  });

  const unoptimised = profiles.forked();
  unoptimised.runs[0].build = { target: "x86_64 linux", optimised: false, debug_assertions: true };
  await check("the first screen says that times are from an unoptimised build", report("unoptimised", { ...unoptimised, version: 3 }), async (page) => {
    assert.match(await page.locator("body > .warning").textContent(), /unoptimised build; use --release/);
  });

  report("earlier", profiles.running(1));
  await check("a window has its length, rates and marks", report("later", profiles.running(5), "--since", `${WORK}/earlier.json`), async (page) => {
    assert.match(await page.locator("header").textContent(), /Window of 4.00 s/);
    const [size] = await rows(page, "Probes");
    assert.deepEqual([size.count, size["hits/s"], size.mean, size.min, size.max], ["400", "100", "1,000", "~1,000", "~1,003"]);
    await openView(page, "Source");
    assert.doesNotMatch(await shownText(page), /never/);
  });
};
