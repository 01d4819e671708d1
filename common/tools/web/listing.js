// A pane that shows one stage, or one diff.
"use strict";

// As in page.css. The margin is in pixels, and leaves out the digits of the number.
const [TAB_SIZE, MARGIN] = [8, 28];

class ListingView extends View {
  // `rows` come from getDiffRows.
  show(stage, rows) {
    Object.assign(this, { stage, rows, cursor: NONE, shown: NONE, marks: null });
    this.scroller.scrollTo(0, 0);
    this.reset(rows.length);
  }

  buildRow(i) {
    const { line, sign, number } = this.rows[i];
    return element(
      "div",
      { className: { "": "row", "+": "row added", "-": "row removed" }[sign] },
      label("margin", label("gutter", number), label("sign", sign.replace("-", "−"))),
      label("code", ...colour(textOf(line), this.stage.syntax)),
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
    this.cursor = this.shown = Number(target.closest(".row")?.dataset.row ?? NONE);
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

  // Brings a row into sight, and as much of its text as there is room for.
  showRow(row) {
    this.bringIntoSight((this.shown = row));
    if (!this.rows[row]) return;
    const text = textOf(this.rows[row].line).replaceAll("\t", " ".repeat(TAB_SIZE));
    const room = (this.scroller.clientWidth - MARGIN) / measureCharacter();
    const excess = String(this.count).length + text.length - room;
    this.scroller.scrollLeft = Math.min(excess, text.search(/\S/)) * measureCharacter();
  }

  resize() {
    if (this.shown !== NONE) this.showRow(this.shown);
    this.refresh();
  }

  // Shows the lit row that is most nearly the operation itself. In a diff, a changed one is best.
  reveal() {
    const lit = this.findLitRows();
    if (lit.length === 0) return;
    const changed = lit.filter((row) => this.rows[row].sign);
    const rows = changed.length > 0 ? changed : lit;
    const isCode = !["tokens", "tree"].includes(this.stage.syntax);
    const rank = isCode ? (lights.lit.rank ??= makeRanker(lights.lit)) : () => 0;
    const ranks = rows.map((row) => rank(this.rows[row].line));
    const highest = ranks.reduce((a, b) => Math.max(a, b));
    const best = rows.filter((_, i) => ranks[i] === highest);
    this.showRow(best.find((row) => this.isInSight(row)) ?? best[0]);
  }

  // Shows a row near the top, since what follows it matters more than what comes before.
  showFrom(row) {
    this.scrollTo(row - Math.floor(this.countInSight / 4));
    this.showRow(Math.min(row, this.count - 1));
  }

  // Puts the cursor on the first line that passes a test, and is not a removed one.
  goTo(isWanted) {
    this.cursor = this.rows.findIndex(({ line, sign }) => sign !== "-" && isWanted(line));
    this.showFrom(this.cursor);
    this.refresh();
  }

  // Where the keys go on from. Nowhere, if the reader has scrolled away from it.
  findStart() {
    return [this.cursor, this.shown].find((row) => this.isInSight(row)) ?? NONE;
  }

  // To the start of the next or previous run of lit rows, or of changed ones.
  jump(direction, prefersChanges) {
    const choices = [this.findLitRows(), this.findChangedRows()];
    const rows = (prefersChanges ? choices.reverse() : choices).find((some) => some.length > 0);
    if (!rows) return;
    const starts = rows.filter((row, i) => rows[i - 1] !== row - 1);
    const from = this.isInSight(this.cursor) ? this.cursor : this.firstInSight - 0.5;
    this.cursor =
      direction > 0
        ? (starts.find((row) => row > from) ?? starts[0])
        : (starts.findLast((row) => row < from) ?? starts.at(-1));
    this.showFrom(this.cursor);
    this.refresh();
  }

  moveCursor(key) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (!step || this.count === 0) return false;
    const start = this.findStart();
    const next = start === NONE ? this.firstInSight : start + step;
    this.cursor = Math.max(0, Math.min(this.count - 1, next));
    this.showRow(this.cursor);
    this.handlers.hold(Light.fromLine(this.rows[this.cursor].line), this);
    return true;
  }
}
