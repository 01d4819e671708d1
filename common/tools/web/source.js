// The pane of the source, in which each piece of text knows its span. Long lines are wrapped, so
// nothing is ever out of sight to the side.
"use strict";

const HANGING_INDENT = "  ↪ ";

// At most so many columns. Other scripts, and pictures, may be wider than the font's own letters.
const measureUnit = (unit) => (unit === "\t" ? 4 : unit > "\u04ff" ? 2 : 1);
const isSecondHalf = (unit) => unit >= "\udc00" && unit <= "\udfff";

// Where a row that starts at `begin` has to end: after a space, if there is one in its second half.
function findBreak(begin, end, columns) {
  let limit = begin;
  while (limit < end && (columns -= measureUnit(data.source[limit])) >= 0) ++limit;
  if (limit === end) return end;
  const space = data.source.slice(begin, limit).lastIndexOf(" ");
  if (2 * space > limit - begin) return begin + space + 1;
  return isSecondHalf(data.source[limit]) ? limit - 1 : limit;
}

function wrapSource(columns) {
  const rows = [];
  sourceLines.forEach(({ begin, end }, line) => {
    let room = columns;
    do {
      rows.push({ line, begin, end: (begin = findBreak(begin, end, room)) });
      room = columns - HANGING_INDENT.length;
    } while (begin < end);
  });
  return rows;
}

class SourceView extends View {
  constructor(parent, handlers) {
    super(parent, "Source", handlers);
    this.syntax = data.stages[0]?.syntax === "tokens" ? "toy" : "mlir";
    this.coloursByLine = new Map();
    // An error at the end of a line is shown on its last character.
    this.errorPlaces = new Set(
      data.errors
        .filter(({ at }) => at !== NONE)
        .map(({ at }) => Math.min(at, sourceLines[findSourceLine(at)].end - 1)),
    );
    // The arrow keys visit spans in the order of the first character that is their own.
    this.stops = [];
    const seen = new Set([NONE]);
    innermostSpans.forEach((span, offset) => {
      if (seen.has(span) || " \t\r\n(".includes(data.source[offset])) return;
      seen.add(span);
      this.stops.push({ span, offset });
    });
    this.wrap();
  }

  findRow(offset) {
    return findPiece(this.rows, offset);
  }

  wrap() {
    const MARGINS = 34; // In pixels, as in page.css.
    const digits = String(sourceLines.length).length;
    const fitting = (this.scroller.clientWidth - MARGINS) / measureCharacter() - digits;
    // A page in a hidden frame has no size yet.
    const columns = fitting > 12 ? Math.floor(fitting) : 12;
    if (columns === this.columns) return;
    const top = this.rows?.[this.firstInSight]?.begin ?? 0;
    Object.assign(this, { columns, rows: wrapSource(columns) });
    this.reset(this.rows.length, sourceLines.length);
    this.scrollTo(this.findRow(top));
  }

  resize() {
    this.wrap();
    this.reveal();
    this.refresh();
  }

  // The CSS class of each character of a line. Its indentation has none, not even "".
  getColours(line) {
    if (!this.coloursByLine.has(line)) {
      const text = data.source.slice(sourceLines[line].begin, sourceLines[line].end);
      const colours = splitBySyntax(text, this.syntax).flatMap(({ text, kind }) =>
        Array(text.length).fill(kind),
      );
      this.coloursByLine.set(line, colours.fill(null, 0, text.match(/^[ \t]*/)[0].length));
    }
    return this.coloursByLine.get(line);
  }

  buildRow(i) {
    const { line, begin } = this.rows[i];
    const below = sourceFiles.find((file) => file.row === line + 1);
    if (below) return element("div", { className: "row" }, element("b", {}, below.name));
    return element(
      "div",
      { className: "row" },
      label("gutter", line - findSourceFile(line).row + 1),
      label("hang", begin > sourceLines[line].begin ? HANGING_INDENT : ""),
      label("code", ...this.buildPieces(this.rows[i])),
    );
  }

  // A piece has one colour and one span.
  buildPieces({ line, begin, end }) {
    const colours = this.getColours(line);
    const colourAt = (offset) => colours[offset - sourceLines[line].begin];
    const traits = [colourAt, spanAt, (offset) => this.errorPlaces.has(offset)];
    const nodes = [];
    for (let start = begin, next = begin + 1; start < end; start = next++) {
      const belongs = (offset) =>
        isSecondHalf(data.source[offset]) || traits.every((of) => of(offset) === of(start));
      while (next < end && belongs(next)) ++next;
      const node = label(colourAt(start) ?? "", data.source.slice(start, next));
      node.classList.toggle("mistake", this.errorPlaces.has(start));
      if (spanAt(start) !== NONE && ![null, "comment"].includes(colourAt(start)))
        node.dataset.span = spanAt(start);
      nodes.push(node);
    }
    return nodes;
  }

  paintRow(row) {
    for (const node of row.querySelectorAll("[data-span]"))
      markLevels(
        node,
        lights.lit?.levels[node.dataset.span] ?? DARK,
        lights.hinted?.levels[node.dataset.span],
      );
  }

  getLightAt({ dataset }) {
    return dataset.span === undefined ? null : new Light([Number(dataset.span)]);
  }

  click(target) {
    super.click(target);
    if (lights.lit) this.showWhole(spans[lights.lit.roots[0]]);
  }

  getMarks() {
    return {
      removed: [...this.errorPlaces].map((offset) => this.findRow(offset)),
      own: (lights.lit?.roots ?? []).map((root) => this.findRow(spans[root].begin)),
    };
  }

  // Does nothing, and says so, if the span is taller than the pane.
  showWhole({ begin, end }) {
    const [first, last] = [this.findRow(begin), this.findRow(end - 1)];
    if (last - first >= this.countInSight) return false;
    if (!this.isInSight(first) || !this.isInSight(last))
      this.scrollTo(first - Math.floor((this.countInSight - 1 - (last - first)) / 2));
    return true;
  }

  reveal() {
    const root = lights.lit?.roots[0];
    if (root === undefined || this.showWhole(spans[root])) return;
    const stop = this.stops.find(({ span }) => span === root);
    this.bringIntoSight(this.findRow(lights.lit.place ?? stop?.offset ?? spans[root].begin));
  }

  // Holds the expression at a place, such as that of an error.
  goTo(offset) {
    if (offset === NONE) return;
    this.handlers.hold(Light.fromPlace(offset), null);
    this.bringIntoSight(this.findRow(offset));
  }

  // If the reader has scrolled away from what is lit, the keys go on from what is in sight.
  moveCursor(key) {
    const here = this.stops.findIndex(({ span }) => span === lights.lit?.roots[0]);
    const rowOf = (stop) => (stop ? this.findRow(stop.offset) : NONE);
    const row = rowOf(this.stops[here]);
    const findFrom = (first) => this.stops.find((stop) => rowOf(stop) >= first);
    const moves = {
      ArrowLeft: () => this.stops[here - 1],
      ArrowRight: () => this.stops[here + 1],
      ArrowUp: () => findFrom(rowOf(this.stops.findLast((stop) => rowOf(stop) < row))),
      ArrowDown: () => findFrom(row + 1),
    };
    if (!(key in moves)) return false;
    const stop = this.isInSight(row) ? moves[key]() : findFrom(this.firstInSight);
    if (stop) this.handlers.hold(new Light([stop.span]), null);
    return true;
  }
}
