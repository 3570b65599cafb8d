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

// Show a notice, or hide it if there is no text. `choice` is the text, label and action of an optional button.
function say(text, ...choice) {
  showDock();
  notice.hidden = !text;
  notice.replaceChildren(make("span", { textContent: text ?? "" }));
  if (choice.length) button(notice, ...choice);
  button(notice, "×", "Dismiss", () => say());
}
