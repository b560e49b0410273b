// Building elements. Text only ever enters the page as text nodes and attribute values, never as
// markup, so nothing in a profile can become an element.

/** `spec` is a tag and its classes, as in "p.note". An attribute named on… is a listener. */
function make(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replaces the children of `element`. Those that are null or false are left out. */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

/** A box for a filter. Down and Enter move on to the table of its view, or of its panel. */
function searchBox(label, oninput, placeholder = `${label}  ( / )`) {
  function onkeydown(event) {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    event.target.closest("section, .panel").querySelector(".grid").focus();
  }
  return make("input", { type: "search", placeholder, "aria-label": label, oninput, onkeydown });
}

/**
 * A test of whether lower-case text has every `typed` word, or null if there is no word. Only a word
 * with a colon is also looked for among places, so that a bare number does not match line numbers.
 */
function wordTest(typed) {
  const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
  const hasAll = (text, places = "") =>
    words.every((word) => text.includes(word) || (word.includes(":") && places.includes(word)));
  return words.length ? hasAll : null;
}

/** Buttons of which one is pressed. An option is a value and its label. */
function choices(label, options, onChoose) {
  const buttons = options.map(([value, text]) => make("button", { onclick: () => onChoose(value) }, text));
  return {
    element: make("div.choices", { role: "group", "aria-label": label }, buttons),
    press: (chosen) => buttons.forEach((button, at) => button.setAttribute("aria-pressed", options[at][0] === chosen)),
  };
}

function meter(part, whole) {
  const share = Math.min(1, Number(part) / Number(whole) || 0);
  return make("span.meter", { style: `width: ${share ? `max(1px, ${share * 100}%)` : 0}` });
}

/** Keeps the end of a text in sight where a cell is too narrow, since that is where paths differ. */
function pathEnd(text) {
  return make("span.path-end", {}, make("bdi", { dir: "ltr" }, text));
}

/** A block that shares its line also has its column. */
function lineText(site) {
  return site.sharesLine ? `${site.line}:${site.column}` : String(site.line);
}

function placeText(site) {
  return `${profile.files[site.file].path}:${lineText(site)}`;
}

/** A function that gives the pixels which a text takes in the page's usual font, or in that of code. */
function textWidths(isCode) {
  const style = getComputedStyle(document.body);
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = isCode ? `${(parseFloat(style.fontSize) * 13) / 14}px ${style.getPropertyValue("--mono")}` : `${style.fontSize} ${style.fontFamily}`;
  return (text) => ruler.measureText(text).width;
}

/** Calls `onResize` after `element` has changed its size. */
function watchSize(element, onResize) {
  // Changing the layout inside the observer would be reported as an error.
  new ResizeObserver(() => requestAnimationFrame(onResize)).observe(element);
}
