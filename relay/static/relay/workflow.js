// Keeps the number, the slider and the line together. The server does the replay.

const [tuner, number, slider, histogram, line, band, reset, limits] = [
  "tuner", "id_threshold", "slider", "histogram", "line", "band", "reset", "limits",
].map((id) => document.getElementById(id));
const saved = Number(number.dataset.saved);
const digits = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 3 });

function draw(value) {
  line.setAttribute("x", `${value * 100}%`);
  line.querySelector("text").textContent = digits.format(value);
  band.setAttribute("x", `${Math.min(value, saved) * 100}%`);
  band.setAttribute("width", `${Math.abs(value - saved) * 100}%`);
  slider.value = value;
}

// Only the server reads what was typed, so "0,7" means the same here as when it is saved.
function followReplay() {
  const { proposed, typed } = histogram.firstElementChild.dataset;
  if (typed === number.value) draw(Number(proposed));
  number.ariaInvalid = document.querySelector("#problem p") !== null;
}

slider.addEventListener("input", () => {
  number.value = slider.valueAsNumber.toFixed(2);
  draw(slider.valueAsNumber);
});

function drag({ clientX }) {
  const { left, width } = histogram.querySelector("svg").getBoundingClientRect();
  const before = slider.value;
  slider.value = (clientX - left) / width;
  if (slider.value !== before) slider.dispatchEvent(new Event("input", { bubbles: true }));
}

histogram.addEventListener("pointerdown", (event) => {
  if (event.button !== 0) return;
  histogram.setPointerCapture(event.pointerId);
  if (event.pointerType === "mouse") drag(event); // A finger may only be scrolling the page.
});
histogram.addEventListener("pointermove", (event) => {
  if (histogram.hasPointerCapture(event.pointerId)) drag(event);
});

reset.addEventListener("click", () => {
  number.value = number.dataset.saved;
  number.dispatchEvent(new Event("input", { bubbles: true }));
});

limits.addEventListener("submit", (event) => {
  const days = limits.elements.retention_days.valueAsNumber;
  const question = `Erase all message text older than ${days} days? This cannot be undone.`;
  if (days < Number(limits.dataset.retention) && !confirm(question)) event.preventDefault();
  // A threshold that is only being tried out comes back with the page.
  const trial = new URLSearchParams({ threshold: number.value, days: tuner.elements.days.value });
  limits.action = location.pathname + (number.value === number.dataset.saved ? "" : `?${trial}`);
});

tuner.addEventListener("htmx:afterRequest", followReplay);
followReplay();
