"use strict";
// Unpacks the log, and formats its values for the other scripts. Text enters the page only through
// append(), never as markup.

const $ = (selector) => document.querySelector(selector);
const log = JSON.parse($("#log").textContent);
const encodes = log.encodes;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child != null));
  return node;
}

const span = (className, ...children) => element("span", { className }, ...children);

// Columns from `firstNumber` on are aligned to the right.
function table(headings, rows, firstNumber = Infinity) {
  const row = (tag, cells) =>
    element("tr", {}, ...cells.map((cell, i) => element(tag, { className: i >= firstNumber ? "number" : "" }, cell)));
  return element("table", {}, element("thead", {}, row("th", headings)),
    element("tbody", {}, ...rows.map((cells) => row("td", cells))));
}

// Looks up a key without the prototype, since a score may have any name, even "constructor".
const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);
const pooled = (encode, name) => own(encode.pooled_metrics, name) ?? {};
// The aggregate that stands for the whole clip, such as cvvdp_jod, where the mean does not.
const clipAggregate = (name) => own(encodes[0].clip_scores ?? {}, name);
const clipScore = (encode, name) => (clipAggregate(name) ? own(encode.aggregate_metrics, clipAggregate(name)) : pooled(encode, name).mean);

// A column of scores takes its decimals from the largest.
function scoreText(value, largest = value) {
  return Number.isFinite(value) ? value.toFixed(Math.abs(largest) < 2 ? 4 : 2) : "\u2013";
}

function rateText(bitrate) {
  if (!bitrate) return "\u2013";
  if (bitrate >= 1e7) return `${(bitrate / 1e6).toFixed(1)} Mb/s`;
  return `${(bitrate / 1e3).toFixed(bitrate < 1e5 ? 1 : 0)} kb/s`;
}

// Against a reference of one picture, the page has no timeline, and sizes in place of bitrates.
const onePicture = encodes.some((encode) => encode.run.distorted?.bits_per_pixel);
const resolutionText = ({ run: { distorted } }) => (distorted?.width ? `${distorted.width}\u00d7${distorted.height}` : "");
const encodeRateText = (encode) =>
  (onePicture && encode.bitrate ? `${encode.run.distorted.bits_per_pixel.toPrecision(3)} bit/pixel` : rateText(encode.bitrate));

const lowerIsBetter = (name) => encodes.some((encode) => encode.curves.some((curve) => curve.name === name && curve.direction < 0));

const hullMark = (encode, score) => own(encode.hull ?? {}, score);

function hullText(encode, score) {
  const mark = hullMark(encode, score);
  if (mark?.dominated_by) return `dominated by ${encodes[mark.dominated_by.encode].name}`;
  return mark ? `${mark.place} the convex hull` : "";
}

// The limits that gates set on a score. Every encode has the same.
function gatesOn(score) {
  return (encodes.find((encode) => encode.gates)?.gates ?? [])
    .filter((gate) => gate.score === score && (gate.least ?? gate.most) != null)
    .map(({ pooling, least, most }) =>
      ({ pooling, limit: least ?? most, label: `gate: ${pooling} ${least == null ? "\u2264" : "\u2265"} ${least ?? most}` }));
}

