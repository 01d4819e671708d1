// Puts the page together, and answers the pointer and the keys.
"use strict";

const byId = (id) => document.getElementById(id);
const countOf = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const button = (className, onclick, ...children) =>
  element("button", { className, onclick }, ...children);
const label = (className, text) => element("span", { className }, text);

const state = {
  held: null,
  stage: null, // Null in the overview.
  step: 0, // 0 is the whole pass, and rewrites count from 1.
  showsDiff: true,
};

//===--- Lighting ---===//

const handlers = {
  point(light, origin) {
    if (!state.held) return setLight(light, origin);
    lights.hinted = light;
    for (const view of getViews()) view.refresh();
  },
  hold(light, origin) {
    state.held = light;
    setLight(light, origin);
  },
};

// Every view scrolls to what is lit, but the one that the reader is at.
function setLight(light, origin) {
  Object.assign(lights, { lit: light, hinted: null });
  for (const view of getViews()) {
    if (view !== origin) view.reveal();
    view.refresh();
  }
  for (const { node, stage } of counters) {
    const found = light?.inStage(stage);
    node.textContent = found ? found.count || "–" : "";
    node.dataset.lit = found?.count ? LEVEL_NAMES[found.level] : "";
  }
  showStatus(light);
}

// Says how many of a stage's lines are lit.
const counters = [];
function makeCounter(stage) {
  const node = element("span", { className: "counter", title: "Lit lines" });
  counters.push({ node, stage });
  return node;
}

function showStatus(light) {
  if (!light)
    return byId("status").replaceChildren(
      "Point at a line of any stage to see where it came from. Press ? for the keys.",
    );
  const [root] = light.roots;
  const { begin, end } = spans[root];
  const text = data.source.slice(begin, Math.min(end, begin + 60)).replace(/\s+/g, " ");
  const parts = [
    element("code", {}, end > begin + 60 ? `${text}…` : text),
    label("", describeLine(begin)),
  ];
  const others = new Set(light.roots.filter((other) => other !== root));
  if (others.size > 0)
    parts.push(label("", `shares this code with ${countOf(others.size, "other place")}`));

  const firstOfEachRule = new Map();
  for (const rewrite of rewritesAt.get(root) ?? []) {
    const name =
      rewrite.rule === rewrite.pass.name ? rewrite.rule : `${rewrite.pass.name}: ${rewrite.rule}`;
    if (!firstOfEachRule.has(name)) firstOfEachRule.set(name, rewrite);
  }
  if (firstOfEachRule.size > 0) parts.push(label("", "rewritten by"));
  for (const [name, { pass, index }] of firstOfEachRule)
    parts.push(button("chip", () => showStage(pass, index + 1), name));
  byId("status").replaceChildren(...parts);
}

//===--- Stages ---===//

const sourceView = new SourceView(byId("source"), handlers);
const detailView = new ListingView(byId("detail"), "The chosen stage", handlers);

// Where the passes are the last thing, the overview ends with their result.
const isIdle = (stage) => Boolean(stage?.isPass) && stage.diff.length === 0;
const lastResult = stages.findLast((stage) => !isIdle(stage));
const overviewViews = stages
  .filter((stage) => stage.isMain || (stage.isPass && stage === lastResult))
  .map((stage) => {
    const name = stage.isPass ? "After the passes" : stage.name;
    const heading = element(
      "h2",
      {},
      button("link", () => showStage(stage), name),
    );
    const summary = label(
      "summary",
      stage.isPass ? `The IR as ${stage.name} left it.` : stage.summary,
    );
    const pane = element(
      "section",
      { className: "pane" },
      element("div", { className: "title" }, heading, summary, makeCounter(stage)),
    );
    pane.dataset.stage = name;
    byId("overview").append(pane);
    const view = new ListingView(pane, name, handlers);
    view.show(stage, getDiffRows(stage.lines, []));
    return view;
  });

const getViews = () => [sourceView, ...(state.stage ? [detailView] : overviewViews)];

function describeSize(diff) {
  const added = diff.reduce((sum, edit) => sum + edit.added.length, 0);
  const removed = diff.reduce((sum, edit) => sum + edit.removed, 0);
  return diff.length === 0
    ? ["no change"]
    : [label("plus", `+${added}`), " ", label("minus", `−${removed}`)];
}

function showStage(stage, step = 0) {
  Object.assign(state, { stage, step });
  byId("overview").hidden = stage !== null;
  byId("detail").hidden = stage === null;
  for (const [entry, node] of stageButtons) node.ariaCurrent = String(entry === stage);
  const fold = stageButtons.get(stage).closest("details");
  if (fold) fold.open = true;
  stageButtons.get(stage).scrollIntoView({ block: "nearest" });
  if (stage) showDetail(stage, stage.rewrites?.[step - 1]);
  else setLight(state.held, null);
}

