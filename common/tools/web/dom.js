// Makes elements, and groups of buttons that the keyboard can get past.
"use strict";

const byId = (id) => document.getElementById(id);

// Strings among the children become text nodes: nothing of the program is ever parsed as HTML.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (className, onclick, ...children) =>
  element("button", { className, onclick }, ...children);
const label = (className, ...children) => element("span", { className }, ...children);
const countOf = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const colour = (text, syntax) =>
  splitBySyntax(text, syntax).map(({ text, kind }) => (kind ? label(kind, text) : text));

// Unlike scrollIntoView, this leaves alone a notebook that has the page in a frame.
function scrollWithin(list, item) {
  const [outer, inner] = [list.getBoundingClientRect(), item.getBoundingClientRect()];
  list.scrollTop += Math.min(inner.top - outer.top, Math.max(0, inner.bottom - outer.bottom));
}

//===--- Toolbars: Tab stops once in each, and the arrow keys move within it ---===//

const getItems = (toolbar) => [...toolbar.querySelectorAll("button, summary")];

function setTabStop(toolbar, stop = getItems(toolbar)[0]) {
  for (const item of getItems(toolbar)) item.tabIndex = item === stop ? 0 : -1;
}

for (const toolbar of document.querySelectorAll("[role=toolbar]")) {
  toolbar.addEventListener("focusin", ({ target }) => {
    if (target !== toolbar) setTabStop(toolbar, target);
  });
  toolbar.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    const items = getItems(toolbar).filter((item) => item.checkVisibility());
    items[items.indexOf(event.target) + step]?.focus();
  });
}
