// The chat box: Enter sends, the box empties once its text is stored, and the page follows replies.

const composer = document.getElementById("composer");
const box = composer.elements.text;
const page = document.documentElement;
let submitted = "";
let following = true;

function follow() {
  if (following) scrollTo(0, page.scrollHeight);
}

box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-example]")) return;
  box.value = target.textContent;
  box.focus();
});

composer.addEventListener("htmx:beforeRequest", () => (submitted = box.value));
composer.addEventListener("sent", ({ detail }) => {
  composer.elements.key.value = detail.key;
  if (box.value.startsWith(submitted)) box.value = box.value.slice(submitted.length);
  scrollTo(0, page.scrollHeight);
});

document.addEventListener("htmx:beforeSwap", () => {
  following = page.scrollHeight - page.scrollTop - page.clientHeight < 80;
});
document.getElementById("turns").addEventListener("htmx:afterSwap", () => {
  follow();
  htmx.trigger(document.body, "queue-changed");
});
follow();
