// Reads the profile and shows the view that the address names.
//
// A view is built when it is first shown, by a function that takes its section and `changed(isStep)`,
// which it calls whenever the reader has chosen something. That function returns:
//   show(place, options)  shows what an address says    state()   gives the place and the options
//   focus()               takes the keyboard            escape()  if present, says whether it used Escape

const profile = JSON.parse(document.getElementById("profile").textContent);
for (const file of profile.files) file.marks = [];
profile.probes.forEach((probe, index) => {
  probe.index = index;
  for (const site of probe.sites) {
    site.figures ??= probe.figures;
    // A census has all its rows at one place, and one of them stands for it in the source.
    if (probe.kind === "census" && !probe.unhit && !profile.censuses?.some((census) => census.probe === index)) continue;
    profile.files[site.file].marks.push({ probe, site });
  }
});
addBriefNames(profile.probes);
profile.files.forEach(arrangeMarks);

const views = [
  profile.probes.length > 0 && { id: "probes", title: "Probes", build: probesView },
  profile.tree.length > 0 && { id: "calls", title: "Call tree", build: callsView },
  profile.heap && { id: "heap", title: "Heap", build: heapView },
  profile.censuses && { id: "census", title: "Census", build: censusView },
  { id: "source", title: "Source", build: sourceView },
  { id: "notes", title: noteCount() ? `Notes (${grouped(noteCount())})` : "Notes", build: notesView },
].filter(Boolean);
let shownView;

/** Makes the view's tab lead back to what it shows now, and returns that address. */
function markTab(view) {
  const address = addressOf(view.id, ...view.built.state());
  view.link.setAttribute("href", address);
  return address;
}

function route() {
  dropDelayedAddress();
  const { view: id, place, options } = readAddress();
  const shown = views.find((view) => view.id === id) ?? views[0];
  for (const view of views) {
    view.section.hidden = view !== shown;
    if (view === shown) view.link.setAttribute("aria-current", "page");
    else view.link.removeAttribute("aria-current");
  }
  shown.built ??= shown.build(shown.section, (isStep) => writeAddress(markTab(shown), isStep));
  shown.built.show(place, options);
  markTab(shown);
  shownView = shown;
}

/** The keys that work wherever the focus is. */
function onPageKey(event) {
  const search = shownView.section.querySelector("input");
  if (event.key === "/" && search && !event.target.matches("input")) search.focus();
  else if (event.key !== "Escape" || !shownView.built.escape?.()) return;
  event.preventDefault();
}

function start() {
  const programs = [...new Set(profile.runs.map((run) => run.program))];
  const subject = programs.slice(0, 2).join(", ") + (programs.length > 2 ? ` and ${programs.length - 2} more` : "");
  const latest = profile.runs.map(runTime).sort().at(-1);
  for (const view of views) {
    view.link = make("a", { href: addressOf(view.id) }, view.title);
    view.section = make("section", { id: view.id, "aria-label": view.title });
  }
  document.title = subject ? `${subject} · vprof` : "vprof";
  document.body.prepend(
    make("header", {},
      make("h1", {}, make("b", {}, "vprof"), subject),
      make("nav", {}, views.map((view) => view.link)),
      profile.window
        ? make("p.window", {}, profile.window)
        : make("p", {}, profile.processes > 1 && `${grouped(profile.processes)} processes, the last at `, latest)),
    profile.warning ? make("p.note.warning", {}, profile.warning) : "",
    make("main", {}, views.map((view) => view.section)));
  addEventListener("hashchange", () => {
    route();
    shownView.built.focus();
  });
  addEventListener("click", finishAddress);
  addEventListener("keydown", onPageKey);
  route();
  // Until the page has loaded, the browser may still move the focus to suit the address.
  addEventListener("load", () => location.hash && shownView.built.focus());
}

start();
