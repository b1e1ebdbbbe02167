// The queue's keyboard, and which of its rows is open.

const detail = document.getElementById("detail");
const openRow = () => document.getElementById(detail.querySelector("[data-row]")?.dataset.row);
const rows = () => [...document.querySelectorAll(".rows a")];
const button = (action) => detail.querySelector(`button[value="${action}"]`);

function markOpenRow() {
  for (const row of rows()) row.ariaCurrent = row === openRow() ? "true" : null;
}

function move(step) {
  const row = rows()[rows().indexOf(openRow()) + step];
  row?.focus();
  row?.click();
}

const keys = {
  j: () => move(1),
  k: () => move(-1),
  // Only what is on show can be approved: on a narrow screen the list hides it.
  a: () => detail.offsetParent && button("approve")?.click(),
  r: () => button("reject") && detail.querySelector("textarea").focus(),
  c: () => button("close") && detail.querySelector("textarea").focus(),
};

document.addEventListener("keydown", (event) => {
  if (event.target.matches("textarea")) {
    if (event.key === "Escape") event.target.blur();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    // On a plan, the text may be a reason or a list of changes, so a button has to say which.
    if (button("revise")) return;
    event.preventDefault();
    (button("reject") ?? button("close")).click();
  } else if (!(event.ctrlKey || event.metaKey || event.altKey || event.repeat)) {
    const action = keys[event.key.toLowerCase()];
    if (action) event.preventDefault();
    action?.();
  }
});

document.addEventListener("htmx:pushedIntoHistory", () => {
  detail.parentElement.classList.add("opened");
});
document.addEventListener("htmx:afterSwap", markOpenRow);
markOpenRow();
