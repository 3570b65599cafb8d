// Shows the selector of the block that is pointed at or focused, and follows links of the form #mdsel=SELECTOR.
(() => {
  "use strict";
  if (window.mdselInspector) return;
  window.mdselInspector = true;

  const LINK = "#mdsel=";
  // Long enough for the pointer to cross another block on its way to the bar.
  const SETTLE_MS = 150;
  const blocks = () => [...document.querySelectorAll("[data-mdsel]")];
  const make = (tag, className, parent) => {
    const element = Object.assign(document.createElement(tag), { className });
    return parent ? parent.appendChild(element) : element;
  };

  const frame = make("div", "mdsel-frame");
  const bar = make("div", "mdsel-bar");
  const selectorLabel = make("span", "mdsel-selector", bar);
  const wordsLabel = make("span", "mdsel-words", bar);
  bar.setAttribute("role", "toolbar");
  bar.setAttribute("aria-label", "Block inspector");
  wordsLabel.setAttribute("aria-live", "polite");

  let current = null;
  let timer = 0;
  let page = { path: null, data: null };

  const selector = () => (page.data ? page.data.prefix : "") + current.dataset.mdsel;
  const copies = {
    Selector: selector,
    Embed: () => `--mdsel-- "${selector()}"`,
    Link: () => location.href.split("#")[0] + LINK + encodeURIComponent(current.dataset.mdsel),
    Markdown: () => page.data.markdown[current.dataset.mdsel],
  };
  const buttons = {};
  for (const [name, text] of Object.entries(copies)) {
    buttons[name] = Object.assign(make("button", "", bar), { type: "button", textContent: name });
    buttons[name].setAttribute("aria-label", `Copy ${name.toLowerCase()}`);
    buttons[name].title = `Copy ${name.toLowerCase()}`;
    buttons[name].addEventListener("click", () => copy(text()));
  }

  async function copy(text) {
    wordsLabel.style.minWidth = `${wordsLabel.offsetWidth}px`;
    try {
      await navigator.clipboard.writeText(text);
      wordsLabel.textContent = "Copied";
    } catch {
      // Browsers offer the clipboard only over HTTPS and on localhost.
      window.prompt("Copy this:", text);
    }
  }

  // The page's namespace and Markdown lie beside its HTML. A page that is not published has neither.
  async function loadPage() {
    if (page.path === location.pathname) return;
    const loading = (page = { path: location.pathname, data: null });
    const file = loading.path.replace(/\/$/, "/index.html").replace(/\.html$/, "") + ".mdsel.json";
    const response = await fetch(file).catch(() => null);
    loading.data = response && response.ok ? await response.json().catch(() => null) : null;
    if (page === loading && current) show(current);
  }

  function show(block) {
    clearTimeout(timer);
    current = block;
    frame.hidden = bar.hidden = !block;
    if (!block) return;
    if (!bar.isConnected) document.body.append(frame, bar);
    loadPage();
    const words = Number(block.dataset.mdselWords);
    selectorLabel.textContent = selectorLabel.title = selector();
    wordsLabel.textContent = `${words} ${words === 1 ? "word" : "words"}`;
    wordsLabel.style.minWidth = "";
    buttons.Embed.hidden = buttons.Markdown.hidden = !page.data;
    place();
  }

  function place() {
    if (!current) return;
    const box = current.getBoundingClientRect();
    frame.hidden = bar.hidden = !current.isConnected || box.bottom <= 0 || box.top >= innerHeight;
    const px = (values) => Object.fromEntries(Object.entries(values).map(([name, value]) => [name, `${value}px`]));
    Object.assign(frame.style, px({ left: box.left - 3, top: box.top - 3, width: box.width + 6, height: box.height + 6 }));
    const right = Math.min(box.right + 3, document.documentElement.clientWidth - 8);
    Object.assign(bar.style, px({ left: Math.max(8, right - bar.offsetWidth), top: Math.max(4, box.top - bar.offsetHeight - 2) }));
  }

  // A tab's label and its radio button lie outside its content, in the same order.
  const partsOf = (set, name) =>
    name === "content" && set.classList.contains("tabbed-alternate")
      ? [...set.querySelectorAll(":scope > .tabbed-content > .tabbed-block")]
      : [...set.querySelectorAll(name === "content" ? ":scope > .tabbed-content" : ":scope > input")];

  function blockAt(element) {
    const input = element.closest?.("label")?.control ?? element;
    if (input.matches?.(".tabbed-set > input")) {
      const tab = partsOf(input.parentNode, "content")[partsOf(input.parentNode, "input").indexOf(input)];
      if (input.checked && tab?.dataset.mdsel) return tab;
    }
    return element.closest?.("[data-mdsel]") ?? null;
  }

  function reveal(block) {
    for (let element = block; element; element = element.parentElement) {
      if (element.tagName === "DETAILS") element.open = true;
      const set = element.matches(".tabbed-block, .tabbed-content") && element.closest(".tabbed-set");
      const input = set && partsOf(set, "input")[partsOf(set, "content").indexOf(element)];
      if (input && !input.checked) input.click();
    }
  }

  function followLink() {
    document.querySelector(".mdsel-target")?.classList.remove("mdsel-target");
    if (!location.hash.startsWith(LINK)) return;
    const written = location.hash.slice(LINK.length);
    let path = written;
    try {
      path = decodeURIComponent(written);
    } catch {
      // A stray percent sign: take the text as it stands.
    }
    const block = blocks().find(({ dataset }) => dataset.mdsel === path || dataset.mdsel === written);
    if (!block) return;
    reveal(block);
    block.classList.add("mdsel-target");
    // After the theme has restored its own scroll position.
    setTimeout(() => block.scrollIntoView({ block: block.offsetHeight > innerHeight * 0.7 ? "start" : "center" }), 50);
  }

  function step(direction) {
    const all = blocks();
    const inView = all.findIndex((block) => block.getBoundingClientRect().top > 0);
    const block = all[all.includes(current) ? all.indexOf(current) + direction : Math.max(inView, 0)];
    if (!block) return;
    reveal(block);
    if (block.tabIndex < 0) block.tabIndex = -1;
    block.focus();
    show(block);
  }

  document.addEventListener("mousemove", ({ target }) => {
    clearTimeout(timer);
    const block = blockAt(target);
    if (!bar.contains(target) && block !== current) timer = setTimeout(show, current ? SETTLE_MS : 0, block);
  });
  document.addEventListener("focusin", ({ target }) => bar.contains(target) || show(blockAt(target)));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      if (bar.contains(event.target)) current?.focus();
      show(null);
    } else if (event.altKey && !event.target.matches?.("textarea, select, input:not([type=radio])")) {
      const action = {
        ArrowDown: () => step(1),
        ArrowUp: () => step(-1),
        Enter: current && (() => buttons.Selector.focus()),
      }[event.key];
      if (action) {
        event.preventDefault();
        action();
      }
    }
  });
  addEventListener("scroll", place, { capture: true, passive: true });
  addEventListener("resize", place);
  addEventListener("hashchange", followLink);

  // Material's instant navigation swaps pages, and follows links within one, without any event of the browser's.
  const arrive = () => {
    show(null);
    followLink();
  };
  if (window.document$) window.document$.subscribe(arrive);
  else addEventListener("load", arrive);
  window.location$?.subscribe(() => setTimeout(followLink));
})();
