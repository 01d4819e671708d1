// The lists of stages, of errors and of clones.
"use strict";

//===--- Stages ---===//

const stageButtons = new Map();

function makeStageButton(stage, name) {
  const node = button(
    stage?.isPass ? "stage pass" : "stage",
    () => showStage(stage),
    label("name", name),
  );
  node.dataset.stage = name;
  if (stage && !isIdle(stage)) node.append(makeCounter(stage));
  stageButtons.set(stage, node);
  return node;
}

function listStages() {
  const list = byId("stages");
  list.append(makeStageButton(null, "All levels"));
  stages.forEach((stage, i) => {
    const node = makeStageButton(stage, stage.name);
    if (!isIdle(stage)) return list.append(node);
    if (!isIdle(stages[i - 1])) list.append(element("details", {}, element("summary", {})));
    const fold = list.lastChild;
    fold.append(node);
    fold.firstChild.textContent = `${fold.children.length - 1} ${fold.children.length === 2 ? "pass" : "passes"} changed nothing`;
  });
  const stopped = `An error stopped ${data.unfinishedPass || "the compiler"}.`;
  if (data.errors.length > 0) list.append(element("p", { className: "stopped" }, stopped));
  for (const note of data.notes) {
    const pieces = note.split(/(?<= )(-[-\w=]+)/); // Every second one is an option.
    list.append(
      element("p", {}, ...pieces.map((text, i) => (i % 2 ? element("code", {}, text) : text))),
    );
  }
}

function moveStage(direction) {
  const reachable = [null, ...stages].filter((stage) => !isIdle(stage) || stage === state.stage);
  const next = reachable[reachable.indexOf(state.stage) + direction];
  if (next !== undefined) showStage(next);
}

//===--- Errors and clones ---===//

function goToSource(offset) {
  if (offset === NONE) return;
  handlers.hold(spanAt(offset) === NONE ? null : new Light([spanAt(offset)]), sourceView);
  sourceView.bringIntoSight(findSourceLine(offset));
}

function listErrors() {
  const describe = (severity, { at, message }) => {
    const place = at === NONE ? "" : `${describeLine(at)}: `;
    return button(
      `message ${severity}`,
      () => goToSource(at),
      element("strong", {}, `${place}${severity}: `),
      message,
    );
  };
  byId("errors").hidden = data.errors.length === 0;
  for (const error of data.errors)
    byId("errors").append(
      describe("error", error),
      ...error.notes.map((note) => describe("note", note)),
    );
}

function showClone({ name, original, pass }) {
  state.held = new Light([spanAt(original)]);
  showStage(passes[pass]);
  const header = detailView.rows.findIndex(
    ({ line, sign }) => sign !== "-" && functionOf(line) === name,
  );
  detailView.cursor = header;
  detailView.scrollTo(header - 1);
  detailView.refresh();
}

function listClones() {
  const families = new Map();
  for (const clone of [...data.clones].sort((a, b) => a.original - b.original))
    append(families, clone.original, clone);
  byId("clones").hidden = families.size === 0;
  for (const [original, clones] of families) {
    const name = button("link", () => goToSource(original), clones[0].name.split(/[.(]/)[0]);
    const chips = clones.map((clone) => button("chip", () => showClone(clone), clone.name));
    byId("clone-list").append(
      element("div", { className: "family" }, name, element("div", {}, ...chips)),
    );
  }
}
