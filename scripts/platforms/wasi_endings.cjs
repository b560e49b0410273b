// Runs the WASI command of tests/programs/wasm, whose path is the argument, and checks its reports.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { tmpdir } = require("node:os");
const { WASI } = require("node:wasi");

const compiled = new WebAssembly.Module(fs.readFileSync(process.argv[2]));

// Debian's wasi-libc is older than these two functions. In later ones they fail too.
const missing = { fchmod: () => -1, pthread_detach: () => -1 };

// Runs the command in a folder with the files of `before`, and gives its status and the text of
// each file that it left.
function run(args, env, before = {}) {
  const folder = fs.mkdtempSync(`${tmpdir()}/vprof-wasi-`);
  Object.entries(before).forEach(([name, text]) => fs.writeFileSync(`${folder}/${name}`, text));
  const stderr = fs.openSync(`${folder}/stderr`, "w");
  const preopens = { "/": folder };
  const wasi = new WASI({ version: "preview1", args: ["command", ...args], env, preopens, stderr });
  const imports = { ...wasi.getImportObject(), env: missing };
  const status = wasi.start(new WebAssembly.Instance(compiled, imports));
  const names = fs.readdirSync(folder, { recursive: true });
  const files = names.filter((name) => fs.statSync(`${folder}/${name}`).isFile());
  const texts = files.map((name) => [name, fs.readFileSync(`${folder}/${name}`, "utf8")]);
  fs.rmSync(folder, { recursive: true });
  return { status, files: Object.fromEntries(texts) };
}

const row = /^value +100 +50\.5/m;
for (const [args, expected] of [[[], 0], [["exit"], 3]]) {
  const { status, files } = run(args, {});
  assert.equal(status, expected);
  assert.match(files.stderr, row);
}

for (const before of [{}, { "out.csv": "an older report" }]) {
  const { files } = run([], { VPROF_OUT: "out.csv" }, before);
  assert.equal(files.stderr, "");
  assert.match(files["out.csv"], /^value,value,.*,100,5050,/m);
}

const { stderr, ...saved } = run([], { VPROF_OUT: "out/" }).files;
assert.equal(stderr, "");
assert.deepEqual(Object.values(saved).map((text) => JSON.parse(text).sites.length), [2]);

// There are no threads, so the report says that it could not follow the variable.
const periodic = run([], { VPROF_EVERY: "1s" }).files.stderr;
assert.match(periodic, /^vprof: .*VPROF_EVERY cannot be followed/);
assert.match(periodic, row);
