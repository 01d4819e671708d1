// A scrolling pane. Only the rows in sight are in the document, so a long listing costs nothing.
"use strict";

const ROW_HEIGHT = 18; // As in page.css.
const LEVEL_NAMES = ["", "near", "own"];

// Of a character of a listing, in pixels. It is 0 while the page is in a hidden frame.
let characterWidth = 0;
function measureCharacter() {
  if (characterWidth > 0) return characterWidth;
  const ruler = element("div", { className: "sheet ruler" }, "0".repeat(100));
  document.body.append(ruler);
  characterWidth = ruler.getBoundingClientRect().width / 100;
  ruler.remove();
  return characterWidth;
}

// `lit` is the expression that is held, or else the one under the pointer. While one is held,
// `hinted` is the one under the pointer.
const lights = { lit: null, hinted: null };

function markLevels(node, lit, hinted) {
  if (node.dataset.lit !== LEVEL_NAMES[lit]) node.dataset.lit = LEVEL_NAMES[lit];
  node.classList.toggle("hinted", hinted === OWN);
}

// A subclass gives `buildRow`, `paintRow`, `getLightAt`, `getMarks`, `moveCursor`, `reveal` and
// `resize`. `handlers.point` and `handlers.hold` are told what the reader does.
class View {
  constructor(parent, name, handlers) {
    this.handlers = handlers;
    this.count = 0;
    this.rowNodes = new Map();
    this.sheet = element("div", { className: "sheet" });
    this.scroller = element(
      "div",
      { className: "scroller", tabIndex: 0, role: "group", ariaLabel: name },
      this.sheet,
    );
    this.map = element("canvas", { className: "map", width: 1, ariaHidden: "true" });
    // It stands below its title, but Tab comes to it first.
    parent.prepend(element("div", { className: "view" }, this.scroller, this.map));

    this.scroller.addEventListener("scroll", () => this.fill());
    new ResizeObserver(() => this.scroller.clientHeight > 0 && this.resize()).observe(this.scroller, {
      box: "border-box",
    });
    this.scroller.addEventListener("mousemove", ({ target }) => {
      if (target !== this.pointedAt) handlers.point(this.getLightAt(target), this);
      this.pointedAt = target;
    });
    this.scroller.addEventListener("mouseleave", () =>
      handlers.point((this.pointedAt = null), this),
    );
    this.sheet.addEventListener("click", ({ target }) => this.click(target));
    this.scroller.addEventListener("keydown", (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (this.moveCursor(event.key) || this.turnPage(event.key)) event.preventDefault();
    });
    this.map.addEventListener("click", (event) =>
      this.centre((event.offsetY / this.map.clientHeight) * this.count),
    );
  }

  // On a zoomed page, scrollTop is only near what it was set to.
  get firstInSight() {
    return Math.max(0, Math.ceil((this.scroller.scrollTop - 1) / ROW_HEIGHT));
  }

  get countInSight() {
    return Math.max(1, Math.floor(this.scroller.clientHeight / ROW_HEIGHT));
  }

  isInSight(row) {
    const bottom = this.scroller.scrollTop + this.scroller.clientHeight;
    return row >= this.firstInSight && (row + 1) * ROW_HEIGHT <= bottom + 1;
  }

  click(target) {
    this.handlers.hold(this.getLightAt(target), this);
  }

  reset(count, lastNumber = count) {
    this.count = count;
    this.rowNodes.clear();
    this.sheet.replaceChildren();
    this.sheet.style.height = `${count * ROW_HEIGHT}px`;
    this.sheet.style.setProperty("--digits", String(lastNumber).length);
    this.refresh();
  }

  // A short listing is there whole, so that the browser can search it.
  fill() {
    const margin = this.count <= 400 ? this.count : 10;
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
      if (rows.length === 0) continue;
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
    if (!this.isInSight(row)) this.centre(row);
  }

  // The browser would glide there, and the next key would find the pane on its way.
  turnPage(key) {
    const page = Math.max(1, this.countInSight - 1);
    const step = { PageUp: -page, PageDown: page, Home: -this.count, End: this.count }[key];
    if (step) this.scrollTo(this.firstInSight + step);
    return Boolean(step);
  }
}
