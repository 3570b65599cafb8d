// The dock at the bottom of the window, which contains the toolbar and notices. It covers nothing while it is empty.

const dock = make("div", { className: "mdsel-ui mdsel-dock" });
const notice = make("div", { className: "mdsel-notice", role: "status", hidden: true }, dock);

// Attach the dock to the visual viewport, which on a phone is smaller than the window of a zoomed or wide page.
function showDock() {
  if (!dock.isConnected) document.body.append(dock);
  const { offsetLeft, offsetTop, width, height } = visualViewport;
  Object.assign(dock.style, {
    left: `${offsetLeft + 8}px`,
    top: `${offsetTop + height - 12}px`,
    width: `${width - 16}px`,
  });
}
for (const name of ["resize", "scroll"]) visualViewport.addEventListener(name, () => dock.isConnected && showDock());

// Append a button to `parent`, and return it. `label` is its tooltip and its name for screen readers.
function button(parent, text, label, action) {
  const element = make("button", { type: "button", textContent: text, title: label, ariaLabel: label }, parent);
  element.addEventListener("click", action);
  return element;
}

// The element that had the focus before the notice. It gets the focus back when the notice's buttons are removed.
let beforeNotice = null;
notice.addEventListener("focusin", ({ relatedTarget }) => {
  if (!notice.contains(relatedTarget)) beforeNotice = relatedTarget;
});

// Show a notice, or hide it if there is no text. Each of `choices` is the `text` and the `action` of a button.
function say(text, choices = []) {
  showDock();
  if (notice.contains(document.activeElement)) beforeNotice?.focus({ preventScroll: true });
  notice.hidden = !text;
  const body = make("div", { className: "mdsel-message" });
  make("span", { textContent: text ?? "" }, body);
  for (const choice of choices) button(body, choice.text, choice.text, choice.action);
  notice.replaceChildren(body);
  button(notice, "×", "Dismiss", () => say()).className = "mdsel-close";
}
