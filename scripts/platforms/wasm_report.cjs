// Runs tests/programs/wasm, whose path is the argument, and checks the profile that it hands over.

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");

const reports = [];
const report = (at, len) => reports.push(Buffer.from(wasm.memory.buffer, at, len).toString());
const compiled = new WebAssembly.Module(readFileSync(process.argv[2]));
const wasm = new WebAssembly.Instance(compiled, { host: { report } }).exports;
wasm.run();

const [csv, table] = reports;
const rows = csv.trim().split("\n").slice(1).map((line) => line.split(","));
const figures = rows.map(([kind, name, , , , count, sum]) => `${kind} ${name} ${count} ${sum}`);
assert.deepEqual(figures.sort(), [
  "block wasm::step 100 ",
  "histogram histogram 100 5050",
  "key key 100 5050",
  "time wasm::step 100 0",
  "value float 100 2525",
  "value late 100 5050",
  "value timer 100 0",
  "value value 100 5050",
]);
assert.match(table, /^value +100 +50\.5/m);
