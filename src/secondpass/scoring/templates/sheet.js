"use strict";
const $ = (id) => document.getElementById(id);
const sheet = JSON.parse($("data").textContent);
const items = sheet.items;
const rows = [...document.querySelectorAll(".category")];
const subtitle = $("whose").textContent;
let rater = sheet.rater;
let position = -1; // -1 is the opening card and items.length the closing one
let typed = "";
let mayLeave = false;

// Work is kept by item, so that a longer queue or a second tab overwrites none of it. An item has
// `marks`: category, score and time, an empty score being a skip; `handed`: each score as it first
// left this page; `exported`: the whole item as it last did; and `turn`, which counts its changes.
const list = () => JSON.stringify([sheet.frozen, sheet.list, rater, sheet.pass, sheet.version]);
const prefix = () => `secondpass ${list()} `;
const nameKey = `secondpass name ${sheet.frozen}`;
const work = new Map();
const workOn = (id) => work.get(id) ?? { marks: [], note: "", handed: [], exported: "", turn: 0 };
const current = () => workOn(items[position].id);
const scoreOf = (entry, row) => entry.marks.find(([name]) => name === row.dataset.id)?.[1];
const given = (entry) => entry.marks.filter(([, score]) => score !== "");
const lacking = (entry) => rows.filter((row) => !("optional" in row.dataset || scoreOf(entry, row)));
const finished = (entry) => entry.marks.length > 0 && lacking(entry).length === 0;
const content = (entry) => JSON.stringify([given(entry).map((m) => m.slice(0, 2)).sort(), entry.note]);
const pending = () => [...work.values()].filter((e) => given(e).length && e.exported !== content(e));
const counted = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

function handedOtherwise(entry, row) {
  const handed = entry.handed.find(([name]) => name === row.dataset.id);
  return handed && handed[1] !== scoreOf(entry, row) ? handed : undefined;
}

function stored(action) {
  try {
    return action();
  } catch {
    $("unsaved").hidden = false;
  }
}

// Storage may be full or have lost its last writes, so of two copies the later one stands.
function load() {
  const isLater = (id, entry) => !work.has(id) || entry.turn > work.get(id).turn;
  stored(() => {
    for (const key of Object.keys(localStorage).filter((each) => each.startsWith(prefix()))) {
      const id = key.slice(prefix().length), entry = JSON.parse(localStorage.getItem(key));
      if (isLater(id, entry)) work.set(id, entry);
    }
  });
  for (const [id, entry] of history.state?.[list()] ?? []) {
    if (isLater(id, entry)) save(id, entry);
  }
}

function save(id, changes) {
  work.set(id, { ...workOn(id), turn: workOn(id).turn + 1, ...changes });
  stored(() => localStorage.setItem(prefix() + id, JSON.stringify(work.get(id))));
}

// Browsers promise no storage to a local file, so the tab's history keeps a second copy. They
// also limit how often it may be written, and a phone can drop a page without unloading it.
function backUp() {
  try {
    history.replaceState({ ...history.state, [list()]: work }, "", location.href.split("#")[0]);
  } catch {
    // The next item brings another try.
  }
}

function mark(row, score, at = new Date().toISOString()) {
  if (scoreOf(current(), row) === score) return;
  const others = current().marks.filter(([name]) => name !== row.dataset.id);
  const own = score === undefined ? [] : [[row.dataset.id, score, at]];
  save(items[position].id, { marks: [...others, ...own] });
  mayLeave = false;
  draw();
}

// Share links

function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return (~crc >>> 0).toString(16).padStart(8, "0");
}

function linkTo(id) {
  const entry = workOn(id), marks = given(entry);
  const asWritten = (score) => (String(Number(score)) === score ? Number(score) : score);
  const bytes = new TextEncoder().encode(JSON.stringify({
    item: id,
    scores: Object.fromEntries(marks.map(([name, score]) => [name, asWritten(score)])),
    study: sheet.study,
    rater: rater ?? undefined,
    pass: sheet.pass,
    version: sheet.version,
    scored_at: marks.map(([, , at]) => at).sort().pop(),
    times: Object.fromEntries(marks.map(([name, , at]) => [name, at])),
    note: entry.note.trim() || undefined,
    noprefill: true,
  }));
  const packed = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const safe = packed.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `${location.href.split(/[?#]/)[0]}#${sheet.checkName}=${crc32(bytes)}&s=${safe}`;
}

