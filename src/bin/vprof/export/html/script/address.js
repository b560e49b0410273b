// The page's address, which holds all that the reader has chosen, so that reloading, going back and
// sending the link all show the same thing.
//
// An address such as #probes/12?kind=time&filter=parse has a view, a *place* in that view, which is
// a list of numbers, and options.

// Browsers refuse more than 100 changes of the history in ten seconds, which a held key can reach.
const PROMPT_CHANGES = 60;
const CHANGE_DELAY = 300;
const changeTimes = [];
let delayedChange = null;

function readAddress() {
  const [path, ...query] = location.hash.slice(1).split("?");
  const [view, ...place] = path.split("/");
  return { view, place: place.map(Number), options: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/** Parts that are null or empty are left out. */
function addressOf(view, place = [], options = {}) {
  const isGiven = (part) => part != null && part !== "";
  const query = String(new URLSearchParams(Object.entries(options).filter(([, value]) => isGiven(value))));
  return `#${[view, ...place.filter(isGiven)].join("/")}${query && "?"}${query}`;
}

/** Puts `address` in the address bar. Back undoes it if it `isStep`. */
function writeAddress(address, isStep) {
  if (isStep) {
    finishAddress();
    if (address !== location.hash) history.pushState(null, "", address);
    return;
  }
  while (changeTimes[0] < performance.now() - 10_000) changeTimes.shift();
  delayedChange = { address, timer: delayedChange?.timer ?? setTimeout(finishAddress, CHANGE_DELAY) };
  if (changeTimes.length < PROMPT_CHANGES) finishAddress();
}

/** Makes the change that was delayed, if there is one. It must come before any link is followed. */
function finishAddress() {
  if (!delayedChange) return;
  history.replaceState(null, "", delayedChange.address);
  changeTimes.push(performance.now());
  dropDelayedAddress();
}

function dropDelayedAddress() {
  clearTimeout(delayedChange?.timer);
  delayedChange = null;
}

/** Follows a link. */
function goTo(address) {
  finishAddress();
  location.hash = address;
}

function sourceAddress(site) {
  return addressOf("source", [site.file, site.line, site.sharesLine ? site.column : null]);
}

/** A link from one probe to another keeps the kind and the order of the table. */
function probeAddress(probe) {
  const { view, options: { kind, sort } } = readAddress();
  return addressOf("probes", [probe.index], view === "probes" ? { kind, sort } : {});
}
