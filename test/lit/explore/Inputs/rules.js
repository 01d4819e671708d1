// Rules that must hold of the page, whatever the program. use_page.py puts this before its scripts.
// Each `check` gives a list of what is wrong.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const getBox = (node) => node.getBoundingClientRect();

// Whether a box lies inside the part of its pane that shows, which leaves out the scroll bars.
function isInPane(box, node) {
  const pane = node.closest(".scroller");
  const { left, top } = getBox(pane);
  return (
    box.height > 0 &&
    box.top >= top - 1.5 &&
    box.bottom <= top + pane.clientHeight + 1.5 &&
    box.left >= left - 1 &&
    box.right <= left + pane.clientWidth + 1
  );
}

const isInSight = (node) => isInPane(getBox(node), node);
const hasNumberInSight = (node) => isInSight(node.closest(".row").querySelector(".gutter"));

function getCharacterBox(node, offset) {
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  while (walker.nextNode().length <= offset) offset -= walker.currentNode.length;
  const range = new Range();
  range.setStart(walker.currentNode, offset);
  range.setEnd(walker.currentNode, offset + 1);
  return range.getBoundingClientRect();
}

// A row of a listing can be read if its number and the start of its text show.
function canRead(row) {
  const code = row.querySelector(".code");
  const start = getCharacterBox(code, code.textContent.search(/\S/));
  const isCovered = start.left < getBox(row.querySelector(".margin")).right - 1;
  return hasNumberInSight(row) && isInPane(start, row) && !isCovered;
}

const findReadable = (selector, root) => all(selector, root).filter(canRead);

// Presses a key until the page stops answering to it. Real keys would take minutes for this.
function* repeatKey(key, target, readState) {
  for (let last; ; ) {
    target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    if (last === (last = readState())) return;
    yield document.getElementById("status").textContent;
  }
}

const visitExpressions = () =>
  repeatKey("ArrowRight", sourceView.scroller, () => lights.lit.roots[0]);

// All of the expression, unless it is taller than the pane.
function isLitSourceInSight() {
  const pieces = all('#source [data-lit="own"]');
  const height = getBox(pieces.at(-1)).bottom - getBox(pieces[0]).top;
  const canSee = (piece) => isInSight(piece) && hasNumberInSight(piece);
  return height < sourceView.scroller.clientHeight - 18 ? pieces.every(canSee) : pieces.some(canSee);
}

function checkEveryExpressionIsInSight() {
  const wrong = [];
  let count = 0;
  for (const expression of visitExpressions()) {
    ++count;
    if (!isLitSourceInSight()) wrong.push(`Source: ${expression}`);
    for (const pane of all("#overview .pane")) {
      const { lit } = pane.querySelector(".counter").dataset;
      if (lit && findReadable(`.row[data-lit="${lit}"]`, pane).length === 0)
        wrong.push(`${pane.dataset.stage}: ${expression}`);
    }
  }
  return { count, wrong };
}

function checkEveryLineLeadsToItsSource() {
  const wrong = [];
  let count = 0;
  for (const status of repeatKey("ArrowDown", detailView.scroller, () => detailView.cursor)) {
    ++count;
    const isLit = all('#source [data-lit="own"]').length > 0;
    if (isLit ? !isLitSourceInSight() : !status.includes("no source location")) wrong.push(status);
    if (findReadable("#detail .cursor").length === 0) wrong.push(`the cursor, at ${status}`);
  }
  return { count, wrong };
}

// `instructions` says what each Toy operation must show, in any stage where it has such a line.
function checkOperationsComeFirst(instructions) {
  const wrong = [];
  let count = 0;
  for (const expression of visitExpressions()) {
    const [own] = all('[data-stage="Toy IR"] .row[data-lit="own"] .keyword');
    if (!(own?.textContent in instructions)) continue;
    const wanted = new RegExp(instructions[own.textContent]);
    for (const view of overviewViews) {
      if (!view.getMarks().own.some((i) => wanted.test(textOf(view.rows[i].line)))) continue;
      ++count;
      const shown = findReadable('.row[data-lit="own"]', view.sheet);
      if (!shown.some((row) => wanted.test(row.textContent)))
        wrong.push(`${view.stage.name}: ${expression}`);
    }
  }
  return { count, wrong };
}

// Goes on from the stage that is shown, with `]` or with `.`.
function checkChangesAreInSight(key) {
  const wrong = [];
  let count = 0;
  const where = () => `${stages.indexOf(state.stage)} ${state.stage.name} ${state.step}`;
  for (const _ of repeatKey(key, document.body, where)) {
    if (!/\d/.test(document.getElementById("detail-size").textContent)) continue;
    ++count;
    if (findReadable("#detail .added, #detail .removed").length === 0) wrong.push(where());
  }
  return { count, wrong };
}

// Nothing that can be pressed is cut at the side, by the window or by a box around it.
function checkNothingIsCut() {
  const controls = all("button, select, input").filter((node) => node.checkVisibility());
  const isCut = (node) => {
    const box = getBox(node);
    for (let outer = node.parentElement; outer; outer = outer.parentElement)
      if (box.left < getBox(outer).left - 1 || box.right > getBox(outer).right + 1) return true;
    return node.scrollWidth > node.clientWidth + 1;
  };
  const wrong = controls.filter(isCut).map((node) => node.textContent);
  const { scrollWidth, scrollHeight } = document.documentElement;
  if (scrollWidth > innerWidth || scrollHeight > innerHeight) wrong.push("the page scrolls");
  for (const view of getViews())
    if (view.scroller.clientWidth < 45 * measureCharacter()) wrong.push("a narrow pane");
  return { count: controls.length, wrong };
}

// WCAG asks for 4.5 to 1.
function checkContrast(selector) {
  const getLuminance = (colour) => {
    const [r, g, b] = colour
      .match(/\d+/g)
      .map((c) => (c <= 10 ? c / 3294 : (c / 269 + 0.0521) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const getBackground = (node) => {
    const { backgroundColor } = getComputedStyle(node);
    return backgroundColor.startsWith("rgba") ? getBackground(node.parentElement) : backgroundColor;
  };
  const isFaint = (node) => {
    const { color, opacity } = getComputedStyle(node);
    const ratio = getLuminance(color) / getLuminance(getBackground(node));
    return opacity < 1 || Math.max(ratio, 1 / ratio) < 4.5;
  };
  const nodes = all(selector);
  return { count: nodes.length, wrong: nodes.filter(isFaint).map((node) => node.outerHTML) };
}
