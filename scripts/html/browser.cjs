// Opening a profile's report in Chromium, and reading its tables.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { writeFileSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const { CHROMIUM, VPROF, WORK } = process.env;
let reports = 0;

function launch() {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath: CHROMIUM, args });
}

/** Exports NAME.json, after saving `profile` there if it is given. */
function report(name, profile, ...options) {
  const [saved, page] = [`${WORK}/${name}.json`, `${WORK}/report${reports++}.html`];
  if (profile) writeFileSync(saved, JSON.stringify(profile));
  writeFileSync(page, vprof("show", saved, "--format", "html", ...options));
  return pathToFileURL(page).href;
}

/** The output of the command. */
function vprof(...words) {
  return execFileSync(VPROF, words, { maxBuffer: 1 << 28, stdio: "pipe", encoding: "utf8" });
}

/** Runs `body` on the page, which must raise no error or dialog and request nothing but itself. */
async function visit(browser, url, body, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true, ...options });
  page.setDefaultTimeout(20_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.isNavigationRequest() && request.url().startsWith(`${pathToFileURL(WORK)}/report`) || faults.push(request.url()));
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

async function column(page, label, title) {
  return (await rows(page, label)).map((row) => row[title]);
}

function filter(page, text) {
  return page.locator("section:not([hidden]) input").first().fill(text);
}

/** Presses a button of the toolbar, or the title of a column. */
function click(page, name) {
  return page.getByRole("button", { name: new RegExp(`^${name}( [↑↓])?$`) }).first().click();
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Goes back, and waits until the page has followed. */
function goBack(page) {
  return page.evaluate(() => new Promise((resolve) => {
    addEventListener("hashchange", () => resolve(), { once: true });
    history.back();
  }));
}

module.exports = { launch, report, vprof, visit, rows, column, facts, openView, filter, click, press, goBack };
