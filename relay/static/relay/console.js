// What every page shares. Pages ask for it with data attributes, as inline script is not allowed.

const localTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

htmx.onLoad((root) => {
  for (const time of root.querySelectorAll("time[data-local]")) {
    time.textContent = localTime.format(new Date(time.dateTime));
  }
});

// A refused form opens on its first error, however far down that is.
const refused = document.querySelector("form[method=post] :is(.errorlist, [aria-invalid=true])");
refused?.closest(".field")?.querySelector("input, select, textarea")?.focus();
refused?.scrollIntoView({ block: "center" });

// The way back to the log leads to the list as it was left.
const back = document.querySelector("a[data-keeps-filters]");
if (back) back.search = sessionStorage.getItem(back.pathname) ?? "";

// Reloading a page that shows a new link must not send its form again.
if (document.querySelector("[data-shown-once]")) history.replaceState(null, "", location.href);

// The second of two posts would find the first one's work done, and its error would be the answer.
const RESEND_AFTER_MS = 15_000;
let sentForm, sentAt;
addEventListener("pageshow", () => (sentForm = null));

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  const isRepeat = event.target === sentForm && performance.now() - sentAt < RESEND_AFTER_MS;
  if (isRepeat || (question && !confirm(question))) event.preventDefault();
  else [sentForm, sentAt] = [event.target, performance.now()];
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
// A poll whose fragment was replaced meanwhile brings older news than the page has.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const sender = detail.requestConfig.elt;
  if (sender.matches("[data-background]") && !sender.isConnected) detail.shouldSwap = false;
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
