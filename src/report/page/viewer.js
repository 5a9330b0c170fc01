// The viewer of an encode's worst frames. A still has layers: the reference, the encode, their
// difference and the maps. Each has a picture of the whole frame, and perhaps one of a detail.

const ZOOMS = [1, 2, 4, 8];
const [REFERENCE, ENCODE, DIFFERENCE] = [0, 1, 2];

// Fills `parent` with a button for each label, of which one is pressed.
function showChoices(parent, labels, chosen, choose) {
  const hadFocus = parent.contains(document.activeElement);
  parent.replaceChildren(...labels.map((label, i) =>
    element("button", { type: "button", ariaPressed: String(i === chosen), onclick: () => choose(i) }, label)));
  if (hadFocus) parent.children[chosen]?.focus();
}

class Viewer {
  constructor(section) {
    this.canvas = section.querySelector("canvas");
    this.pen = this.canvas.getContext("2d");
    Object.assign(this, { view: "Wipe", area: "whole", zoom: 1, flipped: false, wipe: 0.5, centre: [0.5, 0.5] });
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    const on = (type, handler) => this.canvas.addEventListener(type, handler.bind(this), { passive: false });
    on("pointerdown", this.press);
    on("pointermove", this.move);
    on("pointerup", this.release);
    on("pointercancel", () => (this.drag = null));
    on("keydown", this.key);
  }

  // Keeps the view and the zoom, so that encodes can be compared.
  open(encode, index = 0) {
    this.encode = encode;
    this.still = encode.stills[index];
    const label = (still) => {
      const row = still.frameNum / encode.subsample;
      const scores = still.scores.map(({ name, value }) => `${name} ${scoreText(value)}`).join(", ");
      return span("", element("b", {}, scores), span("muted", ` ${timed ? timeText(encode.times[row]) : `frame ${still.frameNum}`}`));
    };
    showChoices($("#frames"), onePicture ? [] : encode.stills.map(label), index, (i) => this.open(encode, i));
    $("#stills-note").textContent = encode.stills_note ? `Some pictures are missing: ${encode.stills_note}` : "";
    $("#viewer").hidden = !this.still;
    if (this.still) this.set({});
  }

  get maps() {
    return this.still.layers.filter((layer) => layer.map);
  }

  set(changes) {
    Object.assign(this, changes);
    const views = ["Side by side", "Flip", "Wipe", "Difference", ...this.maps.map(({ map }) => `Map: ${map.name}`)];
    const areas = this.still.layers[REFERENCE].detail ? ["whole", "detail"] : ["whole"];
    if (!views.includes(this.view)) this.view = "Wipe";
    if (!areas.includes(this.area)) this.area = "whole";
    showChoices($("#views"), views, views.indexOf(this.view), (i) => this.set({ view: views[i] }));
    showChoices($("#areas"), areas.length > 1 ? ["Whole frame", "Worst part"] : [], areas.indexOf(this.area),
      (i) => this.set({ area: areas[i], centre: [0.5, 0.5] }));
    showChoices($("#zooms"), ZOOMS.map((zoom) => (zoom > 1 ? `${zoom}\u00d7` : "Fit")), ZOOMS.indexOf(this.zoom),
      (i) => this.set({ zoom: ZOOMS[i] }));
    const shape = this.area === "whole" ? this.encode.width / this.encode.height : 16 / 9;
    this.canvas.parentNode.style.aspectRatio = this.view === "Side by side" ? 2 * shape : shape;
    this.showCaption();
    this.draw();
  }

  get mapLayer() {
    return this.maps.find(({ map }) => this.view === `Map: ${map.name}`);
  }

  showCaption() {
    const { encode, still, mapLayer } = this, row = still.frameNum / encode.subsample;
    const hints = {
      Flip: "Click or press Space to flip.", Wipe: "Move the pointer or use the arrow keys to wipe.",
      Difference: `The absolute difference in R, G and B, times ${still.layers[DIFFERENCE].gain}.`,
    };
    const notes = [span("", mapLayer ? `${mapLayer.map.help}.` : hints[this.view] ?? "", this.zoom > 1 ? " Drag to pan." : "")];
    if (mapLayer) {
      const { colours, peak, unit } = mapLayer.map, bar = span("scale");
      bar.style.background = `linear-gradient(to right, ${colours})`;
      notes.unshift(span("", "0", bar, `${peak} or more (${unit})`));
    }
    if (this.area === "detail") notes.push(span("", `Not shrunk; from x ${still.detail_x}, y ${still.detail_y}.`));
    if (!onePicture)
      notes.push(zoomLink(`Reference frame ${encode.referenceFrames[row]}, encode frame ${encode.distortedFrames[row]}`, encode, still.frameNum, still.frameNum));
    $("#caption").replaceChildren(...notes);
  }

