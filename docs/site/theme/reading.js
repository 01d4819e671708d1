// Small aids to reading: marked lines of source, what the copy button takes, and larger pictures.
(() => {
  "use strict";

  // The address of a source page may end in #L12 or #L12-L20.
  function markLines() {
    const [, first, last = first] = location.hash.match(/^#L(\d+)(?:-L(\d+))?$/) ?? [];
    document.querySelectorAll(".file code > span").forEach((line, index) => {
      line.classList.toggle("marked", index + 1 >= first && index + 1 <= last);
    });
    document.querySelector(".marked")?.scrollIntoView();
  }

  // Of a transcript, only what the reader types, with no prompts.
  function getTextToCopy(code) {
    const typed = [...code.querySelectorAll(".hll")];
    const lines = typed.map(line => line.textContent.replace(/^(\$|toy>|\.\.\.>|>>>)( |$)/m, ""));
    return (lines.join("") || code.textContent).trimEnd();
  }

  // The theme's button copies this attribute if it has one.
  function prepareCopy(event) {
    const button = event.target.closest("[data-clipboard-target]");
    const code = button && document.querySelector(button.dataset.clipboardTarget);
    if (code) button.dataset.clipboardText = getTextToCopy(code);
  }

  // A picture that has shrunk to fit gets a button, which shows it at full size, to be scrolled.
  function makeEnlargeable(picture) {
    const frame = Object.assign(document.createElement("span"), { className: "picture" });
    const button = Object.assign(document.createElement("button"), { className: "enlarge" });
    const isLarge = () => frame.classList.contains("large");
    const update = () => {
      button.textContent = isLarge() ? "Fit to the page" : "Enlarge";
      button.hidden = !isLarge() && picture.width >= picture.naturalWidth;
    };
    button.onclick = picture.onclick = () => {
      if (!button.hidden) frame.classList.toggle("large");
      update();
    };
    picture.replaceWith(frame, button);
    frame.append(picture);
    new ResizeObserver(update).observe(picture);
  }

  // The list of pages is longer than the screen. It can scroll once the theme has set its height.
  function showPageInNavigation(pane) {
    const page = pane.querySelector("a.md-nav__link--active")?.parentNode;
    const observer = new ResizeObserver(() => {
      if (!pane.style.height) return;
      pane.scrollTop += page.getBoundingClientRect().top - innerHeight / 4;
      observer.disconnect();
    });
    if (page) observer.observe(pane);
  }

  addEventListener("hashchange", markLines);
  addEventListener("click", prepareCopy, { capture: true });
  showPageInNavigation(document.querySelector(".md-sidebar--primary .md-sidebar__scrollwrap"));
  document.querySelectorAll("article img").forEach(makeEnlargeable);
  // On a phone, a column of sentences would otherwise shrink to its longest word.
  for (const cell of document.querySelectorAll("td"))
    cell.classList.toggle("wordy", cell.textContent.length > 50);
  markLines();
})();
