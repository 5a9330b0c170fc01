// The verdict, the messages and the small tables, and what ties the page together.

const timeline = new Timeline($("#timeline"));
const rateChart = new RateChart($("#rates"));
const viewer = new Viewer($("#viewer"));
const [firstEncode] = encodes;

function showHeading() {
  const path = firstEncode.run.reference?.path ?? "Scores";
  $("#title").textContent = path.slice(folderOf(path).length);
  document.title = `${$("#title").textContent} \u2013 Fovea report`;
  const frames = Math.max(...encodes.map((encode) => encode.frame_count));
  $("#subtitle").textContent = [
    `${encodes.length} encode${encodes.length > 1 ? "s" : ""}`,
    onePicture ? "one picture" : `${frames.toLocaleString("en")} frame${frames === 1 ? "" : "s"}`,
    `scored at ${[...new Set(encodes.map(({ width, height }) => `${width}\u00d7${height}`))].join(" and ")}`,
    ...(firstEncode.subsample > 1 ? [`one frame in ${firstEncode.subsample}`] : []),
    ...firstEncode.run.models.map((model) => model.model),
  ].join(" \u00b7 ");
  const places = new Set(firstEncode.run.metrics.map(({ backend, device }) => `${backend} (${device})`));
  $("#footer").textContent = `Fovea ${log.version}` + (places.size ? ` on ${[...places].join(" and ")}` : "");
}

// `itemsOf` gives an encode's codes and messages. One that several encodes share stands once.
function showMessages(section, itemsOf) {
  const messages = new Map();
  for (const encode of encodes) {
    for (const { code, message } of itemsOf(encode))
      messages.set(message, { code, from: [...(messages.get(message)?.from ?? []), encode] });
  }
  for (const [message, { code, from }] of messages) {
    const obvious = from.length === encodes.length || message.includes(from[0].name);
    section.querySelector("ul").append(element("li", {}, span("code", code), message,
      obvious ? null : span("muted", ` (${from.map((encode) => encode.name).join(", ")})`)));
  }
  section.hidden = !messages.size;
}

function problems(encode) {
  const incomplete = encodes.some((other) => other.incomplete) ? encode.incomplete : log.incomplete;
  return [...(incomplete ? [{ code: "incomplete", message: incomplete }] : []), ...encode.warnings];
}

// A run without gates has no verdict, unless it stopped early.
function showVerdict() {
  const incomplete = log.incomplete || encodes.some((encode) => encode.incomplete);
  if (log.all_passed === undefined && !incomplete) return;
  const verdict = incomplete ? "INCOMPLETE" : log.all_passed ? "PASS" : "FAIL";
  const judged = encodes.filter((encode) => encode.passed !== undefined), passing = judged.filter((encode) => encode.passed);
  const smallest = log.smallest_passing && encodes[log.smallest_passing.encode];
  const sentences = [
    incomplete && "Scoring stopped early.",
    judged.length > 1 && `${passing.length} of ${judged.length} encodes pass.`,
    judged.length > 1 && smallest && `The smallest that passes is ${smallest.name}, at ${encodeRateText(smallest)}.`,
    judged.length === 1 && passing.length && `${passing[0].name} passes every check.`,
  ];
  const reasons = [
    ...(log.ladder_failures ?? []),
    ...encodes.flatMap((encode) => (encode.failures ?? []).map((reason) => `${encode.name}: ${reason}`)),
  ];
  const list = element("ul", {}, ...reasons.map((reason) => element("li", {}, reason)));
  const folded = element("details", {}, element("summary", {}, `${reasons.length} failed checks`));
  if (reasons.length > 4) folded.append(list);
  $("#verdict").append(badge(verdict),
    element("div", {}, element("p", {}, sentences.filter(Boolean).join(" ")), reasons.length > 4 ? folded : list));
  $("#verdict").hidden = false;
}

function bdRateCard({ score, anchor, ladder, curve, percent, low, high, overlap, note }, against) {
  const figure = percent === null ? element("strong", { className: "muted" }, "none")
    : element("strong", { className: percent > 0 ? "bad" : "good" }, `${percent < 0 ? "\u2212" : "+"}${Math.abs(percent).toFixed(2)}%`);
  const range = percent === null ? null
    : `bits at equal ${score}, from ${scoreText(low)} to ${scoreText(high)} (${Math.round(100 * overlap)}% overlap)${curve === "hull" ? ", on the hulls" : ""}`;
  return element("div", { className: "bd-rate" }, figure, element("div", {},
    element("p", {}, "BD-rate of ", element("b", {}, ladder ?? "the encodes"), " against ", element("b", {}, against ?? anchor)),
    element("p", { className: "muted" }, [range, note].filter(Boolean).join("; "))));
}

