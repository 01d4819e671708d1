// Keeps the stage and the theme in the address, after its `#`, so that a reload or a link has them.
"use strict";

const address = new URLSearchParams(location.hash.slice(1));

// Null forgets it.
function remember(key, value) {
  if (address.get(key) === value) return;
  if (value === null) address.delete(key);
  else address.set(key, value);
  // A frame with `srcdoc` has no address of its own, and a sandbox may refuse to change one.
  if (location.protocol === "about:") return;
  try {
    history.replaceState(null, "", `#${address}`);
  } catch (error) {
    if (error.name !== "SecurityError") throw error;
  }
}

// A pass may run twice.
function getStageKey(stage) {
  const earlier = stages.filter(({ name }) => name === stage.name).indexOf(stage);
  return earlier > 0 ? `${stage.name}.${earlier + 1}` : stage.name;
}

const recallStage = () => stages.find((stage) => getStageKey(stage) === address.get("stage"));
