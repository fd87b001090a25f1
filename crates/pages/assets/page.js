// Adds to a page that is complete without it: local times, its age, refreshing, and a day's story.

const DAY_MS = 86_400_000;
const DAYS_SHOWN = 90;
/** The server renews a page every minute, so one much older than a refresh is not being renewed. */
const GRACE_SECONDS = 180;

const refreshSeconds = Number(document.currentScript?.dataset.refresh);
const language = document.documentElement.lang;
const locale = navigator.languages.find((tag) => tag.startsWith(language)) ?? language;
const [thisYear, otherYears] = [false, true].map(
  (hasYear) =>
    new Intl.DateTimeFormat(locale, {
      year: hasYear ? "numeric" : undefined,
      month: "short",
      day: "numeric",
      hour: "numeric",
      minute: "2-digit",
      timeZoneName: "short",
    }),
);
const days = new Intl.DateTimeFormat(locale, { dateStyle: "long", timeZone: "UTC" });
const ages = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });

/** How far the server's clock is ahead of this device's. */
let clockLeadMs = 0;
/** @type {string | null} */
let shownTag = null;

const takenAt = () => Date.parse(document.querySelector("main")?.dataset.taken ?? "");

/** @param {number} time */
const moments = (time) =>
  new Date(time).getFullYear() === new Date().getFullYear() ? thisYear : otherYears;

function showLocalTimes() {
  for (const time of document.querySelectorAll("time")) {
    const instant = Date.parse(time.dateTime);
    time.textContent = moments(instant).format(instant);
  }
  for (const start of document.querySelectorAll("time:has(+ time)")) {
    const [from, to] = [start, start.nextElementSibling].map((time) =>
      Date.parse(time?.getAttribute("datetime") ?? ""),
    );
    start.parentElement?.replaceChildren(moments(to).formatRange(from, to));
  }
}

function showAge() {
  const seconds = Math.max(0, (Date.now() + clockLeadMs - takenAt()) / 1000);
  /** @type {[Intl.RelativeTimeFormatUnit, number]} */
  const [unit, length] =
    seconds < 60
      ? ["second", 1]
      : seconds < 3600
        ? ["minute", 60]
        : seconds < 86_400
          ? ["hour", 3600]
          : ["day", 86_400];
  const count = Math.floor(seconds / length);
  // Seconds go by in tens, since a ticking figure draws the eye.
  const age = ages.format(unit === "second" ? (count % 10) - count : -count, unit);
  document.getElementById("age")?.replaceChildren(age);
  return seconds;
}

async function refresh() {
  try {
    const reply = await fetch(location.href, {
      cache: "no-cache",
      signal: AbortSignal.timeout(15_000),
    });
    if (reply.status === 401) location.reload();
    if (reply.ok) await adopt(reply);
  } catch {
    // The page stays as it is, and its age tells the visitor so.
  }
  if (showAge() > refreshSeconds + GRACE_SECONDS) {
    document.getElementById("stale")?.removeAttribute("hidden");
  }
}

/**
 * Shows a newer copy of the page, keeping what the visitor has folded and focused.
 * @param {Response} reply
 */
async function adopt(reply) {
  const lead = Date.parse(reply.headers.get("date") ?? "") - Date.now();
  // The header counts whole seconds, so only a larger difference is a wrong clock.
  clockLeadMs = Math.abs(lead) > 5000 ? lead : 0;
  const tag = reply.headers.get("etag");
  if (tag && tag === shownTag) return;

  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  const [old, main] = [document, fresh].map((page) => page.querySelector("main"));
  if (!old || !main?.dataset.taken) return;
  for (const section of main.querySelectorAll("details")) {
    const before = document.getElementById(section.id);
    /** @param {Element | null} it */
    const state = (it) => it?.querySelector(".state")?.className;
    if (state(before) === state(section)) section.open = before?.hasAttribute("open") ?? false;
  }
  const focused = [...old.querySelectorAll("a, summary")].findIndex((it) => it.matches(":focus"));
  old.replaceWith(main);
  const successor = main.querySelectorAll("a, summary")[focused];
  /** @type {HTMLElement | undefined} */ (successor)?.focus({ preventScroll: true });
  const icon = fresh.querySelector("[rel=icon]");
  if (icon) document.querySelector("[rel=icon]")?.replaceWith(icon);
  shownTag = tag;
  showLocalTimes();
}

/** @param {PointerEvent | FocusEvent} event */
function showDay(event) {
  const target = event.target instanceof Element ? event.target : null;
  const bars = target?.closest(".bars");
  tip.hidden = !bars;
  if (!target || !bars) return;

  // Left in place, the titles would bring up the browser's own tooltip as well.
  for (const title of bars.querySelectorAll("title")) {
    title.parentElement?.setAttribute("aria-label", title.textContent ?? "");
    title.remove();
  }
  const box = bars.getBoundingClientRect();
  const x = event instanceof PointerEvent ? event.clientX : target.getBoundingClientRect().x + 2;
  const day = Math.max(
    0,
    Math.min(DAYS_SHOWN - 1, Math.floor(((x - box.x) / box.width) * DAYS_SHOWN)),
  );
  const bar = bars.querySelector(`[d*="M${day} "]`);
  const meaning = document.querySelector(`.legend .${bar?.getAttribute("class")}`)?.textContent;
  tip.textContent =
    bar?.closest(".bars > *")?.getAttribute("aria-label") ??
    `${days.format(takenAt() - (DAYS_SHOWN - 1 - day) * DAY_MS)}\n${meaning}`;
  const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
  tip.style.left = `${Math.max(8, Math.min(room, x - tip.offsetWidth / 2))}px`;
  tip.style.top = `${box.y - 6}px`;
}

const hideDay = () => (tip.hidden = true);

tip.ariaHidden = "true";
document.body.append(tip);
addEventListener("pointermove", showDay);
addEventListener("pointerdown", showDay);
addEventListener("focusin", showDay);
addEventListener("scroll", hideDay);
addEventListener("keydown", (event) => event.key === "Escape" && hideDay());

showLocalTimes();
if (showAge() > GRACE_SECONDS) void refresh();
setInterval(showAge, 1000);
if (refreshSeconds > 0) {
  const refreshIfSeen = () => document.hidden || refresh();
  setInterval(refreshIfSeen, refreshSeconds * 1000);
  document.addEventListener("visibilitychange", refreshIfSeen);
}