// The bitrates at which a ladder reaches the stated scores.
function crossingLines({ name, bitrates_at: crossings }, score) {
  const rate = (bitrate) => (onePicture ? `${(bitrate / rateChart.unit).toPrecision(3)} bit/pixel` : rateText(bitrate));
  return crossings.filter((crossing) => [score, clipAggregate(score)].includes(crossing.score)).map(({ pooling, value, bitrate, note }) =>
    element("p", { className: "crossing" }, element("b", {}, name ?? "The ladder"),
      bitrate === null ? ` has no bitrate for ${pooling} ${value}` : ` reaches ${pooling} ${value} at ${rate(bitrate)}`,
      note ? span("muted", `: ${note}`) : null));
}

function showInputs() {
  const row = (name, input, role) => [
    name, role, `${input.codec} in ${input.container}`,
    `${input.width}\u00d7${input.height} ${input.layout} ${input.depth}-bit`, input.frame_rate ?? "\u2013",
    input.conformed.length
      ? element("div", {}, ...input.conformed.map(({ step, detail }) => element("div", {}, span("muted", `${step} `), detail)))
      : span("muted", "unchanged"),
  ];
  const { reference } = firstEncode.run;
  const rows = encodes.map((encode) => encode.run.distorted).filter((input) => input?.width)
    .map((input) => row(input.path, input, `paired by ${input.pairing ?? "index"}`));
  if (reference) rows.unshift(row(reference.path, reference, "reference"));
  $("#inputs .scroll").append(table(["file", "role", "codec", "picture", "frame rate", "conforming"], rows));
  $("#inputs").hidden = !rows.length;
}

function showPooled() {
  const methods = ["mean", "harmonic_mean", "min", "p1", "p5", "median", "p95", "p99", "max", "stddev"];
  for (const encode of encodes) {
    const entries = [
      ...Object.entries(encode.pooled_metrics),
      ...Object.entries(encode.aggregate_metrics).map(([name, mean]) => [name, { mean }]),
    ];
    const rows = entries.map(([name, values]) => [name, ...methods.map((method) => scoreText(values[method]))]);
    $("#pooled .scroll").append(element("h3", {}, encode.name), table(["score", ...methods], rows, 1));
  }
}

function showScore(score) {
  const ofScore = (rates) => (rates ?? []).filter((rate) => rate.score === score);
  showEncodes();
  $("#bd-rates").replaceChildren(
    ...ofScore(log.bd_rates).map((rate) => bdRateCard(rate)),
    ...ofScore(log.baseline_bd_rates).map((rate) => bdRateCard(rate, "the baseline")),
    ...(log.ladders ?? []).flatMap((ladder) => crossingLines(ladder, score)));
  timeline.score = rateChart.score = score;
  timeline.refresh();
  rateChart.draw();
  rateChart.showLegend();
}

function startViewer() {
  const chooser = $("#worst select");
  chooser.append(...encodes.map((encode) => new Option(encode.name)));
  chooser.hidden = encodes.length < 2;
  chooser.selectedIndex = Math.max(encodes.findIndex((encode) => encode.passed === false), 0);
  chooser.onchange = () => viewer.open(encodes[chooser.selectedIndex]);
  if (onePicture) $("#worst h2").textContent = "Pictures";
  $("#worst").hidden = !encodes.some((encode) => encode.stills.length || encode.stills_note);
  chooser.onchange();
}

function start() {
  const hasRates = new Set(encodes.map((encode) => encode.bitrate).filter(Boolean)).size > 1;
  $("#rates").hidden = !hasRates && !log.bd_rates?.length;
  $("#timeline").hidden = onePicture;
  $("#inputs details").open = encodes.length <= 6;
  $("#encodes").classList.toggle("wide", $("#rates").hidden);
  showHeading();
  showVerdict();
  showMessages($("#notices"), problems);
  showMessages($("#notes"), (encode) => encode.notes);
  showInputs();
  showPooled();

  const scores = new Set([...firstEncode.main_scores, ...encodes.flatMap((encode) => encode.curves.map((curve) => curve.name))]);
  $("#score").append(...[...scores].map((name) => new Option(name, name)));
  $("#score").onchange = () => showScore($("#score").value);
  showScore($("#score").value);
  const { scrollWidth, clientWidth } = $("#encodes .scroll");
  if (scrollWidth > clientWidth) for (const section of ["#encodes", "#rates"]) $(section).classList.add("wide");
  $("#show-all").onclick = () => {
    if (encodes.every((encode) => encode.shown)) chooseShown();
    else for (const encode of encodes) encode.shown = true;
    showEncodes();
    timeline.refresh();
  };
  startViewer();
}

start();
