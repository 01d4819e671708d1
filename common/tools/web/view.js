// A scrolling pane. Only the rows in sight are in the document, so a long listing costs nothing.
"use strict";

const ROW_HEIGHT = 18; // As in page.css.
const LEVEL_NAMES = ["", "near", "own"];

// Strings among the children become text nodes: nothing of the program is ever parsed as HTML.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// `lit` is the expression that is held, or else the one under the pointer. While one is held,
// `hinted` is the one under the pointer.
const lights = { lit: null, hinted: null };

function markLevels(node, lit, hinted) {
  node.dataset.lit = LEVEL_NAMES[lit];
  node.classList.toggle("hinted", hinted === OWN);
}

// A subclass gives `buildRow`, `paintRow`, `getLightAt`, `getMarks` and `moveCursor`. `handlers.point`
// and `handlers.hold` are told what the reader does.
class View {
  constructor(parent, label, handlers) {
    this.handlers = handlers;
    this.count = 0;
    this.rowNodes = new Map();
    this.sheet = element("div", { className: "sheet" });
    this.scroller = element(
      "div",
      { className: "scroller", tabIndex: 0, role: "group", ariaLabel: label },
      this.sheet,
    );
    this.map = element("canvas", { className: "map", width: 1, ariaHidden: "true" });
    parent.append(element("div", { className: "view" }, this.scroller, this.map));

    this.scroller.addEventListener("scroll", () => this.fill());
    new ResizeObserver(() => this.refresh()).observe(this.scroller);
    this.scroller.addEventListener("mousemove", ({ target }) => {
      if (target !== this.pointedAt) handlers.point(this.getLightAt(target), this);
      this.pointedAt = target;
    });
    this.scroller.addEventListener("mouseleave", () =>
      handlers.point((this.pointedAt = null), this),
    );
    this.sheet.addEventListener("click", ({ target }) => this.click(target));
    this.scroller.addEventListener("keydown", (event) => {
      if (!event.altKey && !event.ctrlKey && !event.metaKey && this.moveCursor(event.key))
        event.preventDefault();
    });
    this.map.addEventListener("click", (event) =>
      this.centre((event.offsetY / this.map.clientHeight) * this.count),
    );
  }

  get firstInSight() {
    return Math.ceil(this.scroller.scrollTop / ROW_HEIGHT);
  }

  get countInSight() {
    return Math.max(1, Math.floor(this.scroller.clientHeight / ROW_HEIGHT));
  }

  click(target) {
    this.handlers.hold(this.getLightAt(target), this);
  }

  reset(count) {
    this.count = count;
    this.rowNodes.clear();
    this.sheet.replaceChildren();
    this.sheet.style.height = `${count * ROW_HEIGHT}px`;
    this.sheet.style.setProperty("--digits", String(count).length);
    this.refresh();
  }

  // A short listing is there whole, so that the browser can search it.
  fill() {
    const margin = this.count <= 400 ? this.count : 20;
    const first = Math.max(0, Math.min(this.firstInSight, this.count) - margin);
    const end = Math.min(this.count, this.firstInSight + this.countInSight + margin);
    for (const [i, node] of this.rowNodes)
      if (i < first || i >= end) {
        node.remove();
        this.rowNodes.delete(i);
      }
    for (let i = end - 1; i >= first; --i) {
      if (this.rowNodes.has(i)) continue;
      const node = this.buildRow(i);
      node.dataset.row = i;
      this.paintRow(node, i);
      this.sheet.insertBefore(node, this.rowNodes.get(i + 1) ?? null);
      this.rowNodes.set(i, node);
    }
    this.sheet.style.paddingTop = `${first * ROW_HEIGHT}px`;
  }

  refresh() {
    if (this.scroller.clientHeight === 0) return;
    this.fill();
    for (const [i, node] of this.rowNodes) this.paintRow(node, i);
    this.drawMap();
  }

  // The strip at the side marks what is lit or changed in the whole listing.
  drawMap() {
    const height = (this.map.height = this.map.clientHeight);
    const scale = Math.min(ROW_HEIGHT, height / this.count);
    const pen = this.map.getContext("2d");
    for (const [mark, rows] of Object.entries(this.getMarks())) {
      pen.fillStyle = getComputedStyle(this.map).getPropertyValue(`--${mark}-mark`);
      for (const top of new Set(rows.map((row) => Math.floor(row * scale))))
        pen.fillRect(0, top, 1, Math.max(2, Math.ceil(scale)));
    }
  }

  scrollTo(row) {
    this.scroller.scrollTop = Math.round(row) * ROW_HEIGHT;
    this.fill();
  }

  centre(row) {
    this.scrollTo(row - (this.countInSight - 1) / 2);
  }

  bringIntoSight(row) {
    if (row < this.firstInSight || row >= this.firstInSight + this.countInSight) this.centre(row);
  }
}
