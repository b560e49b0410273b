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

/** An integer in full, and any other number to about four digits. */
function plain(figure) {
  if (typeof figure === "string" || Number.isSafeInteger(figure)) return grouped(figure);
  const size = Math.abs(figure);
  if (size >= 1e15 || size < 1e-4) return figure.toExponential(3).replace(/\.?0*e\+?/, "e");
  return grouped(size >= 1000 ? Math.round(figure) : Number(figure.toPrecision(4)));
}

function duration(figure) {
  const nanos = Number(figure);
  const units = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]];
  const [size, unit] = units.find(([size]) => nanos >= size * 0.9995) ?? [1, "ns"];
  const scaled = nanos / size;
  return `${grouped(scaled >= 100 ? Math.round(scaled) : Number(scaled.toPrecision(3)))} ${unit}`;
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

function inUnit(figure, unit) {
  if (figure == null) return "";
  return unit === "ns" ? duration(figure) : plain(figure);
}

/** Every digit of a figure, for where `inUnit` rounds. */
function inFull(figure, unit) {
  return figure == null ? "" : grouped(figure) + (unit === "ns" ? " ns" : "");
}

/** The mean of a probe, a site or a key. That of bools is a rate. */
function meanOf(summary, unit) {
  if (unit !== "bool" || summary.mean == null) return inUnit(summary.mean, unit);
  return `${percent(summary.sum, summary.count)} true`;
}

function counted(count, noun) {
  return `${grouped(count)} ${noun}${String(count) === "1" ? "" : "s"}`;
}
