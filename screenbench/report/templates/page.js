"use strict";
{% include "sort.js" %}

{% include "filter.js" %}

{% include "pairs.js" %}

{% include "pick.js" %}

// On a heavy page, what is folded joins the page only when it is opened.
function fill(item) {
  const held = item.querySelector(":scope > noscript");
  if (held) held.outerHTML = held.textContent;
}
addEventListener("toggle", (event) => fill(event.target), true);

// What is folded would not be printed.
let unfolded = [];
addEventListener("beforeprint", () => {
  document.querySelectorAll("details").forEach(fill);
  unfolded = [...document.querySelectorAll("details:not([open])")];
  for (const item of unfolded) item.open = true;
});
addEventListener("afterprint", () => {
  for (const item of unfolded) item.open = false;
});
