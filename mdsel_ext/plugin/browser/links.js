// Writes and reads links of the form #mdsel=SELECTOR.
// In the selector `install::#pip?pin=abc`, the prefix is `install::` and the path is `#pip`.

const LINK = "#mdsel=";
const NAME = String.raw`#[^/?#\[\]]+(?:\[\d+\])?`;
const STEP = String.raw`(?:${NAME}|(?:block|heading):\w+\[\d+\])`;
// A stable selector, capturing its page prefix, its path and its pin.
const STABLE = new RegExp(String.raw`^([^#]+?::)?((?:document|root|${NAME})(?:/${STEP})*)(?:\?pin=(\w+))?$`);

// A pin cannot tell a block that has moved from a twin, which is another block with the same content. So a link's query
// records whether the block had a twin when the link was made. It is not in the fragment, which must remain a selector.
// A parameter's value is the pin, because the query stays in the address when the reader follows another fragment.
const UNIQUE = "mdsel-unique";
const REPEATED = "mdsel-repeated";
const MOVED = "mdsel-moved"; // This marks the address of another page to which a link has led.

const pinnedSelector = ({ dataset }) => dataset.mdsel + (dataset.mdselPin ? `?pin=${dataset.mdselPin}` : "");
const blockCalled = (path) => blocks().find(({ dataset }) => dataset.mdsel === path);
const blocksWith = (pin) => blocks().filter(({ dataset }) => dataset.mdselPin === pin);

function linkTo(block) {
  const pin = block.dataset.mdselPin;
  const hasTwin = blocksWith(pin).length > 1 || pageSetting("shared-pins")?.includes(pin);
  const query = pin ? `?${hasTwin ? REPEATED : UNIQUE}=${pin}` : "";
  return location.origin + location.pathname + query + LINK + encodeURIComponent(pinnedSelector(block));
}

// Return the parts of the link in the address, or null if its selector is not stable. It may be percent-encoded.
function readLink() {
  const written = location.hash.slice(LINK.length);
  const forms = [written];
  try {
    forms.unshift(decodeURIComponent(written));
  } catch {
    // The selector has a stray percent sign, so it is not encoded.
  }
  const matches = forms.map((form) => STABLE.exec(form)).filter(Boolean);
  if (!matches.length) return null;
  const [, prefix, path, pin] = matches.find(([, , path]) => blockCalled(path)) ?? matches[0];
  const query = new URLSearchParams(location.search);
  return {
    hash: location.hash, // A theme may change the address while the reader scrolls.
    prefix,
    path,
    pin,
    isHere: !prefix || prefix === pageSetting("prefix"),
    wasUnique: query.get(UNIQUE) === pin,
    wasRepeated: query.get(REPEATED) === pin,
    // Readers may have stored addresses in which this parameter has no value.
    isRedirected: Boolean(pin) && [pin, ""].includes(query.get(MOVED)),
  };
}
