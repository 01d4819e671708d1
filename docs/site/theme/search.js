// The search box. It ranks the entries that test/docs/search_index.py writes, so that the place
// which explains a word comes before the places that use it. Punctuation is matched as it is typed.
(() => {
  "use strict";

  const siteUrl = document.currentScript.src;
  const form = document.getElementById("finder");
  const [input, status, list] = ["input", "p", "ol"].map(tag => form.querySelector(tag));
  const MOST_HITS = 20;

  // ---- Matching

  const ENDINGS = "ations?|ings?|ed|es|e|s";

  // "Broadcasting" finds "broadcasts", and "specialize" finds "specialisation".
  function stem(word) {
    const root = word.replace(new RegExp(`(?<=^[a-z-]{4,})(${ENDINGS})$`, "i"), "");
    return root.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/(?<=\w{3}i)[sz]/gi, "[sz]");
  }

  function readQuery(text) {
    const words = text.replaceAll("`", " ").trim().split(/\s+/);
    // A match starts where a word does, and an option takes one dash or two.
    const starts = words.map(word => stem(word).replace(/^\w/, "\\b$&").replace(/^--?\b/, "--?"));
    const wholes = starts.map(start => `${start}(?:${ENDINGS})?`);
    const phrase = wholes.join("[\\s-]+") + (/\w$/.test(words.at(-1)) ? "\\b" : "");
    return {
      text: words.join(" ").toLowerCase(),
      starts: starts.map(start => new RegExp(start, "i")),
      anyStart: new RegExp(`(${starts.map(start => `${start}\\w*`).join("|")})`, "i"),
      phrase: new RegExp(phrase, "gi"),
    };
  }

  const hasAllWords = (query, ...texts) =>
    query.starts.every(start => texts.some(text => start.test(text)));
  const countPhrase = (query, text) => text.match(query.phrase)?.length ?? 0;

  // From 0 to 1: how nearly the query is this name. Numbers, "the" and arguments do not count.
  function fitName(query, fullName) {
    if (!hasAllWords(query, fullName)) return 0;
    const name = fullName.replace(/^([\d.]+ )?((the|an?) )?/i, "").replace(/(?<=\w)[(=].*/, "");
    if (name.toLowerCase() === query.text) return 1;
    const found = name.match(query.phrase)?.[0];
    if (found === name) return 0.8;
    return (found ? 0.4 : 0.2) * Math.sqrt(Math.min(1, query.text.length / name.length));
  }

  // ---- Ranking

  const fitBest = (query, names) => Math.max(0, ...names.map(name => fitName(query, name)));

  // These sections name much, and explain little of it.
  const isSummary = entry => ["Recap", "In real MLIR"].includes(entry.title);

  function scoreSection(query, entry, isFirstUse) {
    const texts = [entry.page, entry.title, ...entry.terms, entry.prose, entry.code];
    if (!hasAllWords(query, ...texts)) return 0;
    const term = fitBest(query, entry.terms);
    const names = 60 * fitName(query, entry.title) + 30 * fitBest(query, entry.defines)
      + 35 * fitBest(query, entry.called) + 60 * term;
    const uses = 2 * countPhrase(query, entry.prose) + countPhrase(query, entry.code);
    const mentions = (isSummary(entry) ? 1 : 3) * Math.log1p(uses) + 4 * isFirstUse;
    // Where the glossary sends a reader for just this term, nothing outranks it.
    return 2 + (term >= 0.8 ? 2000 * term : 0) + names + mentions;
  }

  // A file comes first for its own name, and otherwise after the book.
  function scoreFile(query, entry) {
    if (entry.terms.some(name => name.toLowerCase() === query.text)) return 1000;
    if (!hasAllWords(query, entry.title, entry.code)) return 0;
    return 1 + fitBest(query, entry.terms) - 1 / (2 + countPhrase(query, entry.code));
  }

  function rank(query) {
    const { sections, files } = searchIndex;
    // The book tends to explain a thing where it first speaks of it.
    const first = sections.find(entry => !isSummary(entry) && countPhrase(query, entry.prose));
    const hits = [
      ...sections.map(entry => ({ entry, score: scoreSection(query, entry, entry === first) })),
      ...files.map(entry => ({ entry, score: scoreFile(query, entry), isFile: true })),
    ];
    return hits.filter(hit => hit.score > 0).sort((a, b) => b.score - a.score);
  }

  // ---- Showing

  function create(tag, ...children) {
    const node = document.createElement(tag);
    node.append(...children);
    return node;
  }

  function markWords(query, text) {
    return text.split(query.anyStart).map((piece, i) => (i % 2 ? create("mark", piece) : piece));
  }

  // The text and the offset of the best place to quote.
  function findQuote(query, entry) {
    for (const pattern of [query.phrase, query.anyStart])
      for (const text of [entry.prose, entry.code])
        if (text.search(pattern) >= 0) return [text, text.search(pattern)];
    return [entry.prose || entry.code, 0];
  }

  function showHit(query, { entry, isFile }) {
    const [text, offset] = findQuote(query, entry);
    const start = offset > 60 ? text.lastIndexOf(" ", offset - 60) + 1 : 0;
    const rest = text.slice(start).replace(/^(.{200}\S*)\s.*/s, "$1 …");
    const quote = (start ? "… " : "") + rest;
    const link = create("a", create("b", ...markWords(query, entry.title)), " ",
      create("small", entry.page), create("span", ...markWords(query, quote)));
    const isAtLine = isFile && offset > 0 && !hasAllWords(query, entry.title);
    const line = isAtLine ? `#L${text.slice(0, offset).split("\n").length}` : "";
    link.href = new URL(entry.url + line, siteUrl);
    return create("li", link);
  }

  // The index is large, so a page loads it only when the reader turns to the box.
  let loading;
  function loadIndex() {
    return (loading ??= new Promise((onload, onerror) => {
      const src = new URL("search-index.js", siteUrl);
      document.head.append(Object.assign(create("script"), { src, onload, onerror }));
    }));
  }

  async function search() {
    await loadIndex();
    const query = readQuery(input.value);
    const hits = query.text ? rank(query) : [];
    list.replaceChildren(...hits.slice(0, MOST_HITS).map(hit => showHit(query, hit)));
    const shown = hits.length > MOST_HITS ? `The best ${MOST_HITS} of ${hits.length}` : hits.length;
    status.textContent = query.text && `${shown || "No"} ${hits.length === 1 ? "place" : "places"}`;
    form.classList.add("open");
  }

  // ---- Mouse and keys

  function close() {
    form.classList.remove("open");
    document.activeElement.blur();
  }

  function moveFocus(step) {
    const stops = [input, ...list.querySelectorAll("a")];
    stops[stops.indexOf(document.activeElement) + step]?.focus();
  }

  input.addEventListener("input", search);
  input.addEventListener("focus", search);
  list.addEventListener("click", close);
  form.addEventListener("submit", async event => {
    event.preventDefault();
    await search();
    list.querySelector("a")?.click();
  });
  form.addEventListener("keydown", event => {
    // The theme would turn the page on "n" or "p".
    event.stopPropagation();
    const act = { ArrowDown: () => moveFocus(1), ArrowUp: () => moveFocus(-1), Escape: close };
    if (!act[event.key]) return;
    event.preventDefault();
    act[event.key]();
  });
  for (const type of ["pointerdown", "focusin"])
    addEventListener(type, event => form.contains(event.target) || form.classList.remove("open"));
  addEventListener("keydown", event => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
    input.select();
  });

  document.querySelector(".md-header__inner").append(form);
})();
