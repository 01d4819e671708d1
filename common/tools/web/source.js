// The pane of the source, in which each piece of text knows its span.
"use strict";

class SourceView extends View {
  constructor(parent, handlers) {
    super(parent, "Source", handlers);
    this.syntax = data.stages[0]?.syntax === "tokens" ? "toy" : "mlir";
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
      this.stops.push({ span, row: findSourceLine(offset) });
    });
    this.reset(sourceLines.length);
  }

  buildRow(i) {
    const MAX_LENGTH = 5000;
    const { begin, end } = sourceLines[i];
    const text = data.source.slice(begin, Math.min(end, begin + MAX_LENGTH));
    const below = sourceFiles.find((file) => file.row === i + 1);
    if (below) return element("div", { className: "row" }, element("b", {}, below.name));
    const row = element(
      "div",
      { className: "row" },
      element("span", { className: "gutter" }, i - findSourceFile(i).row + 1),
    );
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
      const belongs = (i) =>
        /[\uDC00-\uDFFF]/.test(text[i]) ||
        (spanAt(offset + i) === span && isError(i) === isError(start));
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
      markLevels(
        node,
        lights.lit?.levels[node.dataset.span] ?? DARK,
        lights.hinted?.levels[node.dataset.span],
      );
  }

  getLightAt({ dataset }) {
    return dataset.span === undefined ? null : new Light([Number(dataset.span)]);
  }

  getMarks() {
    return {
      removed: [...this.errorPlaces].map(findSourceLine),
      own: (lights.lit?.roots ?? []).map((root) => findSourceLine(spans[root].begin)),
    };
  }

  reveal() {
    const root = lights.lit?.roots[0];
    if (root === undefined) return;
    this.bringIntoSight(
      this.stops.find(({ span }) => span === root)?.row ?? findSourceLine(spans[root].begin),
    );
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
    const stop =
      here === NONE ? this.stops.find(({ row }) => row >= this.firstInSight) : moves[key]();
    if (stop) this.handlers.hold(new Light([stop.span]), null);
    return true;
  }
}