function positionInLink() {
  try {
    const packed = new URLSearchParams(location.hash.slice(1)).get("s");
    const { item } = JSON.parse(atob(packed.replaceAll("-", "+").replaceAll("_", "/")));
    return items.findIndex(({ id }) => id === item);
  } catch {
    return -1;
  }
}

function handOver(id, changes) {
  const { handed } = workOn(id);
  const fresh = given(workOn(id)).filter(([name]) => !handed.some(([was]) => was === name));
  save(id, { handed: [...handed, ...fresh], ...changes });
}

// Every export holds all the work so far: a repeated score is harmless, and a lost file is not.
function exportWork() {
  const ids = [...work.keys()].filter((id) => given(workOn(id)).length);
  if (!ids.length) return;
  const file = new Blob(ids.map((id) => linkTo(id) + "\n"), { type: "text/plain" });
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(":", "");
  const name = [sheet.fileStem, sheet.asksName && rater, stamp].filter(Boolean).join("-");
  element("a", { href: URL.createObjectURL(file), download: `${name}.txt` }).click();
  for (const id of ids) handOver(id, { exported: content(workOn(id)) });
  draw(`Exported ${counted(ids.length, "item")}.`);
}

// Drawing

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function addressOf(exhibit) {
  if (!exhibit.media_type) return exhibit.source;
  // A drawing opened from a blob address could run its scripts as this page.
  if (exhibit.kind === "image") return `data:${exhibit.media_type};base64,${exhibit.source}`;
  const text = atob(exhibit.source), bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return URL.createObjectURL(new Blob([bytes], { type: exhibit.media_type }));
}

function player(exhibit) {
  const src = addressOf(exhibit);
  const opener = element("a", { href: src, target: "_blank", rel: "noreferrer" }, "Open the item");
  if (exhibit.kind === "link") return element("p", { className: "text" }, opener);
  const media = exhibit.kind === "image"
    ? element("img", { src, alt: "The item to score" })
    : element(exhibit.kind, { src, controls: true, playsInline: true, preload: "auto" });
  media.onerror = () => media.replaceWith(element(
    "p", { className: "alert" }, "This item cannot be shown here. ", exhibit.media_type ? "" : opener,
  ));
  return media;
}

function showExhibits(exhibits) {
  for (const old of $("media").children) URL.revokeObjectURL(old.src ?? "");
  $("media").replaceChildren(...exhibits.filter(({ kind }) => kind !== "text").map(player));
  $("texts").replaceChildren(...exhibits.filter(({ kind }) => kind === "text").map(({ label, source }) =>
    element("div", { className: "text" }, element("small", {}, label), element("div", { dir: "auto" }, source))));
  if (!exhibits.length) {
    $("texts").append(element("p", { className: "text" }, `Score the item at position ${position + 1} of your list.`));
  }
}

function drawRow(row, entry) {
  const score = scoreOf(entry, row), handed = handedOtherwise(entry, row);
  for (const button of row.querySelectorAll("[data-score]")) {
    button.setAttribute("aria-pressed", button.dataset.score === score);
  }
  const field = row.querySelector("input");
  if (field && field !== document.activeElement) field.value = Number.isFinite(+score) ? score : "";
  row.querySelector(".changed").hidden = !handed;
  row.querySelector(".changed span").textContent = handed
    ? `Changed after export. The exported score, ${handed[1]}, stands unless the study is amended.` : "";
}

