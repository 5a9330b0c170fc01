// The score of every frame, with gaps, freezes and gates, and with zoom and hover.

function firstAtOrAfter(positions, position) {
  let low = 0;
  for (let high = positions.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (positions[middle] < position) low = middle + 1;
    else high = middle;
  }
  return low;
}

function nearestRow(positions, position) {
  const row = Math.min(firstAtOrAfter(positions, position), positions.length - 1);
  return row && position - positions[row - 1] < positions[row] - position ? row - 1 : row;
}

const FAULTS = {
  missing: { text: "gap: not scored", colour: "--bad" },
  held: { text: "freeze: an earlier frame is held", colour: "--accent" },
};

// Where an encode lacks frames of the reference, from half a frame before to half a frame after.
function faultsOf(encode) {
  const { coverage, positions, referenceFrames: frames, rows } = encode;
  if (!coverage || !rows) return [];
  const period = rows > 1 ? (positions.at(-1) - positions[0]) / (frames.at(-1) - frames[0]) : 0;
  const place = (frame) => {
    const row = nearestRow(frames, frame);
    return positions[row] + (frame - frames[row]) * period;
  };
  return Object.keys(FAULTS).flatMap((kind) =>
    coverage[kind].ranges.map(([first, last]) => ({ kind, first, from: place(first - 0.5), to: place(last + 0.5), end: place(last) })));
}

// The rows that follow a gap, before which the line breaks. An encode of a lower frame rate has a gap
// before most rows, so there the line stays whole.
function breaksOf({ faults, referenceFrames, rows }) {
  const gaps = faults.filter(({ kind }) => kind === "missing");
  return new Set(gaps.length > rows / 4 ? [] : gaps.map(({ first }) => firstAtOrAfter(referenceFrames, first)));
}

class Timeline extends Chart {
  constructor(section) {
    super(section);
    this.cursor = section.querySelector(".cursor");
    const filled = encodes.filter((encode) => encode.rows);
    let [start, end] = filled.length ? [Infinity, -Infinity] : [0, 0];
    for (const encode of filled) {
      encode.faults = faultsOf(encode);
      encode.breaks = breaksOf(encode);
      start = encode.faults.reduce((least, { from }) => Math.min(least, Math.max(from, 0)), Math.min(start, encode.positions[0]));
      end = encode.faults.reduce((most, fault) => Math.max(most, fault.end), Math.max(end, encode.positions.at(-1)));
    }
    this.whole = this.xRange = end > start ? [start, end] : [start, start + 1];
    this.period = (this.whole[1] - start) / Math.max(1, ...filled.map((encode) => encode.rows - 1));

    const on = (type, handler) => this.canvas.addEventListener(type, handler.bind(this), { passive: false });
    on("pointerdown", this.press);
    on("pointermove", this.move);
    on("pointerup", this.release);
    on("pointercancel", () => (this.drag = null));
    on("wheel", this.wheel);
    on("keydown", this.key);
    on("dblclick", () => this.zoom(...this.whole));
    $("#reset").addEventListener("click", () => this.zoom(...this.whole));
  }

  // After a change of the score, or of the encodes that are shown.
  refresh() {
    const shown = encodes.filter((encode) => encode.shown), few = shown.length < encodes.length;
    const swatch = (colour) => Object.assign(dot(`var(${colour})`), { className: "dot fault" });
    $("#timeline .legend").replaceChildren(
      ...(encodes.length > 1 ? shown.map((encode) => span("", dot(encode.colour), encode.name)) : []),
      ...Object.entries(FAULTS).filter(([kind]) => shown.some((encode) => encode.coverage?.[kind].count))
        .map(([, { text, colour }]) => span("", swatch(colour), text)),
      ...(few ? [span("", `${shown.length} of ${encodes.length} are shown; choose others in the table`)] : []));
    $("#show-all").textContent = few ? "Show all" : "Show a few";
    $("#show-all").hidden = !few && encodes.length <= 6;
    this.draw();
  }

  curves() {
    return encodes.filter((encode) => encode.shown && encode.rows)
      .map((encode) => ({ encode, values: curveValues(encode, this.score) })).filter(({ values }) => values);
  }

  positionAt(x) {
    const [low, high] = this.xRange, { left, right } = this.box;
    return low + Math.min(Math.max((x - left) / (right - left), 0), 1) * (high - low);
  }

