// The scrolling panes. Only the rows in sight are in the document, so a long listing costs nothing.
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

// A subclass gives `buildRow`, `paintRow`, `getLightAt`, `getMark` and `moveCursor`. `handlers.point`
// and `handlers.hold` are told what the reader does.
class View {
  constructor(parent, label, handlers) {
    this.handlers = handlers;
    this.count = 0;
    this.rowNodes = new Map();
    this.sheet = element("div", { className: "sheet" });
    this.scroller = element("div", { className: "scroller", tabIndex: 0, role: "group", ariaLabel: label }, this.sheet);
    this.map = element("canvas", { className: "map", width: 1, ariaHidden: "true" });
    parent.append(element("div", { className: "view" }, this.scroller, this.map));

    this.scroller.addEventListener("scroll", () => this.fill());
    new ResizeObserver(() => this.refresh()).observe(this.scroller);
    this.scroller.addEventListener("mousemove", ({ target }) => {
      if (target !== this.pointedAt) handlers.point(this.getLightAt(target), this);
      this.pointedAt = target;
    });
    this.scroller.addEventListener("mouseleave", () => handlers.point((this.pointedAt = null), this));
    this.sheet.addEventListener("click", ({ target }) => this.click(target));
    this.scroller.addEventListener("keydown", (event) => {
      if (!event.altKey && !event.ctrlKey && !event.metaKey && this.moveCursor(event.key)) event.preventDefault();
    });
    this.map.addEventListener("click", (event) => this.centre((event.offsetY / this.map.clientHeight) * this.count));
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
    const marks = new Map();
    for (let i = 0; i < this.count; ++i) append(marks, this.getMark(i), Math.floor(i * scale));
    const pen = this.map.getContext("2d");
    for (const mark of ["removed", "added", "near", "own"]) {
      pen.fillStyle = getComputedStyle(this.map).getPropertyValue(`--${mark}-mark`);
      for (const top of new Set(marks.get(mark))) pen.fillRect(0, top, 1, Math.max(2, Math.ceil(scale)));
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

class SourceView extends View {
  constructor(parent, handlers) {
    super(parent, "Source", handlers);
    this.syntax = data.stages[0]?.syntax === "tokens" ? "toy" : "mlir";
    // An error at the end of a line is shown on its last character.
    this.errorPlaces = new Set(
      data.errors.filter(({ at }) => at !== NONE).map(({ at }) => Math.min(at, sourceLines[findSourceLine(at)].end - 1)),
    );
    // The arrow keys visit spans in the order of the first character that is their own.
    this.stops = [];
    const seen = new Set([NONE]);
    innermostSpans.forEach((span, offset) => {
      if (seen.has(span) || /[\s(]/.test(data.source[offset])) return;
      seen.add(span);
      this.stops.push({ span, row: findSourceLine(offset) });
    });
    this.reset(sourceLines.length);
  }

  buildRow(i) {
    const MAX_LENGTH = 5000;
    const { begin, end } = sourceLines[i];
    const text = data.source.slice(begin, Math.min(end, begin + MAX_LENGTH));
    const row = element("div", { className: "row" }, element("span", { className: "gutter" }, i + 1));
    const [indentation] = text.match(/^[ \t]*/);
    const code = element("span", { className: "code" }, indentation);
    let offset = begin + indentation.length;
    for (const piece of splitBySyntax(text.slice(indentation.length), this.syntax)) {
      code.append(...this.splitBySpan(piece, offset));
      offset += piece.text.length;
    }
    row.append(code, end > begin + MAX_LENGTH ? " …" : "");
    return row;
  }

  splitBySpan({ text, kind }, offset) {
    const nodes = [];
    const isError = (i) => this.errorPlaces.has(offset + i);
    for (let start = 0, end = 1; start < text.length; start = end++) {
      const span = spanAt(offset + start);
      const belongs = (i) => /[\uDC00-\uDFFF]/.test(text[i]) || (spanAt(offset + i) === span && isError(i) === isError(start));
      while (end < text.length && belongs(end)) ++end;
      const node = element("span", { className: kind }, text.slice(start, end));
      node.classList.toggle("mistake", isError(start));
      if (span !== NONE && kind !== "comment") node.dataset.span = span;
      nodes.push(node);
    }
    return nodes;
  }

  paintRow(row) {
    for (const node of row.querySelectorAll("[data-span]"))
      markLevels(node, lights.lit?.levels[node.dataset.span] ?? DARK, lights.hinted?.levels[node.dataset.span]);
  }

  getLightAt({ dataset }) {
    return dataset.span === undefined ? null : new Light([Number(dataset.span)]);
  }

  drawMap() {
    this.litRows = new Set(lights.lit?.roots.filter((root) => root !== NONE).map((root) => findSourceLine(spans[root].begin)));
    super.drawMap();
  }

  getMark(i) {
    return this.litRows.has(i) ? "own" : "";
  }

  reveal() {
    const root = lights.lit?.roots[0];
    if (root === undefined) return;
    this.bringIntoSight(this.stops.find(({ span }) => span === root)?.row ?? findSourceLine(spans[root].begin));
  }

  moveCursor(key) {
    const here = this.stops.findIndex(({ span }) => span === lights.lit?.roots[0]);
    const row = this.stops[here]?.row;
    const findFirstOn = (wanted) => this.stops.find((stop) => stop.row === wanted);
    const moves = {
      ArrowLeft: () => this.stops[here - 1],
      ArrowRight: () => this.stops[here + 1],
      ArrowUp: () => findFirstOn(this.stops.findLast((stop) => stop.row < row)?.row),
      ArrowDown: () => this.stops.find((stop) => stop.row > row),
    };
    if (!(key in moves)) return false;
    const stop = here === NONE ? this.stops.find(({ row }) => row >= this.firstInSight) : moves[key]();
    if (stop) this.handlers.hold(new Light([stop.span]), null);
    return true;
  }
}

class ListingView extends View {
  // `rows` come from getDiffRows.
  show(stage, rows) {
    Object.assign(this, { stage, rows, cursor: NONE });
    let number = 0;
    for (const row of rows) row.number = row.sign === "-" ? "" : ++number;
    this.scroller.scrollTop = 0;
    this.reset(rows.length);
  }

  buildRow(i) {
    const { line, sign, number } = this.rows[i];
    const pieces = splitBySyntax(textOf(line), this.stage.syntax);
    return element(
      "div",
      { className: { "": "row", "+": "row added", "-": "row removed" }[sign] },
      element("span", { className: "gutter" }, number),
      element("span", { className: "sign" }, sign.replace("-", "−")),
      element("span", { className: "code" }, ...pieces.map(({ text, kind }) => (kind ? element("span", { className: kind }, text) : text))),
    );
  }

  getLevel(light, i) {
    return light?.inStage(this.stage).levelOf(this.rows[i].line) ?? DARK;
  }

  paintRow(row, i) {
    markLevels(row, this.getLevel(lights.lit, i), this.getLevel(lights.hinted, i));
    row.classList.toggle("cursor", i === this.cursor);
  }

  getLightAt(target) {
    const row = target.closest(".row");
    return row && Light.fromLine(this.rows[row.dataset.row].line);
  }

  click(target) {
    this.cursor = Number(target.closest(".row")?.dataset.row ?? NONE);
    super.click(target);
  }

  getMark(i) {
    return LEVEL_NAMES[this.getLevel(lights.lit, i)] || { "+": "added", "-": "removed" }[this.rows[i].sign];
  }

  findRows(isWanted) {
    return this.rows.flatMap((row, i) => (isWanted(row, i) ? [i] : []));
  }

  findLitRows() {
    const own = this.findRows((_, i) => this.getLevel(lights.lit, i) === OWN);
    return own.length > 0 ? own : this.findRows((_, i) => this.getLevel(lights.lit, i) === NEAR);
  }

  findChangedRows() {
    return this.findRows(({ sign }) => sign !== "");
  }

  // Scrolls to where the most of these rows are in sight at once.
  reveal(wanted = this.findLitRows()) {
    let best = null;
    const room = this.countInSight;
    for (let first = 0, last = 0; last < wanted.length; ++last) {
      while (wanted[last] - wanted[first] >= room) ++first;
      // Of a run too long to fit, show the end: the arithmetic comes after its loads.
      const gain = best ? last - first - (best.last - best.first) : 1;
      if (gain > 0 || (gain === 0 && first <= best.last)) best = { first, last };
    }
    if (!best) return;
    const [top, bottom] = [wanted[best.first], wanted[best.last]];
    if (top < this.firstInSight || bottom >= this.firstInSight + room) this.centre((top + bottom) / 2);
  }

  // To the start of the next or previous run of lit rows, or of changed ones if none is lit.
  jump(direction) {
    const lit = this.findLitRows();
    const starts = (lit.length > 0 ? lit : this.findChangedRows()).filter((row, i, all) => all[i - 1] !== row - 1);
    if (starts.length === 0) return;
    const from = this.cursor === NONE ? this.firstInSight - 1 : this.cursor;
    this.cursor = direction > 0 ? (starts.find((row) => row > from) ?? starts[0]) : (starts.findLast((row) => row < from) ?? starts.at(-1));
    this.centre(this.cursor);
    this.refresh();
  }

  moveCursor(key) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (!step || this.count === 0) return false;
    const next = this.cursor === NONE ? this.firstInSight : this.cursor + step;
    this.cursor = Math.max(0, Math.min(this.count - 1, next));
    this.bringIntoSight(this.cursor);
    this.handlers.hold(Light.fromLine(this.rows[this.cursor].line), this);
    return true;
  }
}
