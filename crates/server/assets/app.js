// Keeps a screen fresh and saves some trips. Every screen works without it.

const REFRESH_MS = 2000;
const REFRESHES_MISSED_BEFORE_SAYING = 2;

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
const all = (selector, root = document) =>
  [...root.querySelectorAll(selector)].filter((it) => it instanceof HTMLElement);

// Times come in UTC, and are shown in the reader's zone or as a distance from now.

const clock = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "medium",
  hourCycle: "h23",
});
const distance = new Intl.RelativeTimeFormat("en");
/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];

/** @param {ParentNode} root */
function showTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    let text = clock.format(date);
    if (time.matches("[data-ago], [data-lasted]")) {
      time.title = text;
      const seconds = (date.getTime() - Date.now()) / 1000;
      const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? ["second", 1];
      const count = Math.trunc(seconds / size);
      const words = new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long" });
      const length = words.format(Math.abs(count));
      text = "lasted" in time.dataset ? `for ${length}` : distance.format(count, unit);
    }
    if (time.textContent !== text) time.textContent = text;
  }
}

/** A time is typed in the reader's zone, and posted with the offset that the zone then has. */
function localiseTimeFields() {
  for (const moment of all(".moment")) {
    const [field, offset] = moment.querySelectorAll("input");
    if (!field || !offset) continue;
    if (field.value) {
      const date = new Date(`${field.value}Z`);
      field.value = new Date(date.getTime() - date.getTimezoneOffset() * 60000)
        .toISOString()
        .slice(0, 16);
    }
    const follow = () => {
      const minutes = field.value ? new Date(field.value).getTimezoneOffset() : 0;
      offset.value =
        (minutes > 0 ? "-" : "+") + new Date(Math.abs(minutes) * 60000).toISOString().slice(11, 16);
    };
    field.addEventListener("input", follow);
    follow();
    moment.querySelector("span")?.replaceChildren(clock.resolvedOptions().timeZone);
  }
}

// Live updates. The server sends only the parts that this screen does not hold.

/**
 * Makes `old` read as `fresh` while keeping its nodes, and with them focus, ticks and open folds.
 * @param {Node} old
 * @param {Node} fresh
 */
function morph(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  /** @param {Node} node */
  const key = (node) =>
    node.nodeName + (node instanceof Element ? (node.getAttribute("id") ?? "") : "");
  const unused = Map.groupBy([...old.childNodes], key);
  const children = [...fresh.childNodes].map((child) => {
    const twin = unused.get(key(child))?.shift();
    if (twin) morph(twin, child);
    return twin ?? child;
  });
  for (const node of [...unused.values()].flat()) node.remove();
  children.forEach((child, place) => {
    if (old.childNodes[place] !== child) old.insertBefore(child, old.childNodes[place] ?? null);
  });
}

/** @param {Response} reply */
const parse = async (reply) => new DOMParser().parseFromString(await reply.text(), "text/html");

let latestRefresh = 0;

async function refresh() {
  const turn = ++latestRefresh;
  const held = new Map(
    [...document.querySelectorAll("[data-part]")].map((it) => [it.getAttribute("data-part"), it]),
  );
  const headers = { "Belfry-Held": [...held.keys()].slice(0, 300).join(" ") };
  const reply = await fetch(location.href, { headers, signal: AbortSignal.timeout(10000) });
  if (reply.redirected || reply.status === 404) return location.reload();
  if (!reply.ok) throw new Error(reply.statusText);
  if (reply.status === 204) return;
  const fresh = await parse(reply);
  if (turn !== latestRefresh) return;
  for (const name of fresh.querySelectorAll("[data-held]")) {
    name.replaceWith(held.get(name.getAttribute("data-held"))?.cloneNode(true) ?? "");
  }
  showTimes(fresh);
  const regions = all("header, [data-live]", fresh);
  for (const region of all("header, [data-live]")) morph(region, regions.shift() ?? region);
  document.title = fresh.title;
  document.body.dataset.part = fresh.body.dataset.part;
}

/** A screen that has stopped following must not look as if all were well. */
async function follow() {
  const warning = Object.assign(document.createElement("p"), { className: "notice down" });
  for (let missed = 0, heardAt = new Date(); ; ) {
    await new Promise((wake) => setTimeout(wake, REFRESH_MS));
    if (document.hidden) continue;
    try {
      await refresh();
      [missed, heardAt] = [0, new Date()];
      warning.remove();
    } catch {
      if (++missed === REFRESHES_MISSED_BEFORE_SAYING) {
        warning.textContent = `Belfry is not answering. This is how things stood at ${clock.format(heardAt)}.`;
        document.querySelector(".notices")?.append(warning);
      }
    }
    showTimes(document);
  }
}

// Forms.

/**
 * Posts a form only to have it drawn again, and keeps the reader's place in it.
 * @param {HTMLFormElement} form
 * @param {string} action
 */