  zoom(low, high) {
    const [start, end] = this.whole;
    const width = Math.max(high - low, 4 * this.period);
    low = Math.min(Math.max((low + high - width) / 2, start), end - width);
    this.xRange = width >= end - start ? this.whole : [low, low + width];
    this.hideTip();
    this.draw();
  }

  scale(centre, factor) {
    this.zoom(...this.xRange.map((edge) => centre + (edge - centre) * factor));
  }

  pan([low, high], share) {
    this.zoom(low + share * (high - low), high + share * (high - low));
  }

  press(event) {
    if (event.button) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.drag = { x: event.offsetX, range: this.xRange, pans: event.shiftKey };
  }

  move({ offsetX: x }) {
    const { drag, box } = this;
    if (!drag) return this.hover(x);
    if (drag.pans) return this.pan(drag.range, (drag.x - x) / (box.right - box.left));
    this.hideTip();
    this.showCursor(this.positionAt(Math.min(x, drag.x)), this.positionAt(Math.max(x, drag.x)));
  }

  release({ offsetX: x }) {
    const { drag } = this;
    this.drag = null;
    if (drag && !drag.pans && Math.abs(x - drag.x) > 4)
      this.zoom(this.positionAt(Math.min(x, drag.x)), this.positionAt(Math.max(x, drag.x)));
  }

