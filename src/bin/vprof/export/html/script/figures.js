// Figures as text. A figure is a number, or a string where a number would not be exact: the digits
// of a wide integer, "inf", "-inf" or "NaN".

const NOT_FINITE = { inf: Infinity, "-inf": -Infinity, NaN };

/** A number or a BigInt. The two compare exactly with each other. */
function exact(figure) {
  return typeof figure === "string" ? NOT_FINITE[figure] ?? BigInt(figure) : figure;
}

function sumOf(figures) {
  return String(figures.reduce((sum, figure) => sum + BigInt(figure), 0n));
}

function grouped(digits) {
  return String(digits).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

// The digits of the longest integer that a table shows in full. A longer one would widen every row.
const MOST_DIGITS = 12;

function withExponent(number) {
  return number.toExponential(3).replace(/\.?0*e\+?/, "e");
}

/** An integer in full, and any other number to about four digits. */
function plain(figure) {
  if (typeof figure === "string" || Number.isSafeInteger(figure)) return grouped(figure);
  const size = Math.abs(figure);
  if (size >= 1e15 || size < 1e-4) return withExponent(figure);
  return grouped(size >= 1000 ? Math.round(figure) : Number(figure.toPrecision(4)));
}

function duration(figure) {
  const nanos = Number(figure);
  const units = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]];
  const [size, unit] = units.find(([size]) => Math.abs(nanos) >= size * 0.9995) ?? [1, "ns"];
  const scaled = nanos / size;
  return `${grouped(Math.abs(scaled) >= 100 ? Math.round(scaled) : Number(scaled.toPrecision(3)))} ${unit}`;
}

/** A share that reads as 0% or 100% only if it is. */
function percent(part, whole) {
  const [some, all] = [BigInt(part), BigInt(whole)];
  if (some === 0n || all === 0n) return "0%";
  if (some === all) return "100%";
  const nearer = Math.abs(Number(some < all - some ? some : all - some)) / Number(all);
  const decimals = Math.max(1, -1 - Math.floor(Math.log10(nearer)));
  const scaled = (some * 10n ** BigInt(decimals + 2) * 2n + all) / (all * 2n);
  const digits = String(scaled).padStart(decimals + 1, "0");
  return `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}%`;
}

/** A share of a cost, where the small ones do not matter. The text table writes it in the same way. */
function roughShare(part, whole) {
  const [some, all] = [BigInt(part), BigInt(whole)];
  const tenths = all ? Number((some * 1000n + all / 2n) / all) : 0;
  if (tenths === 0 && some > 0n) return "<0.1%";
  return tenths === 1000 && some < all ? ">99.9%" : `${(tenths / 10).toFixed(1)}%`;
}

function inUnit(figure, unit) {
  if (figure == null) return "";
  return unit === "ns" ? duration(figure) : plain(figure);
}

/** A figure for a cell of a table, whose tooltip has every digit. */
function inBrief(figure, unit) {
  const isLong = unit !== "ns" && Math.abs(Number(figure)) >= 10 ** MOST_DIGITS;
  return isLong && Number.isFinite(Number(figure)) ? withExponent(Number(figure)) : inUnit(figure, unit);
}

/**
 * The figure `name` of a probe, a site or a key, after its mark if it has one: ~ for an estimate, ≤
 * for an upper bound, and ? alone for one that is not known. `write` is `inUnit` or `inBrief`.
 */
function markedFigure(summary, name, unit, write = inUnit) {
  if (name === "sd") return summary.sd_text ?? "";
  const [figure, mark = ""] = [summary[name], summary.marks?.[name]];
  if (mark !== "~" || figure == null) return mark + write(figure, unit);
  // An estimate loses the digits that mean nothing, unless that takes it outside the values.
  const rounded = Number(Number(figure).toPrecision(4));
  const isInside = !(rounded < exact(summary.min) || rounded > exact(summary.max));
  return mark + write(isInside ? rounded : figure, unit);
}

/** Every digit of a figure, for where `inUnit` rounds. */
function inFull(figure, unit) {
  return figure == null ? "" : grouped(figure) + (unit === "ns" ? " ns" : "");
}

/** The mean of a probe, a site or a key. That of bools is a rate. */
function meanOf(summary, unit, write = inUnit) {
  if (unit !== "bool" || summary.mean == null) return write(summary.mean, unit);
  return `${percent(summary.sum, summary.count)} true`;
}

function counted(count, noun) {
  return `${grouped(count)} ${noun}${String(count) === "1" ? "" : "s"}`;
}

/** Hits a second, if the profile is a window. */
function perSecond(count) {
  return profile.window?.seconds ? Number(count) / profile.window.seconds : null;
}

/** The words for a probe that nothing reached. In a window, it may have been hit at another time. */
function never(verb) {
  return `${profile.window ? "not" : "never"} ${verb}`;
}