  // Decodes a picture when it is first needed, and draws again once it is there.
  image(layer) {
    layer.images ??= {};
    return (layer.images[this.area] ??= element("img", { src: `data:image/jpeg;base64,${layer[this.area]}`, onload: () => this.draw() }));
  }

  // Each pane is a layer and its label, the span of the canvas that it is centred in, and the span that shows.
  panes(width) {
    const { layers } = this.still, all = [0, width], split = this.wipe * width;
    const pane = (side, frame, shown = frame) => ({ layer: layers[side], label: side ? this.encode.name : "Reference", frame, shown });
    if (this.view === "Side by side") return [pane(REFERENCE, [0, width / 2 - 3]), pane(ENCODE, [width / 2 + 3, width])];
    if (this.view === "Flip") return [pane(this.flipped ? REFERENCE : ENCODE, all)];
    if (this.view === "Wipe") return [pane(REFERENCE, all, [0, split]), pane(ENCODE, all, [split + 1, width])];
    return [{ layer: this.mapLayer ?? layers[DIFFERENCE], frame: all, shown: all }];
  }

  drawLabel(label, x, align) {
    const { pen } = this, width = Math.min(pen.measureText(label).width, 300);
    const left = align === "right" ? x - width - 20 : x + 8;
    pen.fillStyle = "#000a";
    pen.fillRect(left, 8, width + 12, 22);
    pen.fillStyle = "#fff";
    pen.fillText(label, left + 6, 23, 300);
  }

  drawPane({ layer, label, frame: [left, right], shown: [from, to] }, height) {
    const { pen } = this, image = this.image(layer), room = [right - left, height];
    if (!image.naturalWidth) return;
    // Whole multiples keep an enlarged picture's pixels square.
    const fit = Math.min(room[0] / image.naturalWidth, room[1] / image.naturalHeight);
    const scale = (fit > 1 ? Math.floor(fit) : fit) * this.zoom;
    this.size = [image.naturalWidth * scale, image.naturalHeight * scale];
    this.centre = this.centre.map((share, axis) => {
      const margin = Math.min(room[axis] / 2 / this.size[axis], 0.5);
      return Math.min(Math.max(share, margin), 1 - margin);
    });
    const [x, y] = this.centre.map((share, axis) => Math.round(room[axis] / 2 - share * this.size[axis]));
    pen.save();
    pen.beginPath();
    pen.rect(from, 0, to - from, height);
    pen.clip();
    pen.imageSmoothingEnabled = scale < 1;
    pen.imageSmoothingQuality = "high";
    pen.drawImage(image, left + x, y, ...this.size);
    if (label && from > left) this.drawLabel(label, from, "left");
    else if (label && to < right) this.drawLabel(label, to, "right");
    else if (label) this.drawLabel(label, left + Math.max(x, 0), "left");
    pen.restore();
  }

  draw() {
    if (!this.still) return;
    const { canvas, pen } = this, { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    if (this.view === "Flip") this.image(this.still.layers[REFERENCE]);
    for (const pane of this.panes(width)) this.drawPane(pane, height);
  }

  press(event) {
    if (event.button) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.drag = { from: [event.offsetX, event.offsetY], centre: this.centre, moved: false };
  }

  move({ offsetX, offsetY }) {
    const { drag } = this;
    if (drag && this.size && this.zoom > 1) {
      const moves = [offsetX - drag.from[0], offsetY - drag.from[1]];
      drag.moved ||= Math.hypot(...moves) > 4;
      this.centre = drag.centre.map((share, axis) => share - moves[axis] / this.size[axis]);
    } else if (this.view === "Wipe") {
      this.wipe = offsetX / this.canvas.clientWidth;
    } else {
      return;
    }
    this.draw();
  }

  release() {
    if (this.drag && !this.drag.moved && this.view === "Flip") this.set({ flipped: !this.flipped });
    this.drag = null;
  }

  key(event) {
    const zoomBy = (steps) => this.set({ zoom: ZOOMS[ZOOMS.indexOf(this.zoom) + steps] ?? this.zoom });
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === " ") this.set({ view: "Flip", flipped: !this.flipped });
    else if (event.key === "+" || event.key === "=") zoomBy(1);
    else if (event.key === "-") zoomBy(-1);
    else if (event.key === "ArrowLeft") this.set({ view: "Wipe", wipe: Math.max(this.wipe - 0.05, 0) });
    else if (event.key === "ArrowRight") this.set({ view: "Wipe", wipe: Math.min(this.wipe + 0.05, 1) });
    else return;
    event.preventDefault();
  }
}
