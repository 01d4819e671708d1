// Puts the page together, and answers the pointer and the keys.
"use strict";

const state = {
  held: null,
  isHeldByStage: false, // A rewrite or a clone holds its own source, for as long as it is shown.
  stage: null, // Null in the overview.
  step: 0, // 0 is the whole pass, and rewrites count from 1.
  clone: null,
  showsDiff: true,
};

//===--- Lighting ---===//

const handlers = {
  point(light, origin) {
    if (!state.held) return setLight(light, origin);
    lights.hinted = light;
    for (const view of getViews()) view.refresh();
    showStatus(light?.roots.length === 0 ? light : state.held);
  },
  hold(light, origin) {
    Object.assign(state, { held: light?.roots.length ? light : null, isHeldByStage: false });
    setLight(light, origin);
  },
};

// If the reader has been holding that very expression, it stays the reader's.
function holdForStage(offset) {
  if (state.held?.roots[0] === spanAt(offset)) return;
  Object.assign(state, { held: Light.fromPlace(offset), isHeldByStage: true });
}

// Every view scrolls to what is lit, but the one that the reader is at.
function setLight(light, origin) {
  Object.assign(lights, { lit: light, hinted: null });
  for (const view of getViews()) {
    if (view !== origin) view.reveal();
    view.refresh();
  }
  for (const { node, stage } of counters) {
    const found = light?.roots.length ? light.inStage(stage) : null;
    node.textContent = found ? found.count || "–" : "";
    node.dataset.lit = found?.count ? LEVEL_NAMES[found.level] : "";
  }
  showStatus(light);
  showAbout(light);
}

// Says how many of a stage's lines are lit.
const counters = [];
function makeCounter(stage) {
  const node = element("span", { className: "counter", title: "Lit lines" });
  counters.push({ node, stage });
  return node;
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
    const link = button("link", () => showStage(stage), name);
    link.tabIndex = -1; // Enter in the pane does the same.
    const heading = element("h2", {}, link);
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
    view.scroller.addEventListener("keydown", ({ key }) => key === "Enter" && showStage(stage));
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

function showStage(stage, step = 0, clone = null) {
  if (state.isHeldByStage) Object.assign(state, { held: null, isHeldByStage: false });
  Object.assign(state, { stage, step, clone });
  byId("overview").hidden = stage !== null;
  byId("detail").hidden = stage === null;
  markStage(stage);
  markClone(clone);
  remember("stage", stage && getStageKey(stage));
  if (stage) showDetail(stage, stage.rewrites?.[step - 1], clone);
  else setLight(state.held, null);
}

function showDetail(stage, rewrite, clone) {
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

  if (rewrite || clone) holdForStage(rewrite?.at ?? clone.original);
  setLight(state.held, detailView);
  if (clone) detailView.goTo((line) => functionOf(line) === clone.name);
  else if (!rewrite && detailView.findLitRows().length > 0) detailView.reveal();
  else if (diff.length > 0) detailView.showFrom(diff[0].start);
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
  setTabStop(byId("rules"));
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

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  const preferred = prefersDark.matches ? "dark" : "light";
  document.documentElement.dataset.theme = address.get("theme") ?? preferred;
  for (const view of getViews()) view.refresh();
}

function toggleTheme() {
  remember("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
}

function toggleDiff() {
  state.showsDiff = !state.showsDiff;
  showStage(state.stage, state.step, state.clone);
}

function jump(direction) {
  const prefersChanges = !state.held || state.step > 0;
  for (const view of getViews().slice(1)) view.jump(direction, prefersChanges);
}

// What had the focus may have been hidden or replaced. Then the first listing takes it.
function keepFocus() {
  const focused = document.activeElement;
  if (focused === document.body || !focused.checkVisibility())
    (getViews()[1] ?? sourceView).scroller.focus({ preventScroll: true });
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
  if (isShortcut || byId("help").open) return;
  if (event.key in KEYS) {
    event.preventDefault();
    KEYS[event.key]();
  }
  if (event.key in KEYS || event.key === "Enter") keepFocus();
});
document.addEventListener("click", ({ target }) => target.closest("button") && keepFocus());
byId("let-go").onclick = KEYS.Escape;
byId("stage-menu").onchange = ({ target }) => showStage(stages[target.value] ?? null);
byId("theme").onclick = toggleTheme;
byId("show-help").onclick = KEYS["?"];
byId("toggle-diff").onclick = toggleDiff;
byId("previous-step").onclick = KEYS[","];
byId("next-step").onclick = KEYS["."];
byId("step").oninput = ({ target }) => showStage(state.stage, target.valueAsNumber);
prefersDark.onchange = applyTheme;

document.title = `${data.file} – Toy explorer`;
byId("file").textContent = data.file;
byId("chapter").textContent = `chapter ${data.chapter}`;
// The listings need the room on a phone, and the source does in a low frame.
byId("about").open = !matchMedia("(max-width: 700px)").matches;
byId("clones").open = byId("about").open && !matchMedia("(max-height: 700px)").matches;
applyTheme();
listStages();
listErrors();
listClones();
showStage(recallStage() ?? null);
sourceView.goTo(data.errors[0]?.at ?? NONE);
// In a frame, the focus belongs to the page around it until the reader comes here.
if (window === top) sourceView.scroller.focus({ preventScroll: true, focusVisible: false });