function timeText(seconds, decimals = 3) {
  const scale = 10 ** decimals, units = Math.round(Math.abs(seconds) * scale), whole = Math.floor(units / scale);
  const two = (number) => String(number).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return (seconds < 0 && units ? "-" : "") +
    (minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`) + `:${two(whole % 60)}` +
    (decimals ? "." + String(units % scale).padStart(decimals, "0") : "");
}

function dot(colour) {
  const node = span("dot");
  node.style.background = colour;
  return node;
}

function unpackPositions(encode) {
  encode.rows = encode.stretches.reduce((sum, [length]) => sum + length, 0);
  const parts = [0, 1, 2].map(() => new Float64Array(encode.rows));
  let row = 0;
  for (const [length, ...lines] of encode.stretches) {
    parts.forEach((part, p) => {
      for (let i = 0; i < length; i++) part[row + i] = lines[2 * p] + i * lines[2 * p + 1];
    });
    row += length;
  }
  [encode.times, encode.referenceFrames, encode.distortedFrames] = parts;
}

// Unpacks a curve when it is first needed. A frame without a finite score is NaN.
function curveValues(encode, name) {
  const curve = encode.curves.find((candidate) => candidate.name === name);
  if (curve && !curve.values) {
    const bytes = atob(curve.levels), unit = (curve.high - curve.low) / 65534;
    curve.values = new Float64Array(bytes.length / 2);
    for (let i = 0; i < curve.values.length; i++) {
      const level = bytes.charCodeAt(2 * i) | (bytes.charCodeAt(2 * i + 1) << 8);
      curve.values[i] = level === 65535 ? NaN : curve.low + level * unit;
    }
  }
  return curve?.values;
}

// With its last slash, or the backslash of a path from Windows.
const folderOf = (path) => path.replace(/[^/\\]*$/, "");

// Encodes are named without the folders that they all share.
function chooseNames() {
  const paths = encodes.map((encode, i) => encode.run.distorted?.path ?? `encode ${i + 1}`);
  let folder = folderOf(paths[0]);
  while (!paths.every((path) => path.startsWith(folder))) folder = folderOf(folder.slice(0, -1));
  encodes.forEach((encode, i) => (encode.name = paths[i].slice(folder.length)));
}

// Lists of the encodes that have the same key, each by rising bitrate.
function grouped(list, keyOf) {
  const groups = new Map();
  for (const encode of list) groups.set(keyOf(encode), [...(groups.get(keyOf(encode)) ?? []), encode]);
  return [...groups.values()].map((rungs) => rungs.sort((a, b) => a.bitrate - b.bitrate));
}

// A series is one curve of the plot: a ladder's encodes of one resolution. A ladder that never
// repeats a resolution stays whole. Encodes that have nothing in common stand alone.
function splitIntoSeries({ name, rungs }) {
  const bySize = grouped(rungs, resolutionText);
  if (bySize.length > 1 && bySize.length < rungs.length)
    return bySize.map((part) => ({ name: `${name ?? ""} ${resolutionText(part[0])}`.trim(), rungs: part }));
  if (name != null || rungs.length > 8) return [{ name, rungs }];
  return encodes.filter((encode) => rungs.includes(encode)).map((encode) => ({ rungs: [encode] }));
}

// A series has one hue, which darkens with the bitrate.
function chooseColours() {
  const hues = [217, 24, 158, 285, 348, 190, 48, 95];
  series.forEach((one, s) => {
    const hue = hues[s % hues.length] + 13 * Math.floor(s / hues.length), last = one.rungs.length - 1;
    const colour = (lightness) => `hsl(${hue} 78% ${lightness}%)`;
    one.colour = colour(50);
    one.rungs.forEach((rung, i) => (rung.colour = colour(last ? 66 - (30 * i) / last : 48)));
  });
}

// Of many encodes, the timeline starts with four that span the first score from end to end.
function chooseShown() {
  const mean = (encode) => pooled(encode, encode.main_scores[0]).mean ?? -Infinity;
  const ranked = [...encodes].sort((a, b) => mean(a) - mean(b));
  const shown = ranked.length > 6 ? [0, 1, 2, 3].map((i) => ranked[Math.round((i * (ranked.length - 1)) / 3)]) : ranked;
  for (const encode of encodes) encode.shown = shown.includes(encode);
}

for (const encode of encodes) {
  encode.bitrate = encode.run.distorted?.bitrate ?? 0;
  unpackPositions(encode);
}
const ladders = grouped(encodes, (encode) => encode.run.ladder).map((rungs) => ({ name: rungs[0].run.ladder, rungs }));
const series = ladders.flatMap(splitIntoSeries);
chooseNames();
chooseColours();
chooseShown();
const timed = encodes.some((encode) => encode.times.at(-1) > 0);
for (const encode of encodes) encode.positions = timed ? encode.times : encode.referenceFrames;
