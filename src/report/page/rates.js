// The plot of quality against bitrate: a curve for each resolution, under its ladder's hull.

const HULL_DASHES = [[], [7, 5], [2, 5], [12, 5, 2, 5]];

class RateChart extends Chart {
  constructor(section) {
    super(section);
    this.points = [];
    this.canvas.addEventListener("pointermove", (event) => this.hover(event));
  }

  // Bits in one unit of the axis: a kilobit, or for stills one bit for each pixel.
  get unit() {
    const { width, height } = encodes[0].run.reference ?? {};
    return onePicture ? width * height : 1e3;
  }

  // Bitrates lie on a logarithmic axis.
  rateTicks() {
    const [low, high] = this.xRange.map((value) => 10 ** value / this.unit), decades = Math.log10(high / low);
    let rates = ticks([low, high], roundStep((high - low) / 4), () => "").map(([value]) => value);
    if (decades > 0.7) {
      rates = [];
      for (let power = Math.floor(Math.log10(low)); 10 ** power < high; power++)
        rates.push(...(decades > 2.2 ? [1] : [1, 2, 5]).map((factor) => factor * 10 ** power));
    }
    return rates.filter((rate) => rate >= low && rate <= high)
      .map((rate) => [Math.log10(rate * this.unit), String(Number(rate.toPrecision(6)))]);
  }

  stroke(points, colour, width, dashes = []) {
    const { pen } = this;
    pen.beginPath();
    for (const { x, y } of points) pen.lineTo(x, y);
    Object.assign(pen, { strokeStyle: colour, lineWidth: width });
    pen.setLineDash(dashes);
    pen.stroke();
    pen.setLineDash([]);
  }

  // Filled on the hull, hollow under it, and a cross if it is dominated. One that is not compared is a square.
  drawPoint({ encode, x, y }) {
    const { pen } = this, place = hullMark(encode, this.score)?.place;
    Object.assign(pen, { strokeStyle: encode.colour, lineWidth: 2 });
    pen.fillStyle = place === "under" ? themeColour("--card") : encode.colour;
    pen.beginPath();
    if (place === "dominated") {
      for (const lean of [-4, 4]) {
        pen.moveTo(x - 4, y - lean);
        pen.lineTo(x + 4, y + lean);
      }
    } else if (!place) {
      pen.rect(x - 3, y - 3, 6, 6);
    } else {
      pen.arc(x, y, 4, 0, 2 * Math.PI);
      pen.fill();
    }
    pen.stroke();
  }

  // Whether an encode has no place on the hull although others do, as when it lacks frames.
  isLeftOut(encode) {
    return !hullMark(encode, this.score) && encodes.some((other) => hullMark(other, this.score));
  }

  draw() {
    const quality = (encode) => clipScore(encode, this.score);
    const known = (encode) => encode.bitrate && Number.isFinite(quality(encode));
    const plotted = encodes.filter(known);
    this.points = [];
    this.hulls = [];
    if (!this.begin() || !plotted.length) return;
    const aggregate = clipAggregate(this.score);
    const gates = gatesOn(aggregate ?? this.score).filter((gate) => gate.pooling === "mean");
    const range = (values) => padded(Math.min(...values), Math.max(...values));
    this.xRange = range(plotted.map((encode) => Math.log10(encode.bitrate)));
    this.yRange = range([...plotted.map(quality), ...gates.map((gate) => gate.limit)]);
    this.drawAxes(this.rateTicks(), `${aggregate ?? `mean ${this.score}`} against ${onePicture ? "bits per pixel" : "kb/s"}`);
    this.drawGates(gates);

    const pointsOf = (rungs) => rungs.filter(known)
      .map((encode) => ({ encode, x: this.x(Math.log10(encode.bitrate)), y: this.y(quality(encode)) }));
    for (const { rungs, colour } of series) this.stroke(pointsOf(rungs.filter((encode) => !this.isLeftOut(encode))), colour, 2);
    this.hulls = ladders.map(({ rungs }) => pointsOf(rungs.filter((encode) => hullMark(encode, this.score)?.place === "on")));
    this.hulls.forEach((hull, i) => this.stroke(hull, themeColour("--ink"), 1.2, HULL_DASHES[i % HULL_DASHES.length]));
    this.points = pointsOf(encodes);
    for (const point of this.points) this.drawPoint(point);
  }

  showLegend() {
    const marked = (place) => encodes.some((encode) => hullMark(encode, this.score)?.place === place);
    const strokes = ["\u2500\u2500", "\u2013 \u2013", "\u00b7\u00b7\u00b7\u00b7", "\u2013 \u00b7"];
    $("#rates .legend").replaceChildren(
      ...series.filter(({ name }) => name).map(({ name, colour }) => span("", dot(colour), name)),
      ...(marked("on") ? ladders : []).map(({ name }, i) => span("", `${strokes[i % strokes.length]} ${name ?? ""} hull`)),
      ...[["under", "\u25cb under the hull"], ["dominated", "\u00d7 dominated"]]
        .filter(([place]) => marked(place)).map(([, text]) => span("", text)),
      ...(this.points.some(({ encode }) => this.isLeftOut(encode)) ? [span("", "\u25a1 not comparable")] : []));
  }

  hover({ offsetX, offsetY }) {
    const distance = ({ x, y }) => Math.hypot(x - offsetX, y - offsetY);
    const [near] = this.points.filter((point) => distance(point) < 30).sort((a, b) => distance(a) - distance(b));
    if (!near) return this.hideTip();
    const { encode } = near;
    this.showTip(near.x, [[dot(encode.colour), encode.name], [span("muted", hullText(encode, this.score))],
      [encodeRateText(encode), span("number", scoreText(clipScore(encode, this.score)))]]);
  }
}
