// The foot of the window, where the bar and notices stand. It covers nothing while it is empty.

const dock = make("div", { className: "mdsel-ui mdsel-dock" });
const notice = make("div", { className: "mdsel-notice", role: "status", hidden: true }, dock);

function button(parent, text, label, action) {
  const element = make("button", { type: "button", textContent: text, title: label, ariaLabel: label }, parent);
  element.addEventListener("click", action);
  return element;
}

// Without a text, it takes the notice away.
function say(text, ...choice) {
  if (!dock.isConnected) document.body.append(dock);
  notice.hidden = !text;
  notice.replaceChildren(make("span", { textContent: text ?? "" }));
  if (choice.length) button(notice, ...choice);
  button(notice, "×", "Dismiss", () => say());
}
