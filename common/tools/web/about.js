// What the page says of the lit expression: its text, its rewrites, its schedules and its gradient.
"use strict";

function showStatus(light) {
  byId("let-go").hidden = !state.held;
  byId("status").replaceChildren(...describeLight(light));
}

function describeLight(light) {
  if (!light) return [label("", "Point at any line to see where it came from.")];
  if (light.roots.length === 0) return [label("", "This line has no source location.")];
  const [root] = light.roots;
  const { begin, end } = spans[root];
  const text = data.source.slice(begin, Math.min(end, begin + 60)).replace(/\s+/g, " ");
  return [
    element("code", {}, end > begin + 60 ? `${text}…` : text),
    label("place", describeLine(begin)),
  ];
}

function showAbout(light) {
  const topics = light?.roots.length
    ? [describeSharing, describeSchedules, describeGradient, describeRewrites].flatMap((describe) =>
        describe(light),
      )
    : describePage();
  if (topics.length === 0) topics.push(element("p", {}, "No rewrite, schedule or gradient."));
  byId("about-list").replaceChildren(...topics);
  byId("about-list").scrollTop = 0;
  setTabStop(byId("about-list"));
}

// It shows only the first few items until asked, so that the next topic is in sight too.
function makeTopic(name, items, few, makeNode) {
  if (items.length === 0) return [];
  const list = element("div", {}, ...items.slice(0, few).map(makeNode));
  const toggle = () => {
    const isShort = list.children.length === few;
    list.replaceChildren();
    for (const item of isShort ? items : items.slice(0, few)) list.append(makeNode(item));
    more.textContent = isShort ? "fewer" : `${items.length - few} more`;
    setTabStop(byId("about-list"), more);
  };
  const more = button("link more", toggle, `${items.length - few} more`);
  const heading = element("div", {}, element("h3", {}, name), items.length > few ? more : "");
  const topic = element("div", { className: "topic" }, heading, list);
  topic.dataset.topic = name;
  return [topic];
}

function describePage() {
  const markOptions = (note) =>
    note.split(/(?<= )(-[-\w=]+)/).map((text, i) => (i % 2 ? element("code", {}, text) : text));
  return ["Choose an expression to see its schedule, gradient and rewrites.", ...data.notes].map(
    (note) => element("p", {}, ...markOptions(note)),
  );
}

function describeSharing({ roots }) {
  const others = new Set(roots).size - 1;
  return others > 0
    ? [element("p", {}, `It shares this code with ${countOf(others, "other place")}.`)]
    : [];
}

function describeRewrites({ roots }) {
  const firstOfEachRule = new Map();
  for (const rewrite of rewritesAt.get(roots[0]) ?? []) {
    const name =
      rewrite.rule === rewrite.pass.name ? rewrite.rule : `${rewrite.pass.name}: ${rewrite.rule}`;
    if (!firstOfEachRule.has(name)) firstOfEachRule.set(name, rewrite);
  }
  return makeTopic("Rewrites", [...firstOfEachRule], 8, ([name, { pass, index }]) =>
    button("chip", () => showStage(pass, index + 1), name),
  );
}

//===--- Schedules ---===//

// The nests that compute the expression. If there are none, those that compute its parts.
function describeSchedules({ levels }) {
  const findAt = (level) =>
    data.schedules.filter(({ places }) => places.some((at) => levels[spanAt(at)] === level));
  const own = findAt(OWN);
  const alike = new Map();
  for (const schedule of own.length > 0 ? own : findAt(NEAR))
    append(alike, [schedule.axes, schedule.loops, schedule.root].join(";"), schedule);
  return makeTopic("Schedule", [...alike.values()], 1, makeSchedule);
}

function makeSchedule([{ axes, loops, root }, ...others]) {
  const heading = element("div", {}, label("axes", axes || "one element"));
  if (others.length > 0) heading.append(label("times", ` ×${others.length + 1}`));
  if (root !== NONE) heading.append(label("times", ` in the loops of ${describeLine(root)}`));
  const list = element("ol", {}, ...loops.map((loop) => element("li", {}, loop)));
  return element("div", { className: "schedule" }, heading, list);
}

//===--- Gradients ---===//

function describeGradient({ levels }) {
  const [forward, backward] = [data.forward, data.backward].map((lines) =>
    lines.filter((line) => getLineLevel(line, levels) === OWN),
  );
  if (forward.length + backward.length === 0) return [];
  const nothing = "Nothing: the gradient passes through as it is, or does not come this way.";
  return [
    ...makeTopic("Forward", forward, 2, makeGradientLine),
    ...(backward.length > 0
      ? makeTopic("Backward", backward, 3, makeGradientLine)
      : makeTopic("Backward", [nothing], 1, (text) => label("times", text))),
  ];
}

function makeGradientLine(line) {
  const show = () => {
    showStage(passes.find(({ name }) => name === "grad"));
    detailView.goTo((shown) => shown === line);
  };
  const withoutOperandTypes = textOf(line).replace(/ : \(.*\) -> /, " : ");
  return button("link operation", show, ...colour(withoutOperandTypes.trim(), "mlir"));
}
