// Reads the profile and shows the view that the address names, such as #source/0/88.

const profile = JSON.parse(document.getElementById("profile").textContent);
for (const file of profile.files) file.marks = [];
profile.probes.forEach((probe, index) => {
  probe.index = index;
  for (const site of probe.sites) profile.files[site.file].marks.push({ probe, site });
});
for (const file of profile.files) file.marks.sort((a, b) => a.site.line - b.site.line);

// A view is built when first shown, and may give a function that goes to a place within it.
const views = [
  { id: "probes", title: "Probes", build: probesView },
  profile.tree.length > 0 && { id: "calls", title: "Call tree", build: callsView },
  { id: "source", title: "Source", build: sourceView },
  { id: "notes", title: noteCount() ? `Notes (${grouped(noteCount())})` : "Notes", build: notesView },
].filter(Boolean);

function route() {
  const [id, ...place] = location.hash.slice(1).split("/");
  const shown = views.find((view) => view.id === id) ?? views[0];
  for (const view of views) {
    view.section.hidden = view !== shown;
    if (view === shown) view.link.setAttribute("aria-current", "page");
    else view.link.removeAttribute("aria-current");
  }
  shown.goTo ??= shown.build(shown.section) ?? (() => {});
  if (place.length) shown.goTo(...place.map(Number));
}

function start() {
  const programs = [...new Set(profile.runs.map((run) => run.program))];
  const subject = programs.slice(0, 2).join(", ") + (programs.length > 2 ? ` and ${programs.length - 2} more` : "");
  const latest = profile.runs.map(runTime).sort().at(-1);
  for (const view of views) {
    view.link = make("a", { href: `#${view.id}` }, view.title);
    view.section = make("section", { id: view.id, "aria-label": view.title });
  }
  document.title = subject ? `${subject} · vprof` : "vprof";
  document.body.prepend(
    make("header", {},
      make("h1", {}, make("b", {}, "vprof"), subject),
      make("nav", {}, views.map((view) => view.link)),
      make("p", {}, profile.processes > 1 && `${grouped(profile.processes)} processes, the last at `, latest)),
    make("main", {}, views.map((view) => view.section)));
  addEventListener("hashchange", route);
  addEventListener("keydown", (event) => {
    const search = document.querySelector("section:not([hidden]) input");
    if (event.key !== "/" || !search || event.target === search) return;
    event.preventDefault();
    search.focus();
  });
  route();
}

start();