function showDetail(stage, rewrite) {
  const before = rewrite
    ? getLinesBeforeRewrite(stage, state.step - 1)
    : (stage.before ?? stage.lines);
  const diff = (rewrite ?? stage).diff ?? [];
  detailView.show(
    stage,
    state.showsDiff ? getDiffRows(before, diff) : getDiffRows(applyDiff(before, diff), []),
  );

  byId("detail-name").textContent = stage.name;
  byId("detail-summary").textContent = stage.summary;
  byId("detail-size").replaceChildren(...(stage.isPass ? describeSize(diff) : []));
  byId("toggle-diff").hidden = !stage.isPass;
  byId("toggle-diff").ariaPressed = String(state.showsDiff);
  showStepper(stage, rewrite);

  if (rewrite) state.held = spanAt(rewrite.at) === NONE ? null : new Light([spanAt(rewrite.at)]);
  setLight(state.held, rewrite ? detailView : null);
  if (rewrite || !state.held)
    detailView.centre(
      diff.length > 0 ? diff[0].start + Math.min(diff[0].removed, detailView.countInSight / 4) : 0,
    );
}

//===--- Rewrites ---===//

const nameOf = (rewrite) => rewrite.rule || "the rest of the pass";

function showStepper(pass, rewrite) {
  const rewrites = pass.rewrites ?? [];
  byId("stepper").hidden = rewrites.length === 0;
  Object.assign(byId("step"), { max: rewrites.length, value: state.step });
  const place = rewrite && rewrite.at !== NONE ? ` at ${describeLine(rewrite.at)}` : "";
  byId("step-text").replaceChildren(
    ...(rewrite
      ? [
          `${state.step} of ${rewrites.length}: `,
          element("strong", { id: "rule" }, nameOf(rewrite)),
          place,
        ]
      : [`The whole pass. Step through it: ${countOf(rewrites.length, "rewrite")}.`]),
  );

  if (byId("rules").pass === pass) return;
  const stepsByRule = new Map();
  rewrites.forEach(({ rule }, i) => rule && append(stepsByRule, rule, i + 1));
  const chips = [...stepsByRule].map(([rule, steps]) =>
    button(
      "chip",
      () => showStage(pass, steps.find((step) => step > state.step) ?? steps[0]),
      rule,
      label("times", ` ×${steps.length}`),
    ),
  );
  Object.assign(byId("rules"), { pass }).replaceChildren(...chips);
}

// Past the end of one pass, it goes on with the next that has rewrites.
function moveStep(direction) {
  const step = state.step + direction;
  if (state.stage?.isPass && step >= 0 && step <= state.stage.rewrites.length)
    return showStage(state.stage, step);
  const here = stages.indexOf(state.stage);
  const beyond =
    direction > 0 ? stages.slice(here + 1) : stages.slice(0, Math.max(here, 0)).reverse();
  const pass = beyond.find((stage) => stage.rewrites?.length > 0);
  if (pass) showStage(pass, direction > 0 ? 1 : pass.rewrites.length);
}

//===--- Keys and buttons ---===//

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  for (const view of getViews()) view.refresh();
}

const toggleTheme = () => setTheme(document.documentElement.dataset.theme !== "dark");

function toggleDiff() {
  state.showsDiff = !state.showsDiff;
  showStage(state.stage, state.step);
}

function jump(direction) {
  for (const view of getViews().slice(1)) view.jump(direction);
}

const KEYS = {
  "[": () => moveStage(-1),
  "]": () => moveStage(1),
  ",": () => moveStep(-1),
  ".": () => moveStep(1),
  p: () => jump(-1),
  n: () => jump(1),
  a: () => showStage(null),
  d: toggleDiff,
  t: toggleTheme,
  "?": () => byId("help").showModal(),
  Escape: () => handlers.hold(null, null),
};

document.addEventListener("keydown", (event) => {
  // Many keyboards need AltGr for a bracket, and Windows reports that as Ctrl and Alt.
  const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
  if (isShortcut || byId("help").open || !(event.key in KEYS)) return;
  event.preventDefault();
  KEYS[event.key]();
});
byId("theme").onclick = toggleTheme;
byId("show-help").onclick = KEYS["?"];
byId("toggle-diff").onclick = toggleDiff;
byId("previous-step").onclick = KEYS[","];
byId("next-step").onclick = KEYS["."];
byId("step").oninput = ({ target }) => showStage(state.stage, target.valueAsNumber);

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => setTheme(prefersDark.matches);

document.title = `${data.file} – Toy explorer`;
byId("file").textContent = data.file;
byId("chapter").textContent = `chapter ${data.chapter}`;
setTheme(prefersDark.matches);
listStages();
listErrors();
listClones();
showStage(null);
goToSource(data.errors[0]?.at ?? NONE);
sourceView.scroller.focus({ preventScroll: true, focusVisible: false });
