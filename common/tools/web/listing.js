// A pane that shows one stage, or one diff.
"use strict";

class ListingView extends View {
  // `rows` come from getDiffRows.
  show(stage, rows) {
    Object.assign(this, { stage, rows, cursor: NONE, marks: null });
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
      element(
        "span",
        { className: "code" },
        ...pieces.map(({ text, kind }) =>
          kind ? element("span", { className: kind }, text) : text,
        ),
      ),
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

  // The numbers of the rows that are changed or lit.
  getMarks() {
    if (this.marks && this.markedFor === lights.lit) return this.marks;
    const marks = { removed: [], added: [], near: [], own: [] };
    const levelOf = lights.lit?.inStage(this.stage).levelOf ?? (() => DARK);
    this.rows.forEach(({ line, sign }, i) => {
      if (sign) (sign === "+" ? marks.added : marks.removed).push(i);
      const level = levelOf(line);
      if (level !== DARK) marks[LEVEL_NAMES[level]].push(i);
    });
    this.markedFor = lights.lit;
    return (this.marks = marks);
  }

  findLitRows() {
    const { own, near } = this.getMarks();
    return own.length > 0 ? own : near;
  }

  findChangedRows() {
    const { added, removed } = this.getMarks();
    return [...added, ...removed].sort((a, b) => a - b);
  }

  // Scrolls to where the most lit rows are in sight at once.
  reveal() {
    const wanted = this.findLitRows();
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
    if (top < this.firstInSight || bottom >= this.firstInSight + room)
      this.centre((top + bottom) / 2);
  }

  // To the start of the next or previous run of lit rows, or of changed ones if none is lit.
  jump(direction) {
    const lit = this.findLitRows();
    const starts = (lit.length > 0 ? lit : this.findChangedRows()).filter(
      (row, i, all) => all[i - 1] !== row - 1,
    );
    if (starts.length === 0) return;
    const from = this.cursor === NONE ? this.firstInSight - 1 : this.cursor;
    this.cursor =
      direction > 0
        ? (starts.find((row) => row > from) ?? starts[0])
        : (starts.findLast((row) => row < from) ?? starts.at(-1));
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
