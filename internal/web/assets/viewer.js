// Every page works without this file. It adds keys, live updates, and panels that load in place.

const POLL_MS = 2000;

/**
 * Fetches a page and returns one element of it.
 * @param {string} url
 * @param {string} id
 * @returns {Promise<HTMLElement | null>} null when the page could not be had
 */
async function fetchPart(url, id) {
  try {
    const response = await fetch(url);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return response.ok ? page.getElementById(id) : null;
  } catch {
    return null;
  }
}

/**
 * @param {EventTarget | null} target
 * @returns {boolean} whether keys pressed there are text
 */
function takesText(target) {
  return target instanceof Element && target.matches("input:not([type=checkbox]), select, textarea");
}

/**
 * Replaces the page's content whenever it changes, unless the reader is in the middle of something.
 * @param {HTMLElement} main
 * @param {string} shown the content as the server last sent it
 */
async function follow(main, shown) {
  while (main.hasAttribute("data-live")) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const fresh = document.hidden ? null : await fetchPart(location.href, main.id);
    const busy = takesText(document.activeElement) || main.querySelector("input:checked, details[open]") || String(getSelection());
    if (fresh && !busy && fresh.outerHTML !== shown) {
      shown = fresh.outerHTML;
      main.replaceWith(fresh);
      main = fresh;
    }
  }
}

/** @param {HTMLAnchorElement} link */
async function swap(link) {
  const id = link.dataset.swap ?? "";
  document.querySelector("[data-swap][aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "true");
  const fresh = await fetchPart(link.href, id);
  if (!fresh) {
    location.assign(link.href);
  } else if (link.hasAttribute("aria-current")) {
    document.getElementById(id)?.replaceWith(fresh);
    history.replaceState(null, "", link.href);
  }
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[data-swap]");
  if (link instanceof HTMLAnchorElement && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    void swap(link);
  } else if (event.target instanceof Element && event.target.matches("aside .close")) {
    event.target.closest("aside")?.classList.remove("chosen");
  }
});

document.addEventListener("change", (event) => {
  if (event.target instanceof HTMLSelectElement && event.target.form?.hasAttribute("data-auto")) {
    event.target.form.requestSubmit();
  }
});

// A second key must not answer an item that is already answered, and Enter in a field must not answer at all.
let answered = false;
addEventListener("pageshow", () => (answered = false));
document.addEventListener("submit", (event) => {
  answered = event.target instanceof HTMLFormElement && event.target.method === "post";
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || answered) return;
  if (takesText(event.target)) {
    if (event.target instanceof HTMLInputElement && (event.key === "Escape" || (event.key === "Enter" && "leave" in event.target.dataset))) {
      event.preventDefault();
      event.target.blur();
    }
    return;
  }
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (control instanceof HTMLElement) {
    event.preventDefault();
    if (takesText(control)) control.focus();
    else control.click();
  }
});

const main = document.getElementById("main");
if (main) void follow(main, main.outerHTML);
