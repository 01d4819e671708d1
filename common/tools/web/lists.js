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
    const count = fold.children.length - 1;
    fold.firstChild.textContent = `${count} ${count === 1 ? "pass" : "passes"} changed nothing`;
  });
  for (const stage of [null, ...stages])
    byId("stage-menu").add(new Option(nameInMenu(stage), stages.indexOf(stage)));
}

// A narrow page has a menu in place of the list.
function nameInMenu(stage) {
  if (!stage?.isPass) return stage?.name ?? "All levels";
  return `· ${stage.name}${isIdle(stage) ? " (no change)" : ""}`;
}

function markStage(stage) {
  for (const [entry, node] of stageButtons) node.ariaCurrent = String(entry === stage);
  const node = stageButtons.get(stage);
  const fold = node.closest("details");
  if (fold) fold.open = true;
  scrollWithin(byId("stages"), node);
  setTabStop(byId("stages"), node);
  byId("stage-menu").value = stages.indexOf(stage);
}

function moveStage(direction) {
  const reachable = [null, ...stages].filter((stage) => !isIdle(stage) || stage === state.stage);
  const next = reachable[reachable.indexOf(state.stage) + direction];
  if (next !== undefined) showStage(next);
}

//===--- Errors and clones ---===//

function listErrors() {
  const describe = (severity, { at, message }) => {
    const place = at === NONE ? "" : `${describeLine(at)}: `;
    return button(
      `message ${severity}`,
      () => sourceView.goTo(at),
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
  const stopped = `An error stopped ${data.unfinishedPass || "the compiler"}.`;
  if (data.errors.length > 0) byId("errors").append(element("p", { className: "stopped" }, stopped));
  setTabStop(byId("errors"));
}

const cloneButtons = new Map();

function markClone(clone) {
  for (const [entry, node] of cloneButtons) node.ariaCurrent = String(entry === clone);
}

// Overloads have one name, and differ in the words before their `def`.
function nameFamily({ name, original }) {
  const begin = spans[spanAt(original)]?.begin ?? original;
  const [target] = data.source.slice(begin, begin + 40).match(/^((host|device|kernel)\s+)*/);
  return target ? target.replace(/\s+/g, " ") + name.split(/[.(]/)[0] : name.split("(")[0];
}

function listClones() {
  const families = new Map();
  for (const clone of [...data.clones].sort((a, b) => a.original - b.original)) {
    append(families, clone.original, clone);
    const show = () => showStage(passes[clone.pass], 0, clone);
    cloneButtons.set(clone, button("chip", show, clone.name));
  }
  byId("clones").hidden = families.size === 0;
  for (const [original, clones] of families) {
    const name = button("link", () => sourceView.goTo(original), nameFamily(clones[0]));
    const chips = clones.map((clone) => cloneButtons.get(clone));
    byId("clone-list").append(
      element("div", { className: "family" }, name, element("div", {}, ...chips)),
    );
  }
  setTabStop(byId("clone-list"));
}
