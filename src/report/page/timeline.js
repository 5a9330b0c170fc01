// The score of every frame, with zoom and hover.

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

class Timeline extends Chart {
  constructor(section) {
    super(section);
    this.cursor = section.querySelector(".cursor");
    const filled = encodes.filter((encode) => encode.rows);
    const start = filled.length ? Math.min(...filled.map((encode) => encode.positions[0])) : 0;
    const end = Math.max(start, ...filled.map((encode) => encode.positions.at(-1)));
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
    const found = this.curves()
      .filter(({ encode: { positions } }) => position > positions[0] - this.period && position < positions.at(-1) + this.period)
      .map((curve) => ({ ...curve, row: nearestRow(curve.encode.positions, position) }));
    if (!found.length) return this.hideTip();
    const at = ({ encode, row }) => encode.positions[row];
    const nearest = found.reduce((a, b) => (Math.abs(at(b) - position) < Math.abs(at(a) - position) ? b : a));
    const frame = nearest.encode.referenceFrames[nearest.row];
    const rows = found.map(({ encode, values, row }) => [
      dot(encode.colour), encode.name,
      encode.distortedFrames[row] === frame ? null : span("muted", `frame ${encode.distortedFrames[row]}`),
      span("number", scoreText(values[row])),
    ]);
    this.showCursor(at(nearest), at(nearest));
    this.showTip(this.x(at(nearest)), [[span("muted", `${timed ? timeText(at(nearest)) + " \u00b7 " : ""}reference frame ${frame}`)], ...rows]);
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
      line[joined ? "lineTo" : "moveTo"](x, y);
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
  drawBand({ encode: { positions }, values, first, end }) {
    const { pen } = this, line = new Path2D();
    pen.globalAlpha = 0.4;
    for (let row = first, joined = false; row < end; ) {
      const x = Math.floor(this.x(positions[row])), next = this.positionAt(x + 1);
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
    this.yRange = padded(low, high);
    this.drawAxes(this.xTicks(), this.score ?? "");
    const { pen, box } = this;
    pen.beginPath();
    pen.rect(box.left, box.top, box.right - box.left, box.bottom - box.top);
    pen.clip();
    for (const curve of curves) {
      const dense = curve.end - curve.first > 2 * (box.right - box.left);
      pen.strokeStyle = pen.fillStyle = curve.encode.colour;
      pen.lineWidth = dense ? 1 : 1.6;
      if (dense) this.drawBand(curve);
      else this.drawLine(curve);
    }
  }
}
