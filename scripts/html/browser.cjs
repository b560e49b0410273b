// Opening a profile's report in Chromium, and reading its tables.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { writeFileSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const { CHROMIUM, VPROF, WORK } = process.env;

function launch() {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath: CHROMIUM, args });
}

/** Exports NAME.json, after saving `profile` there if it is given. */
function report(name, profile) {
  const [saved, page] = ["json", "html"].map((ending) => `${WORK}/${name}.${ending}`);
  if (profile) writeFileSync(saved, JSON.stringify(profile));
  writeFileSync(page, execFileSync(VPROF, ["show", saved, "--format", "html"], { maxBuffer: 1 << 28, stdio: "pipe" }));
  return pathToFileURL(page).href;
}

/** Runs `body` on the page, which must raise no error or dialog and request nothing but itself. */
async function visit(browser, url, body, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true, ...options });
  page.setDefaultTimeout(20_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url().split("#")[0] === url.split("#")[0] || faults.push(request.url()));
  try {
    await page.goto(url);
    await body(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** The rows of a table that have elements, each an object by the columns' titles. */
function rows(page, label) {
  return page.locator(`.grid[aria-label="${label}"]`).evaluate((grid) => {
    const texts = (row) => [...row.children].map((cell) => cell.textContent);
    const titles = texts(grid.querySelector(".head"));
    return [...grid.querySelector(".body").children].map((row) =>
      Object.fromEntries(texts(row).map((text, at) => [titles[at], text])));
  });
}

/** The terms and figures in the details of the chosen probe. */
function facts(page) {
  return page.locator(".facts dl > div").evaluateAll((pairs) =>
    Object.fromEntries(pairs.map((pair) => [...pair.children].map((part) => part.textContent))));
}

async function openView(page, title) {
  await page.locator("nav a", { hasText: title }).click();
  await page.locator(`section[aria-label^="${title}"]`).waitFor();
}

module.exports = { launch, report, visit, rows, facts, openView };
