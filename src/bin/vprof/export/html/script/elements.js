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

/**
 * A box whose `onChange` gets a test of whether lower-case text has every typed word. Only a word
 * with a colon is also looked for among places, so that a bare number does not match line numbers.
 */
function searchBox(label, onChange) {
  const input = make("input", { type: "search", placeholder: `${label}  ( / )`, "aria-label": label });
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const hasAll = (text, places = "") =>
      words.every((word) => text.includes(word) || (word.includes(":") && places.includes(word)));
    onChange(words.length ? hasAll : null);
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    input.closest("section").querySelector(".grid").focus();
  });
  return input;
}

/** Buttons of which one is pressed, at first the first. An option is a value and its label. */
function choices(label, options, onChange) {
  const buttons = options.map(([value, ...text], at) =>
    make("button", { "aria-pressed": at === 0, onclick: () => press(at, value) }, text));
  function press(chosen, value) {
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", at === chosen));
    onChange(value);
  }
  return make("div.choices", { role: "group", "aria-label": label }, buttons);
}

function meter(part, whole) {
  const share = Math.min(1, Number(part) / Number(whole) || 0);
  return make("span.meter", { style: `width: ${share ? `max(1px, ${share * 100}%)` : 0}` });
}

function placeText(site) {
  return `${profile.files[site.file].path}:${site.line}`;
}

function placeLink(site, attributes = {}) {
  return make("a", { href: `#source/${site.file}/${site.line}`, ...attributes }, placeText(site));
}
