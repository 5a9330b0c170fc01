// The table of encodes, which a click on a heading sorts.

const GAP_KINDS = ["held", "missing", "extra"];
const NONE = "\u2013";

function coverageCell({ coverage }) {
  if (!coverage?.reference_frames) return NONE;
  const kinds = GAP_KINDS.filter((kind) => coverage[kind].count);
  if (!kinds.length) return span("muted", "100%");
  const rangesText = ({ ranges }) =>
    ranges.slice(0, 20).map(([first, last]) => (first < last ? `${first}\u2013${last}` : first)).join(", ") + (ranges.length > 20 ? ", \u2026" : "");
  return element("div", { title: kinds.map((kind) => `${kind}: ${rangesText(coverage[kind])}`).join("\n") },
    span(coverage.missing.count ? "bad" : "", `${coverage.covered_frames} of ${coverage.reference_frames}`),
    ...kinds.map((kind) => element("div", { className: "muted" }, `${coverage[kind].count} ${kind}`)));
}

function verdictOf(encode) {
  if (encode.incomplete) return "INCOMPLETE";
  if (encode.passed === undefined) return undefined;
  return encode.passed ? "PASS" : "FAIL";
}

function badge(verdict, title = "") {
  return element("span", { className: `badge ${verdict === "PASS" ? "good" : "bad"}`, title }, verdict);
}

function nameLabel(encode) {
  if (onePicture) return element("label", {}, dot(encode.colour), encode.name);
  const box = element("input", { type: "checkbox", checked: encode.shown, title: "Show on the timeline" });
  box.style.accentColor = encode.colour;
  box.onchange = () => {
    encode.shown = box.checked;
    timeline.refresh();
  };
  return element("label", {}, box, encode.name);
}

function nameCell(encode, score) {
  return element("div", {}, nameLabel(encode),
    hullMark(encode, score)?.dominated_by && element("small", { className: "muted" }, hullText(encode, score)));
}

function zoomLink(text, encode, first, last) {
  const onclick = () => {
    const [from, to] = [first, last].map((frame) => encode.positions[frame / encode.subsample]);
    const margin = Math.max(to - from, 12 * timeline.period);
    encode.shown = true;
    showEncodes();
    timeline.refresh();
    timeline.zoom(from - margin, to + margin);
    $("#timeline").scrollIntoView({ block: "nearest" });
  };
  return element("button", { type: "button", className: "link", title: "Show on the timeline", onclick }, text);
}

// A column has a `value` to sort by, and may have a `cell` that shows it. One with no value at all is left out.
function scoreColumns(score) {
  const largest = (name) => Math.max(...encodes.map((encode) => Math.abs(pooled(encode, name).mean ?? 0)));
  const pool = (name, method, heading) => ({
    heading, value: (encode) => pooled(encode, name)[method],
    cell: (encode, value) => element(name === score && method === "mean" ? "b" : "span", {}, scoreText(value, largest(name))),
  });
  if (onePicture) return [...new Set([...encodes[0].main_scores, score])].map((name) => pool(name, "mean", name));
  const [bad, worse, worst, best] = lowerIsBetter(score) ? ["p95", "p99", "max", "min"] : ["p5", "p1", "min", "max"];
  const methods = encodes.length > 1 ? ["mean", bad, worst] : ["mean", "harmonic_mean", "median", bad, worse, worst, best];
  const second = (encode) => own(encode.worst, score)?.second;
  // Some metrics have a score for the whole clip that is not the mean, such as cvvdp_jod.
  const aggregates = Object.keys(encodes[0].aggregate_metrics).filter((name) => name.split("_")[0] === score.split("_")[0]);
  return [
    ...aggregates.map((name) => ({ heading: name, value: (encode) => own(encode.aggregate_metrics, name), cell: (encode, value) => scoreText(value) })),
    ...methods.map((method) => pool(score, method, method)),
    {
      heading: "worst second", value: (encode) => second(encode)?.mean,
      cell: (encode, mean) => zoomLink(scoreText(mean, largest(score)), encode, second(encode).first, second(encode).last),
    },
  ];
}

function baselineColumns(name) {
  const score = clipAggregate(name) ?? name;
  const signed = (value, text) => (value < 0 ? "\u2212" : "+") + text;
  return [
    {
      heading: "change", value: ({ baseline }) => baseline && own(baseline.scores, score)?.change,
      cell: ({ baseline }, change) => element("span", { title: baseline.note ?? `against ${baseline.path}` },
        signed(change, Math.abs(change).toFixed(Math.abs(baseline.scores[score].mean) < 2 ? 4 : 2)) + (baseline.comparable ? "" : " ?")),
    },
    {
      heading: "size change", value: ({ baseline }) => baseline?.bitrate_percent,
      cell: (encode, percent) => signed(percent, `${Math.abs(percent).toFixed(1)}%`),
    },
  ];
}

function encodeColumns(score) {
  const columns = [
    { heading: "encode", text: true, value: (encode) => encode.name, cell: (encode) => nameCell(encode, score) },
    { heading: "verdict", text: true, value: verdictOf, cell: (encode, verdict) => badge(verdict, encode.failures?.join("\n")) },
    { heading: "ladder", text: true, value: (encode) => encode.run.ladder },
    { heading: "resolution", value: ({ run: { distorted } }) => distorted?.width * distorted?.height || undefined, cell: resolutionText },
    { heading: onePicture ? "size" : "bitrate", value: (encode) => encode.bitrate || undefined, cell: encodeRateText },
    { heading: "coverage", value: ({ coverage }) => (onePicture ? undefined : coverage && coverage.covered_frames / coverage.reference_frames), cell: coverageCell },
    ...scoreColumns(score),
    ...baselineColumns(score),
    {
      heading: "hull", text: true, value: (encode) => ({ on: 0, under: 1, dominated: 2 })[hullMark(encode, score)?.place],
      cell: (encode, rank) => span(rank ? "muted" : "", hullMark(encode, score).place),
    },
  ];
  return columns.filter((column) => encodes.some((encode) => column.value(encode) != null));
}

const sorting = { heading: null, sign: 1 };

// Encodes without a value go last, whichever way the rest are sorted.
function sortedEncodes(column) {
  const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b);
  return !column ? encodes : [...encodes].sort((first, second) => {
    const [a, b] = [column.value(first), column.value(second)];
    return a == null || b == null ? (a == null) - (b == null) : sorting.sign * compare(a, b);
  });
}

function headingCell({ heading, text }) {
  const onclick = () => {
    Object.assign(sorting, { heading, sign: sorting.heading === heading ? -sorting.sign : 1 });
    showEncodes();
    $("#encodes [aria-sort] button").focus();
  };
  const cell = element("th", { className: text ? "" : "number" }, element("button", { type: "button", title: "Sort", onclick }, heading));
  if (sorting.heading === heading) cell.ariaSort = sorting.sign > 0 ? "ascending" : "descending";
  return cell;
}

function showEncodes() {
  const columns = encodeColumns($("#score").value);
  const bodyCell = (encode, { text, value, cell }) => element("td", { className: text ? "" : "number" },
    value(encode) == null ? NONE : cell?.(encode, value(encode)) ?? value(encode));
  const rows = sortedEncodes(columns.find(({ heading }) => heading === sorting.heading))
    .map((encode) => element("tr", {}, ...columns.map((column) => bodyCell(encode, column))));
  $("#encodes .scroll").replaceChildren(element("table", {},
    element("thead", {}, element("tr", {}, ...columns.map(headingCell))), element("tbody", {}, ...rows)));
}