function drawItem(message) {
  const entry = current(), left = lacking(entry).length;
  for (const row of rows) drawRow(row, entry);
  if ($("note") !== document.activeElement) $("note").value = entry.note;
  $("sharing").hidden = !given(entry).length;
  $("link").href = linkTo(items[position].id);
  const open = rows.filter((row) => scoreOf(entry, row) === undefined).length;
  $("hint").textContent = message ?? (left ? `${left} left to score` : open ? `${open} optional left` : "");
  $("back").disabled = position === 0;
  $("next").textContent = position === items.length - 1 ? "Finish" : "Next";
  $("next").classList.toggle("primary", !left);
}

function drawJumps(place, wanted) {
  const found = [...items.keys()].filter((at) => wanted(workOn(items[at].id)));
  place.hidden = !found.length;
  place.lastElementChild.replaceChildren(...found.slice(0, 60).map((at) =>
    element("button", { type: "button", onclick: () => go(at) }, at + 1)));
}

function draw(message) {
  const done = items.filter(({ id }) => finished(workOn(id))).length, waiting = pending().length;
  $("count").textContent = `${done} of ${items.length} scored`;
  $("done").style.width = `${(100 * done) / items.length}%`;
  $("export").textContent = waiting ? `Export (${waiting} new)` : "Export";
  $("export").disabled = $("finish").disabled = ![...work.values()].some((e) => given(e).length);
  if (position === items.length) {
    $("summary").textContent = done === items.length ? "All scored. Thank you." : $("count").textContent;
    $("advice").textContent = waiting || $("finish").disabled
      ? "Export your scores and hand in the file."
      : "Everything is exported. Hand in the newest file from your downloads, for the study's inbox.";
    $("finish").textContent = waiting ? "Export" : "Export again";
    $("finish").classList.toggle("primary", waiting > 0);
    drawJumps($("unfinished"), (entry) => !finished(entry));
    drawJumps($("altered"), (entry) => rows.some((row) => handedOtherwise(entry, row)));
  } else if (position >= 0) drawItem(message);
}

// Moving about

function focusOn(row) {
  typed = "";
  (row ? row.querySelector("input") ?? row : $("next")).focus({ preventScroll: true });
  const pinned = getComputedStyle($("media")).position === "sticky" ? $("media").offsetHeight : 0;
  document.documentElement.style.setProperty("--pinned", `${pinned}px`);
  (row ?? $("note")).scrollIntoView({ block: "nearest" });
}

const after = (row) => rows[rows.indexOf(row) + 1];

function go(to) {
  document.activeElement.blur();
  position = Math.max(0, Math.min(to, items.length));
  mayLeave = false;
  typed = "";
  $("start").hidden = true;
  $("end").hidden = position < items.length;
  $("work").hidden = !$("end").hidden;
  $("position").textContent = `Item ${position + 1} of ${items.length}`;
  backUp();
  showExhibits(items[position]?.exhibits ?? []);
  draw();
  const first = $("work").hidden ? null : lacking(current())[0] ?? rows[0];
  (first ? first.querySelector("input") ?? first : $("finish")).focus({ preventScroll: true });
  $("stage").scrollTop = 0;
  scrollTo({ top: 0, behavior: "instant" });
  if (first && first !== rows[0]) focusOn(first);
}

function next() {
  const left = lacking(current());
  if (!left.length || mayLeave) return go(position + 1);
  mayLeave = true;
  draw(`${left.length} unscored. Press ${$("next").textContent} again to move on anyway.`);
  left[0].scrollIntoView({ block: "nearest" });
}

function resume() {
  load();
  $("whose").textContent = [sheet.asksName && rater, subtitle].filter(Boolean).join(" · ");
  const linked = positionInLink(), open = items.findIndex(({ id }) => !finished(workOn(id)));
  go(linked >= 0 ? linked : open >= 0 ? open : items.length);
}

// A score such as 10 or 2.5 takes several keys, so the page moves on only once no other can follow.
function type(row, key) {
  const levels = [...row.querySelectorAll("[data-keys]")];
  const starting = (text) => levels.filter((level) => level.dataset.keys.startsWith(text));
  typed = starting(typed + key).length ? typed + key : key;
  const level = levels.find((each) => each.dataset.keys === typed);
  if (level) mark(row, level.dataset.score);
  if (level && starting(typed).length === 1) focusOn(after(row));
}

