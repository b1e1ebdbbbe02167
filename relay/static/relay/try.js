// The chat box. Messages and taps wait in an outbox, and are sent one at a time, in order.

const [composer, turns, outbox, examples] = ["composer", "turns", "outbox", "examples"].map((id) =>
  document.getElementById(id),
);
const box = composer.elements.text;
const page = document.documentElement;
const RETRY_MS = 2000;
let sending = Promise.resolve();
let messagesSent = 0;
let following = true;

function enqueue(form, label) {
  const url = form.getAttribute("action");
  const body = new URLSearchParams(new FormData(form));
  if (form === composer) body.set("number", ++messagesSent);
  if ([...outbox.children].some((line) => line.dataset.tap === tapOf(body))) return;
  const line = Object.assign(document.createElement("li"), { textContent: label, className: "clip" });
  if (form !== composer) line.dataset.tap = tapOf(body);
  outbox.append(line);
  sending = sending.then(() => send(url, body).finally(() => line.remove()));
}

const tapOf = (body) => `${body.get("action")}:${body.get("value")}`;

async function send(url, body) {
  const [response, html] = await post(url, body);
  const accepted = response.ok && !response.redirected;
  showTrouble(accepted ? "" : "That was not sent. Copy your text, and reload the page.");
  if (accepted) {
    following ||= body.has("text");
    htmx.swap(turns, html, { swapStyle: "innerHTML" });
  }
  // Words that were refused go back into the box.
  if (body.has("text") && !response.headers.has("HX-Trigger")) {
    box.value = [body.get("text"), box.value].filter(Boolean).join("\n");
  }
}

// Relay stores a message once however often it arrives, so a lost answer is simply sent again.
async function post(url, body) {
  for (;;) {
    try {
      const response = await fetch(url, { method: "POST", body, headers: { "HX-Request": "true" } });
      return [response, await response.text()];
    } catch {
      showTrouble("Relay cannot be reached just now. What you sent will go once it can.");
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

document.querySelector(".chat").addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target !== composer) return enqueue(event.target, event.submitter.textContent);
  enqueue(composer, box.value);
  box.value = "";
  examples.open = false;
});

addEventListener("beforeunload", (event) => outbox.children.length && event.preventDefault());

box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});

examples.addEventListener("click", ({ target }) => {
  const text = target.closest("[data-example]")?.dataset.example;
  if (!text) return;
  box.value = text;
  box.focus();
});

// The page follows new replies, unless its reader has scrolled up.
addEventListener("scroll", () => {
  following = page.scrollHeight - page.scrollTop - page.clientHeight < 80;
});
turns.addEventListener("htmx:afterSwap", () => {
  if (following) scrollTo(0, page.scrollHeight);
  htmx.trigger(document.body, "queue-changed");
});
scrollTo(0, page.scrollHeight);
