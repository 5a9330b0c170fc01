// The tables and stills, and what ties the page together.

const timeline = new Timeline($("#timeline"));
const rateChart = new RateChart($("#rates"));
const [firstEncode] = encodes;

function showHeading() {
  const path = firstEncode.run.reference?.path ?? "Scores";
  $("#title").textContent = path.slice(path.lastIndexOf("/") + 1);
  document.title = `${$("#title").textContent} \u2013 Fovea report`;
  const frames = Math.max(...encodes.map((encode) => encode.frame_count));
  $("#subtitle").textContent = [
    `${encodes.length} encode${encodes.length > 1 ? "s" : ""}`,
    `${frames.toLocaleString("en")} frame${frames === 1 ? "" : "s"}`,
    `scored at ${firstEncode.width}\u00d7${firstEncode.height}`,
    ...(firstEncode.subsample > 1 ? [`one frame in ${firstEncode.subsample}`] : []),
    ...firstEncode.run.models.map((model) => model.model),
  ].join(" \u00b7 ");
  const places = new Set(firstEncode.run.metrics.map(({ backend, device }) => `${backend} (${device})`));
  $("#footer").textContent = `Fovea ${log.version}` + (places.size ? ` on ${[...places].join(" and ")}` : "");
}

function showNotices() {
  const notices = new Map();
  const add = (code, message, encode) =>
    notices.set(message, { code, from: [...(notices.get(message)?.from ?? []), encode] });
  if (log.incomplete) add("incomplete", log.incomplete, firstEncode);
  for (const encode of encodes) {
    for (const gate of encode.gates?.filter(({ passed }) => !passed) ?? [])
      add("failed gate", `${encode.name}: ${gate.score}.${gate.pooling} is ${gate.value ?? "not a number"}, and must reach ${gate.least}`, encode);
    for (const { code, message } of encode.warnings) add(code, message, encode);
  }
  for (const [message, { code, from }] of notices) {
    const obvious = code === "incomplete" || from.length === encodes.length || message.includes(from[0].name);
    $("#notices ul").append(element("li", {}, span("code", code), message,
      obvious ? null : span("muted", ` (${from.map((encode) => encode.name).join(", ")})`)));
  }
  $("#notices").hidden = !notices.size;
}

function zoomLink(text, encode, first, last) {
  const onclick = () => {
    const [from, to] = [first, last].map((frame) => encode.positions[frame / encode.subsample]);
    const margin = Math.max(to - from, 12 * timeline.period);
    timeline.zoom(from - margin, to + margin);
    $("#timeline").scrollIntoView({ block: "nearest" });
  };
  return element("button", { type: "button", className: "link", title: "Show on the timeline", onclick }, text);
}

function showEncodes(score) {
  const laddered = ladders.some((ladder) => ladder.name);
  const methods = encodes.length > 1 ? ["mean", "p5", "min", "max"] : ["mean", "harmonic_mean", "median", "p5", "p1", "min", "max"];
  const rows = encodes.map((encode) => {
    const box = element("input", { type: "checkbox", checked: encode.shown, title: "Show on the timeline" });
    box.style.accentColor = encode.colour;
    box.onchange = () => {
      encode.shown = box.checked;
      timeline.draw();
    };
    const [mean, ...rest] = methods.map((method) => scoreText(pooled(encode, score)[method]));
    const second = own(encode.worst, score)?.second;
    return [
      element("label", {}, box, encode.name), ...(laddered ? [encode.run.ladder ?? "\u2013"] : []),
      rateText(encode.bitrate), element("b", {}, mean), ...rest,
      second ? zoomLink(scoreText(second.mean), encode, second.first, second.last) : "\u2013",
    ];
  });
  const headings = ["encode", ...(laddered ? ["ladder"] : []), "bitrate", ...methods, "worst second"];
  $("#encodes .scroll").replaceChildren(table(headings, rows, laddered ? 2 : 1));
}

