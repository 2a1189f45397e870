// Narrowing a list of designs. A setting's value must match exactly: rho=0 is not rho=0.5.
function setUpFilter(controls) {
  const box = controls.querySelector("input");
  const menus = [...controls.querySelectorAll("select")];
  const headings = Object.fromEntries(menus.map((menu) => [menu.name, menu.dataset.heading.toLowerCase()]));
  const items = [...controls.parentElement.querySelectorAll(":scope > details")].map((element) => ({
    element,
    title: element.querySelector("summary > span").textContent.toLowerCase(),
    settings: JSON.parse(element.dataset.settings ?? "{}"),
  }));
  const isNamed = (key, word) => [key.toLowerCase(), key.toLowerCase().split(".").at(-1), headings[key]].includes(word);
  const isValue = (value, word) => value.toLowerCase() === word || Number(value) === Number(word);
  const matches = (item, word) => {
    const [name, value] = word.split("=");
    if (value === undefined) return item.title.includes(word);
    return Object.entries(item.settings).some(([key, own]) => {
      // A whole generator, such as "cox censoring=0.3", is found by its kind and by each of its parameters.
      const [kind, ...params] = own.toLowerCase().split(" ");
      return (isNamed(key, name) && (!value || isValue(kind, value))) || params.includes(word);
    });
  };
  const narrow = () => {
    const words = box.value.toLowerCase().replace(/\s*=\s*/g, "=").split(/[\s,()]+/);
    for (const item of items) {
      const isChosen = menus.every((menu) => !menu.value || item.settings[menu.name] === menu.value);
      item.element.hidden = !(isChosen && words.every((word) => matches(item, word)));
    }
    const shown = items.filter((item) => !item.element.hidden).length;
    controls.querySelector("output").textContent = `${shown} of ${items.length} designs`;
  };
  controls.addEventListener("input", narrow);
  narrow();
}

document.querySelectorAll(".filter").forEach(setUpFilter);
