// Picking out a screener fades the others, in every figure that has it.
let picked = null;
addEventListener("click", (event) => {
  const label = event.target.closest("[data-pick]")?.dataset.pick;
  if (label === undefined) return;
  picked = label === picked ? null : label;
  for (const figure of document.querySelectorAll("figure")) {
    const parts = [...figure.querySelectorAll("[data-pick]")];
    const isHere = parts.some((part) => part.dataset.pick === picked);
    for (const part of parts) {
      part.classList.toggle("faded", isHere && part.dataset.pick !== picked);
      if (part.matches("button")) part.setAttribute("aria-pressed", part.dataset.pick === picked);
    }
  }
});