  // A plain wheel scrolls the page. A pinch on a touchpad arrives with Ctrl.
  wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.scale(this.positionAt(event.offsetX), Math.exp(Math.min(Math.max(event.deltaY, -40), 40) / 100));
  }

  key(event) {
    const centre = (this.xRange[0] + this.xRange[1]) / 2;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "+" || event.key === "=") this.scale(centre, 0.5);
    else if (event.key === "-") this.scale(centre, 2);
    else if (event.key === "ArrowLeft") this.pan(this.xRange, -0.25);
    else if (event.key === "ArrowRight") this.pan(this.xRange, 0.25);
    else return;
    event.preventDefault();
  }

  showCursor(from, to) {
    const { top, bottom } = this.box;
    Object.assign(this.cursor.style, {
      left: `${this.x(from)}px`, width: `${this.x(to) - this.x(from)}px`, top: `${top}px`, height: `${bottom - top}px`,
    });
    this.cursor.classList.toggle("range", to > from);
    this.cursor.hidden = false;
  }

  hideTip() {
    super.hideTip();
    this.cursor.hidden = true;
  }

  hover(x) {
    const position = this.positionAt(x);
    const faults = this.curves().flatMap(({ encode }) =>
      encode.faults.filter(({ from, to }) => position >= from && position <= to).map(({ kind }) => ({ encode, kind })));
    const faultRows = faults.map(({ encode, kind }) => [dot(encode.colour), encode.name, span("number", FAULTS[kind].text)]);
    const found = this.curves()
      .filter(({ encode: { positions } }) => position > positions[0] - this.period && position < positions.at(-1) + this.period)
      .filter(({ encode }) => !faults.some((fault) => fault.encode === encode && fault.kind === "missing"))
      .map((curve) => ({ ...curve, row: nearestRow(curve.encode.positions, position) }));
    if (!found.length) {
      this.hideTip();
      if (faults.length) this.showTip(x, faultRows);
      return;
    }
    const at = ({ encode, row }) => encode.positions[row];
    const nearest = found.reduce((a, b) => (Math.abs(at(b) - position) < Math.abs(at(a) - position) ? b : a));
    const frame = nearest.encode.referenceFrames[nearest.row];
    const rows = found.map(({ encode, values, row }) => [
      dot(encode.colour), encode.name,
      encode.distortedFrames[row] === frame ? null : span("muted", `frame ${encode.distortedFrames[row]}`),
      span("number", scoreText(values[row])),
    ]);
    this.showCursor(at(nearest), at(nearest));
    this.showTip(this.x(at(nearest)), [[span("muted", `${timed ? timeText(at(nearest)) + " \u00b7 " : ""}reference frame ${frame}`)], ...rows, ...faultRows]);
  }

  xTicks() {
    const least = ((this.xRange[1] - this.xRange[0]) * 90) / (this.box.right - this.box.left);
    if (!timed) return ticks(this.xRange, Math.max(1, roundStep(least)), String);
    const step = least > 10 ? [15, 30, 60, 120, 300, 600, 900, 1800].find((seconds) => seconds >= least) : roundStep(least);
    return ticks(this.xRange, step ?? 3600 * Math.ceil(least / 3600), (value, decimals) => timeText(value, decimals));
  }

  drawLine({ encode, values, first, end }) {
    const { pen } = this, sparse = end - first < (this.box.right - this.box.left) / 14;
    const line = new Path2D();
    for (let row = first, joined = false; row < end; row++) {
      const x = this.x(encode.positions[row]), y = this.y(values[row]);
      line[joined && !encode.breaks.has(row) ? "lineTo" : "moveTo"](x, y);
      joined = !Number.isNaN(y);
      if (sparse) {
        pen.beginPath();
        pen.arc(x, y, 2.5, 0, 2 * Math.PI);
        pen.fill();
      }
    }
    pen.stroke(line);
  }

  // With several frames to a pixel, a band spans their extremes, so that no dip is lost, and a line
  // follows their mean.
  drawBand({ encode: { positions, breaks }, values, first, end }) {
    const { pen } = this, line = new Path2D();
    pen.globalAlpha = 0.4;
    for (let row = first, joined = false; row < end; ) {
      const x = Math.floor(this.x(positions[row])), next = this.positionAt(x + 1);
      joined &&= !breaks.has(row);
      let low = Infinity, high = -Infinity, sum = 0, count = 0;
      do {
        const value = values[row];
        if (Number.isNaN(value)) continue;
        low = Math.min(low, value);
        high = Math.max(high, value);
        sum += value;
        count++;
      } while (++row < end && positions[row] < next);
      if (count) {
        pen.fillRect(x, this.y(high), 1, this.y(low) - this.y(high) + 1);
        line[joined ? "lineTo" : "moveTo"](x + 0.5, this.y(sum / count));
      }
      joined = count > 0;
    }
    pen.globalAlpha = 1;
    pen.stroke(line);
  }

  // Each gap or freeze is a band in its own colour. A strip at its foot has the encode's colour.
  drawFaults(encode, lane) {
    const { pen, box } = this, feet = new Path2D();
    pen.globalAlpha = 0.16;
    for (const [kind, { colour }] of Object.entries(FAULTS)) {
      const bands = new Path2D();
      let drawn = -Infinity;
      for (const fault of encode.faults) {
        const left = Math.max(this.x(fault.from), box.left, drawn), right = Math.min(this.x(fault.to), box.right);
        if (fault.kind !== kind || right <= left) continue;
        drawn = Math.max(right, left + 2);
        bands.rect(left, box.top, drawn - left, box.bottom - box.top);
        feet.rect(left, box.bottom - 5 * (lane + 1), drawn - left, 4);
      }
      pen.fillStyle = themeColour(colour);
      pen.fill(bands);
    }
    pen.globalAlpha = 1;
    pen.fillStyle = encode.colour;
    pen.fill(feet);
  }

  draw() {
    $("#reset").disabled = this.xRange === this.whole;
    if (!this.begin()) return;
    let low = Infinity, high = -Infinity;
    const curves = this.curves();
    for (const curve of curves) {
      const { encode, values } = curve;
      curve.first = Math.max(0, firstAtOrAfter(encode.positions, this.xRange[0]) - 1);
      curve.end = Math.min(encode.rows, firstAtOrAfter(encode.positions, this.xRange[1]) + 1);
      for (let row = curve.first; row < curve.end; row++) {
        if (values[row] < low) low = values[row];
        if (values[row] > high) high = values[row];
      }
    }
    const gates = gatesOn(this.score).filter((gate) => gate.pooling !== "stddev"), limits = gates.map((gate) => gate.limit);
    this.yRange = padded(Math.min(low, ...limits), Math.max(high, ...limits));
    this.drawAxes(this.xTicks(), this.score ?? "");
    const { pen, box } = this;
    this.drawGates(gates, pen.measureText(this.score).width + 16, 8);
    pen.beginPath();
    pen.rect(box.left, box.top, box.right - box.left, box.bottom - box.top);
    pen.clip();
    curves.filter(({ encode }) => encode.faults.length).forEach(({ encode }, lane) => this.drawFaults(encode, lane));
    for (const curve of curves) {
      const dense = curve.end - curve.first > 2 * (box.right - box.left);
      pen.strokeStyle = pen.fillStyle = curve.encode.colour;
      pen.lineWidth = dense ? 1 : 1.6;
      if (dense) this.drawBand(curve);
      else this.drawLine(curve);
    }
  }
}
