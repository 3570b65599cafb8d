// The foot of the window, where the bar and notices stand. It covers nothing while it is empty.

const dock = make("div", { className: "mdsel-ui mdsel-dock" });
const notice = make("div", { className: "mdsel-notice", role: "status", hidden: true }, dock);

// On a phone, a page that is too wide or is zoomed has more window than can be seen.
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

function button(parent, text, label, action) {
  const element = make("button", { type: "button", textContent: text, title: label, ariaLabel: label }, parent);
  element.addEventListener("click", action);
  return element;
}

// Without a text, it takes the notice away.
function say(text, ...choice) {
  showDock();
  notice.hidden = !text;
  notice.replaceChildren(make("span", { textContent: text ?? "" }));
  if (choice.length) button(notice, ...choice);
  button(notice, "×", "Dismiss", () => say());
}