async function redraw(form, action) {
  const body = new URLSearchParams(
    [...new FormData(form)].map(([name, value]) => [name, String(value)]),
  );
  body.set("do", action);
  const reply = await fetch(location.href, { method: "POST", body });
  const [main, fresh] = [
    document.querySelector("main"),
    (await parse(reply)).querySelector("main"),
  ];
  if (reply.redirected || !main || !fresh) return location.reload();

  const focused = document.activeElement?.id;
  for (const fold of all("details[id][open]"))
    fresh.querySelector(`#${CSS.escape(fold.id)}`)?.setAttribute("open", "");
  main.replaceChildren(...fresh.childNodes);
  prepare();
  const pressed = all("button[name=do]").find((button) => button.getAttribute("value") === action);
  const added = pressed?.previousElementSibling?.querySelector("select, input:not([type=hidden])");
  const result =
    action.split(" ").length === 2 ? document.querySelector("[aria-invalid], #result") : null;
  const next = result ?? added ?? (focused ? document.getElementById(focused) : pressed);
  if (next instanceof HTMLElement) next.focus();
}

document.addEventListener("submit", (event) => {
  const [form, button] = [event.target, event.submitter];
  if (!(form instanceof HTMLFormElement)) return;
  const [question, action] = [button?.dataset.confirm, button?.getAttribute("value") ?? ""];
  if (form.matches("[data-filters]") || button?.ariaBusy || (question && !confirm(question))) {
    return event.preventDefault();
  }
  button?.setAttribute("aria-busy", "true");
  if (action.startsWith("show")) {
    event.preventDefault();
    redraw(form, action).finally(() => button?.removeAttribute("aria-busy"));
  }
});

// Going back may show a screen as it was left.
addEventListener("pageshow", () => {
  for (const button of all("[aria-busy]")) button.removeAttribute("aria-busy");
});

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement) || !target.form)
    return;
  const { form } = target;
  if (form.matches("[data-filters]")) {
    const given = [...new FormData(form)]
      .filter(([, value]) => value)
      .map(([name, value]) => [name, String(value)]);
    history.replaceState(
      null,
      "",
      `${location.pathname}${given.length ? "?" : ""}${new URLSearchParams(given)}`,
    );
    refresh().catch(() => form.submit());
  } else if (form.matches("[data-submits]")) {
    form.submit();
  } else if (target.matches("[data-redraws]")) {
    redraw(form, "show");
  } else if (target instanceof HTMLInputElement && target.matches("[data-ticks-all]")) {
    for (const tick of form.querySelectorAll("input")) tick.checked = target.checked;
  }
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.matches(".notice")) target.remove();
  const text = target.matches("[data-copy]") && target.closest(".snippet")?.querySelector("pre");
  if (!text) return;
  // A page on plain http has no clipboard, and leaves the text selected.
  getSelection()?.selectAllChildren(text);
  navigator.clipboard
    ?.writeText(text.textContent ?? "")
    .then(() => target.replaceChildren("Copied"));
});

document.addEventListener("keydown", (event) => {
  const [search] = all("[type=search]");
  if (event.key === "/" && search && !document.activeElement?.matches("input, select, textarea")) {
    event.preventDefault();
    search.focus();
  }
});

// Charts.

const tip = Object.assign(document.createElement("div"), { className: "tip" });

document.addEventListener("pointerover", ({ target }) => {
  const bar = target instanceof Element && target.closest("[data-tip]");
  if (!(bar instanceof SVGElement)) return tip.remove();
  const { at, tip: text = "" } = bar.dataset;
  tip.textContent = at ? `${clock.format(new Date(at))}\n${text}` : text;
  document.body.append(tip);
  const { left, top, width } = bar.getBoundingClientRect();
  const furthest = document.documentElement.clientWidth - tip.offsetWidth - 8;
  tip.style.left = `${Math.max(8, Math.min(left + (width - tip.offsetWidth) / 2, furthest))}px`;
  tip.style.top = `${top - 6}px`;
});
addEventListener("scroll", () => tip.remove());

function prepare() {
  showTimes(document);
  localiseTimeFields();
}

prepare();
all("[aria-invalid], .alone input:not([type=hidden])")
  .toSorted((a, b) => Number(!!b.ariaInvalid) - Number(!!a.ariaInvalid))[0]
  ?.focus();
document
  .querySelector("header [aria-current]")
  ?.scrollIntoView({ block: "nearest", inline: "center" });

// Only the browser knows the address that it came by, with its scheme and its sub-path.
const publicUrl = document.querySelector(".alone [name=public_url]");
if (publicUrl instanceof HTMLInputElement) publicUrl.value ||= document.baseURI.replace(/\/$/, "");

// A notice is said once, and is no part of the address.
const address = new URL(location.href);
for (const name of ["notice", "seal"]) address.searchParams.delete(name);
history.replaceState(null, "", address);

if (document.querySelector("[data-live]")) follow();
