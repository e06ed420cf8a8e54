// Sliders, live progress, and forms that outlast Back. Every page works without this file, and every figure comes from the server.

const POLL_MS = 1000;

/**
 * @param {string} address
 * @returns {Promise<Document>}
 */
async function fetchPage(address) {
  const response = await fetch(address);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * Copies the live regions from a newer version of this page.
 * @param {Document} newer
 * @returns {boolean} False if the newer page has become a different one.
 */
function redraw(newer) {
  return [...document.querySelectorAll("[data-live]")].every((region) => {
    const update = newer.getElementById(region.id);
    if (update && update.innerHTML !== region.innerHTML) region.replaceChildren(...update.childNodes);
    return update !== null;
  });
}

/** @returns {Promise<void>} */
async function poll() {
  try {
    const newer = await fetchPage(location.href);
    if (!newer.body.hasAttribute("data-polls") || !redraw(newer)) return location.reload();
  } catch {
    document.getElementById("progress")?.replaceChildren("The workbench is not answering. Start it again to resume.");
  }
  setTimeout(poll, POLL_MS);
}

/**
 * Recalculates as the form changes. One request is out at a time, and the latest values always get the last word.
 * @param {HTMLFormElement} form
 * @returns {void}
 */
function explore(form) {
  const results = document.querySelector(".live");
  const sliders = [...form.querySelectorAll("input")].filter((input) => input.type === "range");
  const boxes = [...form.querySelectorAll("input")].filter((input) => input.name.startsWith("set."));
  /** The hidden field that says what a box was moved from. */
  const origin = (/** @type {HTMLInputElement} */ box) =>
    /** @type {HTMLInputElement} */ (form.elements.namedItem(box.name.replace("set.", "was.")));
  const isMoved = (/** @type {HTMLInputElement} */ box) => box.value !== origin(box).value;
  // Only what was moved goes in the address, so that after a reload everything else follows the case.
  const address = () => {
    const pairs = boxes.filter(isMoved).flatMap((box) => [box, origin(box)]).map(({ name, value }) => [name, value]);
    return pairs.length ? `${form.action}?${new URLSearchParams(pairs)}` : form.action;
  };
  const boxOf = (/** @type {HTMLInputElement} */ slider) => boxes.find((box) => box.id === slider.dataset.for);
  let busy = false;

  /** @returns {Promise<void>} */
  async function recalculate() {
    if (busy) return;
    busy = true;
    results?.setAttribute("aria-busy", "true");
    const asked = address();
    try {
      const newer = await fetchPage(asked);
      if (!redraw(newer)) return location.assign(asked);
      history.replaceState(null, "", asked);
      for (const box of boxes.filter((each) => !isMoved(each) && each !== document.activeElement)) {
        const current = newer.querySelector(`[name="${CSS.escape(origin(box).name)}"]`)?.getAttribute("value");
        box.value = origin(box).value = current ?? box.value;
      }
      for (const slider of sliders.filter((each) => each !== document.activeElement)) {
        slider.value = newer.querySelector(`[name="${CSS.escape(boxOf(slider)?.name ?? "")}"]`)?.previousElementSibling?.getAttribute("value") ?? slider.value;
      }
    } catch {
      results?.replaceChildren("The workbench is not answering, so these figures cannot be recalculated.");
    }
    busy = false;
    if (address() !== asked) return recalculate();
    results?.removeAttribute("aria-busy");
  }

  for (const slider of sliders) {
    slider.hidden = false;
    slider.addEventListener("input", () => {
      const { prefix = "", suffix = "", step = "1" } = slider.dataset;
      const rounded = Math.round(slider.valueAsNumber / Number(step)) * Number(step);
      const value = Math.min(Math.max(rounded, Number(slider.min)), Number(slider.max));
      const digits = Math.abs(value).toLocaleString("en-GB", { maximumSignificantDigits: 12 });
      const box = boxOf(slider);
      if (box) box.value = `${value < 0 ? "-" : ""}${prefix}${digits}${suffix}`;
    });
  }
  form.addEventListener("input", recalculate);
}

/**
 * Brings back what was typed when a person returns with Back. A browser would restore the text alone, beside hidden
 * fields that describe the newer case, and saving would then overwrite changes that the person has never seen.
 * So forms turn that off, and the whole form is kept here: what was typed, what it was typed over, and its token.
 * @param {HTMLFormElement} form
 * @returns {void}
 */
function keepDraft(form) {
  const key = () => `draft ${history.state?.draft} ${form.getAttribute("action")}`;
  const controls = [...form.querySelectorAll("input"), ...form.querySelectorAll("textarea"), ...form.querySelectorAll("select")]
    .filter((control) => control.name && control.type !== "file");
  const keep = () => {
    if (!history.state?.draft) history.replaceState({ draft: crypto.randomUUID() }, "");
    const typed = [...new FormData(form)].filter(([, value]) => typeof value === "string");
    try {
      sessionStorage.setItem(key(), JSON.stringify(typed));
    } catch {
      // With no room for the draft, Back shows the form afresh.
      sessionStorage.removeItem(key());
    }
  };
  form.addEventListener("input", keep);

  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const stored = sessionStorage.getItem(key());
  if (navigation?.type !== "back_forward") return sessionStorage.removeItem(key());
  const draft = new URLSearchParams(JSON.parse(stored ?? "[]"));
  const names = new Set(controls.map((control) => control.name));
  // A draft of a form that had other fields is dropped whole, because half of one could mislead.
  if (!stored || [...draft.keys()].some((name) => !names.has(name))) return;
  for (const control of controls) {
    if (control instanceof HTMLInputElement && ["radio", "checkbox"].includes(control.type)) {
      control.checked = draft.getAll(control.name).includes(control.value);
    } else {
      control.value = draft.get(control.name) ?? control.value;
    }
  }
}

// The cookie now holds the token, so it need not stay in the address bar.
if (new URLSearchParams(location.search).has("token")) history.replaceState(null, "", location.pathname);
if (document.body.hasAttribute("data-polls")) setTimeout(poll, POLL_MS);
for (const form of document.forms) (form.hasAttribute("data-explores") ? explore : keepDraft)(form);