function bdRateCard({ score, anchor, ladder, percent, low, high, overlap, note }) {
  const figure = percent === null ? element("strong", { className: "muted" }, "none")
    : element("strong", { className: percent > 0 ? "bad" : "good" }, `${percent < 0 ? "\u2212" : "+"}${Math.abs(percent).toFixed(2)}%`);
  const range = percent === null ? null
    : `bits at equal ${score}, from ${scoreText(low)} to ${scoreText(high)} (${Math.round(100 * overlap)}% overlap)`;
  return element("div", { className: "bd-rate" }, figure, element("div", {},
    element("p", {}, "BD-rate of ", element("b", {}, ladder), " against ", element("b", {}, anchor)),
    element("p", { className: "muted" }, [range, note].filter(Boolean).join("; "))));
}

function picturePair(pictures, className, remark) {
  const figures = pictures.map((jpeg, side) => {
    const caption = (side ? "Encode" : "Reference") + remark;
    return element("figure", {}, element("img", { src: `data:image/jpeg;base64,${jpeg}`, alt: caption }),
      element("figcaption", {}, caption));
  });
  return element("div", { className }, ...figures);
}

function showStills(encode) {
  const [score] = encode.main_scores;
  const nodes = encode.stills.filter((still) => still.whole[0]).flatMap((still) => {
    const row = still.frameNum / encode.subsample;
    const place = [
      ...(timed ? [timeText(encode.times[row])] : []),
      `reference frame ${encode.referenceFrames[row]}`, `encode frame ${encode.distortedFrames[row]}`,
    ];
    const title = zoomLink(`${score} ${scoreText(curveValues(encode, score)[row])}`, encode, still.frameNum, still.frameNum);
    return [
      element("h3", {}, title, span("muted", place.join(" \u00b7 "))), picturePair(still.whole, "pictures", ""),
      ...(still.detail ? [picturePair(still.detail, "pictures detail", ", pixel for pixel where the two differ most")] : []),
    ];
  });
  if (encode.stills_note) nodes.push(element("p", { className: "muted" }, `Stills are missing: ${encode.stills_note}`));
  $("#stills").replaceChildren(...nodes);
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
  const rows = encodes.map((encode) => encode.run.distorted).filter(Boolean)
    .map((input) => row(input.path, input, `paired by ${input.pairing ?? "index"}`));
  if (reference) rows.unshift(row(reference.path, reference, "reference"));
  $("#inputs .scroll").append(table(["file", "role", "codec", "picture", "frame rate", "conforming"], rows));
  $("#inputs").hidden = !rows.length;
}

function showPooled() {
  const methods = ["mean", "harmonic_mean", "median", "p5", "p1", "min", "max", "stddev"];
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
  showEncodes(score);
  $("#bd-rates").replaceChildren(...log.bd_rates.filter((rate) => rate.score === score).map(bdRateCard));
  for (const chart of [timeline, rateChart]) {
    chart.score = score;
    chart.draw();
  }
}

function start() {
  const hasRates = new Set(encodes.map((encode) => encode.bitrate).filter(Boolean)).size > 1;
  $("#rates").hidden = !hasRates;
  $("#encodes").classList.toggle("wide", !hasRates);
  showHeading();
  showNotices();
  showInputs();
  showPooled();

  const scores = new Set([...firstEncode.main_scores, ...encodes.flatMap((encode) => encode.curves.map((curve) => curve.name))]);
  $("#score").append(...[...scores].map((name) => new Option(name, name)));
  $("#score").onchange = () => showScore($("#score").value);
  showScore($("#score").value);

  const chooser = $("#worst select");
  chooser.append(...encodes.map((encode) => new Option(encode.name)));
  chooser.hidden = encodes.length < 2;
  chooser.onchange = () => showStills(encodes[chooser.selectedIndex]);
  showStills(firstEncode);
  $("#worst").hidden = !encodes.some((encode) => encode.stills.length || encode.stills_note);
}

start();