function sideways(row, step) {
  const buttons = [...row.querySelectorAll("[data-score]")];
  const from = buttons.indexOf(document.activeElement);
  buttons.at(from < 0 ? Math.min(step, 0) : (from + step) % buttons.length)?.focus();
}

function actionFor(key, target) {
  const always = { b: () => go(position - 1), e: exportWork };
  if ($("work").hidden) return always[key];
  const row = target.closest(".category"), media = $("media").querySelector("video, audio");
  const inField = target.matches("input"), pressable = target.matches("button, a, video, audio");
  if (target === $("note")) return { Escape: () => focusOn(), Enter: () => focusOn() }[key];
  const onward = () => focusOn(row ? after(row) : lacking(current())[0]);
  const anywhere = {
    ArrowDown: onward,
    ArrowUp: () => focusOn(rows[row ? Math.max(rows.indexOf(row) - 1, 0) : rows.length - 1]),
    Enter: pressable ? undefined : onward,
    ...always,
    n: () => $("note").focus(),
    p: () => (media?.paused ? media.play().catch(() => {}) : media?.pause()),
    s: () => row && "optional" in row.dataset && (mark(row, ""), focusOn(after(row))),
  };
  if (anywhere[key] || inField) return anywhere[key];
  if (/^[0-9.,-]$/.test(key)) {
    const into = row ?? lacking(current())[0];
    return into && (() => type(into, key.replace(",", ".")));
  }
  const clear = () => { typed = ""; mark(row, undefined); };
  return row && { ArrowRight: () => sideways(row, 1), ArrowLeft: () => sideways(row, -1), Backspace: clear, Delete: clear }[key];
}

addEventListener("keydown", (event) => {
  if (position < 0 || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Enter" && event.shiftKey) return;
  // A key held down would score every category, and then the next item.
  if (event.repeat && event.target !== $("note") && /^([0-9sbe]|Enter)$/.test(event.key)) return event.preventDefault();
  const action = actionFor(event.key.length === 1 ? event.key.toLowerCase() : event.key, event.target);
  if (!action) return;
  event.preventDefault();
  action();
});

for (const row of rows) {
  for (const button of row.querySelectorAll("[data-score]")) {
    button.onclick = () => {
      const first = scoreOf(current(), row) === undefined;
      mark(row, button.dataset.score);
      if (first) focusOn(after(row));
    };
  }
  row.querySelector(".changed button").onclick = () => {
    mark(row, ...handedOtherwise(current(), row).slice(1));
    focusOn(row);
  };
  row.addEventListener("input", ({ target }) =>
    mark(row, target.value && target.validity.valid ? String(Number(target.value)) : undefined));
  row.addEventListener("focusout", () => (typed = ""));
}
$("note").oninput = () => {
  save(items[position].id, { note: $("note").value });
  draw();
};
$("copy").onclick = async () => {
  const { id } = items[position];
  try {
    await navigator.clipboard.writeText(linkTo(id));
    handOver(id);
    draw("Link copied.");
  } catch {
    draw("Copying is blocked here. Use the link's own menu.");
  }
};
$("link").oncontextmenu = () => handOver(items[position].id);
$("next").onclick = next;
$("back").onclick = $("return").onclick = () => go(position - 1);
$("export").onclick = $("finish").onclick = exportWork;
$("start").onsubmit = (event) => {
  event.preventDefault();
  if (sheet.asksName) {
    rater = $("name").value.trim();
    stored(() => sessionStorage.setItem(nameKey, rater));
  }
  resume();
};
addEventListener("hashchange", () => position >= 0 && resume());
addEventListener("storage", () => position >= 0 && (load(), draw()));
addEventListener("beforeunload", (event) => {
  if (pending().length) event.preventDefault();
  if (position >= 0) backUp();
});

addEventListener("load", () => {
  if (sheet.asksName) $("name").value = stored(() => sessionStorage.getItem(nameKey)) ?? "";
  else load();
  if (work.size) return resume();
  $("start").hidden = false;
  ($("name") ?? $("begin")).focus();
  draw();
});
