// What every page shares. Pages ask for it with data attributes, as inline script is not allowed.

const localTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

htmx.onLoad((root) => {
  for (const time of root.querySelectorAll("time[data-local]")) {
    time.textContent = localTime.format(new Date(time.dateTime));
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target)) menu.open = false;
  }
  const button = target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  source.select?.();
  // Browsers offer the clipboard over HTTPS and on localhost only. Elsewhere the text is selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.value ?? source.textContent);
  button.textContent = "Copied";
});

function showTrouble(text) {
  Object.assign(document.getElementById("trouble"), { textContent: text, hidden: !text });
}

document.addEventListener("htmx:beforeRequest", (event) => {
  if (document.hidden && event.detail.elt.matches("[data-background]")) event.preventDefault();
});
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful && !detail.elt.matches("[data-background]")) showTrouble("");
});
document.addEventListener("htmx:sendError", ({ detail }) => {
  if (!detail.elt.matches("[data-background]")) showTrouble("Relay cannot be reached just now.");
});
document.addEventListener("htmx:responseError", ({ detail }) => {
  showTrouble(`That did not work (error ${detail.xhr.status}). Reload the page and try again.`);
});
