// The view of what qualifies the figures: notes, files without source, and the processes.

function runTime(run) {
  const date = new Date(Number(run.time_ms));
  return isNaN(date) ? "" : `${date.toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

// A note that applies to more than so many probes or files lists them only once it is unfolded.
const MOST_UNFOLDED = 12;

/** The `items` that have each value of `keyOf(item)`, as pairs of a value and its items. */
function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), groups.get(keyOf(item)) ?? []).get(keyOf(item)).push(item);
  return [...groups];
}

/** Each note in its general form, with all the probes that have it. */
function probeNotes() {
  return groupedBy(profile.probes.flatMap((probe) => (probe.notes ?? []).map((note) => ({ ...note, probe }))), (note) => note.general);
}

function fileNotes() {
  return groupedBy(profile.files.filter((file) => file.problem), (file) => file.problem);
}

function noteCount() {
  return profile.notes.length + probeNotes().length + fileNotes().length;
}

/** A sentence, above the things that it applies to. Each of the `items` is a link and what to say of it. */
function sharedNote(sentence, noun, items) {
  return make("details.note", { open: items.length <= MOST_UNFOLDED ? "" : null },
    make("summary", {}, sentence, " ", make("span.faint", {}, `(${counted(items.length, noun)})`)),
    make("ul", {}, items.map(([href, name, amount]) => make("li", {}, make("a.code", { href }, name), make("span.faint", {}, amount)))));
}

function notesView(section) {
  const part = (title, items) => items.length > 0 && [make("h3", {}, title), items];
  const columns = [
    { title: "program", text: (run) => run.program, value: (run) => run.program },
    { ...numberColumn("process", (run) => run.pid), text: (run) => String(run.pid) },
    { title: "taken", text: runTime, value: runTime },
  ];
  const runs = new Grid({ label: "Processes" }).setColumns(columns, profile.runs).setRows(profile.runs);
  runs.element.style.height = `${(Math.min(12, profile.runs.length) + 1.6) * ROW_HEIGHT}px`;
  const prose = make("div.prose", { tabindex: -1 },
    part("The profile", profile.notes.map((note) => make("p.note", {}, note))),
    part("Probes", probeNotes().map(([sentence, notes]) => {
      const items = sorted(notes, ({ probe }) => probe.brief, 1).map(({ probe, amount }) => [probeAddress(probe), probe.brief, notes.length > 1 && amount]);
      return sharedNote(notes.length > 1 ? sentence : notes[0].text, "probe", items);
    })),
    part("Files shown without their source", fileNotes().map(([problem, files]) =>
      sharedNote(`The file ${problem}`, "file", files.map((file) => [addressOf("source", [profile.files.indexOf(file)]), file.path])))),
    part("Blocks", profile.blocks ? [make("p", {}, profile.blocks.text)] : []),
    part("Timed functions", [profile.clock, profile.outside].filter(Boolean).map((text) => make("p", {}, text))),
    part("Marks", markLegend(profile.probes).map((sentence) => make("p", {}, sentence))),
    part("Processes", profile.runs.length ? [runs.element] : []));
  fill(section, prose);
  return { show() {}, state: () => [], focus: () => prose.focus() };
}
