// The log's filters apply as they are changed.

const filters = document.getElementById("filters");
const zone = filters.elements.zone;
const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

filters.addEventListener("change", ({ target }) => {
  if (target.type === "date") {
    if (target.value.startsWith("0")) return; // The year is still being typed.
    zone.value = ownZone; // A day means the reader's own, like the times in the list.
  }
  if (target.name !== "q") filters.requestSubmit();
});

filters.elements.q.addEventListener("input", ({ target, inputType }) => {
  if (!target.value || inputType === "insertFromPaste") filters.requestSubmit();
});

// On Back, a browser refills the fields as they were left, which is not what the address says.
addEventListener("pageshow", ({ persisted }) => persisted || filters.reset());

addEventListener("pagehide", () => sessionStorage.setItem(location.pathname, location.search));
