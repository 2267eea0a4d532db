// Strings become text nodes here and nowhere else, so nothing that a pool sends is ever read as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Makes a node's children like these, and leaves alone what is so already: a selection lasts only as long as its nodes.
export function update(parent, ...children) {
  children.forEach((child, i) => {
    const wanted = child instanceof Node ? child : new Text(child);
    const shown = parent.childNodes[i];
    if (!shown) parent.append(wanted);
    else if (shown.nodeName !== wanted.nodeName) shown.replaceWith(wanted);
    else if (shown instanceof Text) updateText(shown, wanted.data);
    else {
      for (const name of shown.getAttributeNames()) if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
      for (const { name, value } of wanted.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
      update(shown, ...wanted.childNodes);
    }
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function updateText(node, text) {
  if (node.data !== text) node.data = text;
}
