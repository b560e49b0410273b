// The view of what qualifies the figures: notes, files without source, and the processes.

function runTime(run) {
  const date = new Date(Number(run.time_ms));
  return isNaN(date) ? "" : `${date.toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

/** Each note on a probe, with all the probes that have it. */
function probeNotes() {
  const probesOf = new Map();
  for (const probe of profile.probes) {
    for (const note of probe.notes ?? []) probesOf.set(note, probesOf.get(note) ?? []).get(note).push(probe);
  }
  return [...probesOf];
}

function noteCount() {
  const { notes, files } = profile;
  return notes.length + probeNotes().length + files.filter((file) => file.problem).length;
}

function notesView(section) {
  const part = (title, items) => items.length > 0 && [make("h3", {}, title), items];
  const blocks = profile.files.flatMap(blocksOf);
  const columns = [
    { title: "program", text: (run) => run.program, value: (run) => run.program },
    { ...figureColumn("process", (run) => run.pid), text: (run) => String(run.pid) },
    { title: "taken", text: runTime, value: runTime },
  ];
  const runs = new Grid({ label: "Processes" }).setColumns(columns, profile.runs).setRows(profile.runs);
  runs.element.style.height = `${(Math.min(12, profile.runs.length) + 1.6) * ROW_HEIGHT}px`;
  const prose = make("div.prose", { tabindex: -1 },
    part("The profile", profile.notes.map((note) => make("p.note", {}, note))),
    part("Probes", probeNotes().map(([note, probes]) => make("p.note", {}, `${note}: `,
      probes.map((probe, at) => [at > 0 && ", ", make("a.code", { href: probeAddress(probe) }, probe.brief)])))),
    part("Files shown without their source", profile.files.filter((file) => file.problem).map((file) =>
      make("p.note", {}, file.problem))),
    part("Blocks", blocks.length ? [make("p", {}, blockTotals(blocks))] : []),
    part("Timed functions", [profile.clock, profile.outside].filter(Boolean).map((text) => make("p", {}, text))),
    part("Marks", markLegend(profile.probes).map((sentence) => make("p", {}, sentence))),
    part("Processes", profile.runs.length ? [runs.element] : []));
  fill(section, prose);
  return { show() {}, state: () => [], focus: () => prose.focus() };
}
