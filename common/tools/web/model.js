// What the compiler recorded, and which lines belong to which part of the source. No DOM here.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const NONE = -1;

function append(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

//===--- The source ---===//

let nextLineStart = 0;
const sourceLines = data.source
  .replace(/\n$/, "")
  .split("\n")
  .map((text) => {
    const begin = nextLineStart;
    nextLineStart += text.length + 1;
    return { begin, end: begin + text.replace(/\r$/, "").length };
  });

// The number of the last piece of text that begins at `offset` or before it.
function findPiece(pieces, offset) {
  let [low, high] = [0, pieces.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (pieces[middle].begin <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

const findSourceLine = (offset) => findPiece(sourceLines, offset);

// The source is the program's file, and then those that it imports, each under a line for its name.
const sourceFiles = data.files.map(({ name, begin }) => ({ name, row: findSourceLine(begin) }));
const findSourceFile = (row) => sourceFiles.findLast((file) => file.row <= row);

function describeLine(offset) {
  const row = findSourceLine(offset);
  const file = findSourceFile(row);
  return `line ${row - file.row + 1}${file.row > 0 ? ` of ${file.name}` : ""}`;
}

// A span is a node of the syntax tree. Without a tree (IR, or a syntax error), it is a line.
// Outer spans come first, so the spans inside one follow it directly.
const spans = (
  data.spans.length > 0 ? data.spans : sourceLines.filter((l) => l.end > l.begin)
).sort((a, b) => a.begin - b.begin || b.end - a.end);

const innermostSpans = new Int32Array(data.source.length + 1).fill(NONE);
spans.forEach((span, i) => innermostSpans.fill(i, span.begin, span.end));

const spanAt = (offset) => (offset === NONE ? NONE : innermostSpans[offset]);

function getSpansInside(outer) {
  const inside = [];
  for (let i = outer + 1; i < spans.length && spans[i].begin < spans[outer].end; ++i)
    inside.push(i);
  return inside;
}

//===--- Stages ---===//

const textOf = (line) => data.strings[data.lineTexts[line]];
const functionOf = (line) => data.strings[data.lineFunctions[line]];
const lineSpans = new Int32Array(data.linePlaces).map(spanAt);

// A row is a line, its number, and "+" or "-" if a diff added or removed it.
function getDiffRows(before, diff) {
  const rows = [];
  let number = 0;
  const add = (lines, sign) =>
    lines.forEach((line) => rows.push({ line, sign, number: sign === "-" ? "" : ++number }));
  let next = 0;
  for (const { start, removed, added } of diff) {
    add(before.slice(next, start), "");
    next = start + removed;
    add(before.slice(start, next), "-");
    add(added, "+");
  }
  add(before.slice(next), "");
  return rows;
}

function applyDiff(before, diff) {
  const after = [];
  let next = 0;
  for (const { start, removed, added } of [
    ...diff,
    { start: before.length, removed: 0, added: [] },
  ]) {
    while (next < start) after.push(before[next++]);
    next += removed;
    for (const line of added) after.push(line);
  }
  return after;
}

// Stages and passes in one list. `passesDone` says how many passes an entry has been through.
const stages = [];
data.stages.forEach((stage, i) => {
  stages.push({ ...stage, passesDone: stages.at(-1)?.passesDone ?? 0 });
  data.passes.forEach((pass, number) => {
    if (pass.stagesBefore !== i + 1) return;
    const before = stages.at(-1).lines;
    const lines = applyDiff(before, pass.diff);
    stages.push({ ...pass, isPass: true, syntax: "mlir", before, lines, passesDone: number + 1 });
  });
});
const passes = stages.filter((stage) => stage.isPass);

// Stepping forwards goes on from the last answer.
let replayed = {};
function getLinesBeforeRewrite(pass, index) {
  if (replayed.pass !== pass || replayed.index > index)
    replayed = { pass, index: 0, lines: [...pass.before] };
  for (; replayed.index < index; ++replayed.index) {
    const { diff } = pass.rewrites[replayed.index];
    // Splicing is far quicker than copying, but takes only so many arguments.
    if (diff.some((edit) => edit.added.length > 1000))
      replayed.lines = applyDiff(replayed.lines, diff);
    else
      for (const edit of [...diff].reverse())
        replayed.lines.splice(edit.start, edit.removed, ...edit.added);
  }
  return replayed.lines;
}

//===--- Links ---===//

const mergesFrom = new Map();
for (const { from, to, pass } of data.merges)
  if (spanAt(from) !== spanAt(to) && spanAt(to) !== NONE)
    append(mergesFrom, spanAt(from), { to: spanAt(to), pass });

const rewritesAt = new Map();
for (const pass of passes)
  pass.rewrites.forEach(({ rule, at }, index) =>
    append(rewritesAt, spanAt(at), { pass, rule, index }),
  );

// For each shared function: from a span of its first use, to that span in the other uses.
const twins = new Map();
for (const twin of data.twins.filter(({ dropped }) => spanAt(dropped) !== NONE)) {
  if (!twins.has(twin.function)) twins.set(twin.function, new Map());
  append(twins.get(twin.function), spanAt(twin.kept), spanAt(twin.dropped));
}
const twinsByString = new Map(
  [...new Set(data.lineFunctions)].map((name) => [name, twins.get(data.strings[name])]),
);
const lineTwins = data.lineFunctions.map((name, line) =>
  twinsByString.get(name)?.get(lineSpans[line]),
);

// How brightly a span or a line is lit.
const [DARK, NEAR, OWN] = [0, 1, 2];

// `levels` has one for each span. These two run over every line whenever the pointer moves.
function getLineLevel(line, levels) {
  if (lineSpans[line] === NONE) return DARK;
  let level = levels[lineSpans[line]];
  if (lineTwins[line])
    for (const twin of lineTwins[line]) if (levels[twin] > level) level = levels[twin];
  return level;
}

function countLines(lines, levels, level) {
  let count = 0;
  for (let i = 0; i < lines.length; ++i) if (getLineLevel(lines[i], levels) === level) ++count;
  return count;
}

const functionSpans = new Set(data.clones.map((clone) => spanAt(clone.original)));

// Lights some spans, and more faintly the ones inside them.
class Light {
  // `place` is the character that matters most, if one does.
  constructor(roots, place = null) {
    this.roots = roots;
    this.place = place;
    this.levels = new Uint8Array(spans.length);
    this.inStages = new Map();
    for (const root of roots) for (const inner of getSpansInside(root)) this.levels[inner] = NEAR;
    for (const root of roots) this.levels[root] = OWN;
  }

  // A line of a shared function stands for all of its uses. One with no location lights nothing.
  static fromLine(line) {
    return new Light(lineSpans[line] === NONE ? [] : [lineSpans[line], ...(lineTwins[line] ?? [])]);
  }

  static fromPlace(offset) {
    return spanAt(offset) === NONE ? null : new Light([spanAt(offset)], offset);
  }

  // The brightness of each line in a stage, as a function, and how many lines are the brightest.
  inStage(stage) {
    if (!this.inStages.has(stage)) this.inStages.set(stage, this.followMerges(stage));
    return this.inStages.get(stage);
  }

  // When nothing of a span is left, whatever took over its work is lit in its place, faintly.
  followMerges(stage) {
    const levels = this.levels.slice();
    const levelOf = (line) => getLineLevel(line, levels);
    const own = countLines(stage.lines, levels, OWN);
    if (own > 0) return { levelOf, level: OWN, count: own };

    const reached = new Set(this.roots);
    for (const span of reached)
      for (const { to, pass } of mergesFrom.get(span) ?? [])
        if (pass < stage.passesDone) reached.add(to);
    for (const span of reached)
      for (const lit of functionSpans.has(span) ? [span, ...getSpansInside(span)] : [span])
        levels[lit] ||= NEAR;
    return { levelOf, level: NEAR, count: countLines(stage.lines, levels, NEAR) };
  }
}
