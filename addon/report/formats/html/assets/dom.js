// Building the page. Strings only ever become text nodes, so no name can be read as markup.

const byId = (id) => document.getElementById(id);

const phone = matchMedia("screen and (max-width: 620px)"); // as in the style sheets

const pageData = () => JSON.parse(byId("data").textContent);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child != null));
  return node;
}

/** A small sample of colour for a legend. `shape` is a class in map.css. */
function swatch(colour, shape = "") {
  const node = element("i", { className: `swatch ${shape}` });
  node.style.setProperty("--colour", colour);
  return node;
}
