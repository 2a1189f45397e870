"use strict";
{% include "sort.js" %}

{% include "filter.js" %}

{% include "pairs.js" %}

{% include "pick.js" %}

// What is folded would not be printed.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open])")];
  for (const item of unfolded) item.open = true;
});
addEventListener("afterprint", () => {
  for (const item of unfolded) item.open = false;
});
