// Moving about among callers and callees.

const assert = require("node:assert/strict");
const { report, rows, column, filter, press, goBack } = require("./browser.cjs");
const profiles = require("./profiles.cjs");

const ownNames = (names) => names.map((name) => name.replace(/^[▾▸]/, ""));

module.exports = async (check, sample) => {
  await check("Escape zooms out wherever the focus is, and so does Back", `${sample}#calls`, async (page) => {
    const frames = () => page.locator(".frame").count();
    const all = await frames();
    for (const leave of [() => page.locator("#calls input").press("Escape"), () => page.locator("nav a").first().press("Escape"), () => goBack(page)]) {
      await page.locator('.frame[title$="::scopes"]').click();
      assert.ok((await frames()) < all);
      await leave();
      assert.equal(await frames(), all);
    }
  });

  await check("a search keeps the callers and the callees of a match", `${sample}#calls`, async (page) => {
    await filter(page, "Parser::new");
    assert.deepEqual(ownNames(await column(page, "Call tree", "function")).slice(1), ["main", "Parser::new", "Lexer::new"]);
  });

  const forked = report("forked", profiles.forked());
  const frame = (page, name) => page.locator(`.frame[title="app::${name}"]`);
  const chosen = (page) => Promise.all([".readout .code", ".frame.chosen", '#calls [aria-selected="true"] bdi'].map((it) => page.locator(it).first().textContent()));

  await check("a click chooses its frame, though a search hid it and another is now under the pointer", `${forked}#calls`, async (page) => {
    await filter(page, "first");
    const { x, y } = await frame(page, "second").boundingBox();
    await page.mouse.click(x + 5, y + 5);
    await page.mouse.move(x + 6, y + 6);
    assert.match(await page.locator(".pointed").textContent(), /^app::inner/);
    assert.deepEqual(await chosen(page), ["app::second", "app::second", "second"]);
    await page.reload();
    assert.deepEqual(await chosen(page), ["app::second", "app::second", "second"]);
  });

  for (const name of ["second", "inner"]) {
    await check(`a double click zooms to its frame, ${name}, in one step`, `${forked}#calls`, async (page) => {
      await frame(page, name).dblclick();
      assert.deepEqual(await chosen(page), [`app::${name}`, `app::${name}`, name]);
      assert.equal(await page.evaluate(() => String(getSelection())), "");
      await goBack(page);
      assert.equal(await frame(page, "first").count(), 1);
    });
  }

  await check("a link to the tree and a search both go to a function's heaviest path", `${forked}#probes?filter=shared`, async (page) => {
    await page.getByRole("link", { name: "Show in the call tree" }).click();
    await page.locator(".readout", { hasText: "app::shared600 ns" }).waitFor();
    await filter(page, "");
    await press(page, "ArrowDown", "Home");
    await filter(page, "shar");
    assert.match(await page.locator(".readout").textContent(), /^app::shared600 ns/);
  });

  await check("callers and callees are links", `${sample}#probes?kind=time&filter=Parser::new`, async (page) => {
    const neighbours = page.getByRole("grid", { name: "Callers and callees" });
    await neighbours.getByRole("link", { name: "Lexer::new" }).click();
    await page.locator(".facts h2", { hasText: "Lexer::new" }).waitFor();
    assert.equal(await page.locator('#probes [aria-pressed="true"]').textContent(), "Time");
    await goBack(page);
    await neighbours.focus();
    await press(page, "Enter");
    await page.locator(".facts h2", { hasText: "::main" }).waitFor();
    await page.getByRole("link", { name: "Show in the call tree" }).click();
    await page.locator(".readout a", { hasText: "::main" }).waitFor();
  });

  await check("a recursive call has no time of its own", `${sample}#probes?filter=factorial`, async (page) => {
    const found = (await rows(page, "Callers and callees")).map((row) => [row["is a"], row.calls, row.time === "recursive"]);
    assert.deepEqual(found, [["caller", "1", false], ["caller", "4", true], ["callee", "4", true]]);
  });

  const shareOfScopes = async (page) => (await rows(page, "Call tree")).find((row) => row.function.endsWith("scopes")).share;
  await check("a focus leaves the shares as they were", `${sample}#calls`, async (page) => {
    const whole = await shareOfScopes(page);
    await page.goto(`${report("sample", null, "--focus", "*::scopes")}#calls`);
    assert.equal(await shareOfScopes(page), whole);
    assert.ok(!(await column(page, "Call tree", "function")).join().includes("factorial"));
  });
};
