// Prints how long the report takes to answer, with 100 probes and with 10,000. Each figure is the
// median of five, up to the next painted frame. `check-html.sh --time` runs this.

const { launch, report, visit } = require("./browser.cjs");
const { large } = require("./profiles.cjs");

/** Runs in the page. */
async function measure() {
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const find = (selector, text) => [...document.querySelectorAll(selector)].find((it) => it.textContent === text);
  await painted();
  const times = { open: performance.now() };
  const actions = {
    sort: () => find(".head button", "count").click(),
    filter: () => Object.assign(document.querySelector("input"), { value: "value 1" }).dispatchEvent(new Event("input")),
    "call tree": () => new Promise((resolve) => {
      addEventListener("hashchange", resolve);
      location.hash = "calls";
    }),
  };
  for (const [name, act] of Object.entries(actions)) {
    const start = performance.now();
    await act();
    await painted();
    times[name] = performance.now() - start;
  }
  return times;
}

async function main() {
  const browser = await launch();
  const table = {};
  for (const size of [100, 10_000]) {
    const [url, runs] = [report("timed", large(size)), []];
    while (runs.length < 5) await visit(browser, url, async (page) => runs.push(await page.evaluate(measure)));
    const median = (name) => Math.round(runs.map((run) => run[name]).sort((a, b) => a - b)[2]);
    table[`${size} probes`] = Object.fromEntries(Object.keys(runs[0]).map((name) => [`${name}, ms`, median(name)]));
  }
  console.table(table);
  await browser.close();
}

main();
