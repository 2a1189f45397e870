// The tests were all made beforehand, and are laid out as `Pairs` in document.py describes. This only looks them up.
function setUpPairs(block) {
  const tests = block.dataset.tests;
  // Six 32-bit numbers are 32 characters of base64.
  const test = (k) => new Float32Array(Uint8Array.from(atob(tests.slice(32 * k, 32 * k + 32)), (c) => c.charCodeAt(0)).buffer);
  const [first, second, metric] = block.querySelectorAll("select");
  const rows = [...block.querySelector("tbody").rows];
  const count = first.length;
  const chance = (p) => (isNaN(p) ? "–" : p < 1e-4 ? "< 0.0001" : String(Number(p.toPrecision(3))));
  const show = () => {
    const [a, b] = [first.selectedIndex, second.selectedIndex];
    const [i, j, sign] = a < b ? [a, b, 1] : [b, a, -1];
    const pair = i * count - (i * (i + 1)) / 2 + j - i - 1;
    rows.forEach((row, scope) => {
      const place = ((metric.selectedIndex * rows.length + scope) * count * (count - 1)) / 2 + pair;
      const [difference, low, high, p, adjusted, better] = a === b ? Array(6).fill(NaN) : test(place);
      // To the second digit of the interval's half-width.
      const places = high > low ? Math.max(1, 1 - Math.floor(Math.log10((high - low) / 2))) : 1;
      const figure = (value) => {
        const text = places > 6 || Math.abs(value) > 1e7 || !(high > low) ? Number(value.toPrecision(3)) : value.toFixed(places);
        return isNaN(value) ? "–" : String(text).replace(/^-/, "−");
      };
      const ends = sign > 0 ? [low, high] : [-high, -low];
      const winner = (sign * better > 0 ? first : second).selectedOptions[0].textContent;
      const texts = [
        figure(sign * difference),
        isNaN(low) ? "–" : `[${ends.map(figure).join(", ")}]`,
        chance(isNaN(difference) ? NaN : p),
        chance(isNaN(difference) ? NaN : adjusted),
        isNaN(difference) ? "–" : isNaN(better) ? "not tested" : better ? winner : "not separable",
      ];
      texts.forEach((own, k) => (row.cells[k + 1].textContent = own));
      row.cells[5].classList.toggle("winner", Boolean(better));
    });
  };
  block.addEventListener("input", show);
  show();
}

document.querySelectorAll(".pairs").forEach(setUpPairs);
