// Every page works without this script. It adds keys, zooming, and the link between a line, its image and its clean text.
"use strict";

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const follow = (selector) => one(selector)?.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));

const keys = {
  "/": () => one("#query").focus(),
  "[": () => follow("a[rel=prev]"),
  "]": () => follow("a[rel=next]"),
  Escape: () => {
    all(".menu[open]").forEach((menu) => (menu.open = false));
    one(".mending:focus-within")?.focus();
    all(".mending:is(:hover, :focus)").forEach((word) => word.classList.add("dismissed"));
  },
};

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (keys[event.key] && !isTyping && !event.metaKey && event.ctrlKey === event.altKey) {
    event.preventDefault();
    keys[event.key]();
  }
});

document.addEventListener("click", async ({ target }) => {
  all(".menu[open]").forEach((menu) => (menu.open = menu.contains(target)));
  if (target.matches(".tick-all")) {
    const boxes = all(".lines input"), ticked = boxes.every((box) => box.checked);
    boxes.forEach((box) => (box.checked = !ticked));
  } else if (target.matches(".copy")) {
    await navigator.clipboard.writeText(target.previousElementSibling.textContent);
    target.textContent = "Copied";
  }
});

function isChanged(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((each) => each.defaultSelected));
  return field.defaultValue !== undefined && field.value !== field.defaultValue;
}

const unsavedForms = () => all("form[method=post]").filter((form) => "unsaved" in form.dataset || [...form.elements].some(isChanged));
let sent = null;
document.addEventListener("submit", ({ target }) => (sent = target));
window.addEventListener("beforeunload", (event) => {
  if (unsavedForms().some((form) => form !== sent)) event.preventDefault();
  sent = null;
});

function linkLines(sides) {
  const mark = (name, line) => all("[data-line]").forEach((each) => each.classList.toggle(name, each.dataset.line === line));
  for (const type of ["mouseover", "focusin"]) {
    sides.addEventListener(type, ({ target }) => mark("pointed", target.closest("[data-line]")?.dataset.line));
  }
  for (const type of ["mouseenter", "focus", "click"]) {
    all(".mending").forEach((word) => word.addEventListener(type, () => word.classList.remove("dismissed")));
  }
  one(".typing textarea")?.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  });
  mark("cited", sides.dataset.cited);
  // Of a line's places in the two texts, a phone shows the clean one first.
  const inText = (name) => all(`:is(.source, .clean) .${name}`).sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top);
  const isOneColumn = () => getComputedStyle(one(".clean")).order !== "0" || getComputedStyle(one(".source")).order !== "0";
  const show = (name) => (isOneColumn() ? inText(name)[0] : one(`.source .${name}`))?.scrollIntoView({ block: "nearest" });
  if (!one(".typing textarea")) show("cited");
  one(".leaf svg")?.addEventListener("click", () => show("pointed"));
  one(".leaf image")?.addEventListener("error", () => (one(".leaf .fault").hidden = false));
  one("[name=first]")?.addEventListener("input", ({ target }) => (target.form.elements.last.min = target.value || 1));
  one("[name=last]")?.addEventListener("input", ({ target }) => (target.min = target.form.elements.first.value || 1));
}

function workDesk(frame) {
  const svg = frame.querySelector("svg"), image = svg.querySelector("image"), panel = one(".panel");
  const { width, height } = svg.viewBox.baseVal;
  const whole = () => Math.min(frame.clientWidth / width, frame.clientHeight / height) * 0.995;
  const headlines = JSON.parse(svg.dataset.headlines), address = () => location.pathname + location.search;
  let scale = whole(), hasDetail = false, dragged = 0, asking = null, shown = address();

  // Each number takes the first place at its crop's corners where it covers no headline, number or other crop.
  function placeNumbers(size) {
    const taken = [...headlines], outlines = all("svg .crop polygon");
    for (const label of all("svg .crop text")) {
      const [topLeft, topRight, bottomRight, bottomLeft] = label.previousElementSibling.points;
      const wide = (0.72 * label.textContent.length + 0.4) * size, high = 1.2 * size;
      const places = [
        [bottomRight.x, bottomRight.y], [bottomLeft.x + wide, bottomLeft.y], [topRight.x, topRight.y + high], [topLeft.x, topLeft.y + high],
        [topRight.x + wide, topRight.y + high], [topLeft.x + wide, topLeft.y], [bottomRight.x, bottomRight.y + high],
      ].map(([x, y]) => [x - wide, y - high, x, y]);
      const holds = (outline, [left, top, right, bottom]) => outline.isPointInFill(new DOMPoint((left + right) / 2, (top + bottom) / 2));
      const isOwn = (place) => holds(label.previousElementSibling, place) || !outlines.some((outline) => holds(outline, place));
      const isFree = ([left, top, right, bottom]) => left >= 0 && top >= 0 && right <= width && bottom <= height
        && !taken.some((other) => left < other[2] && other[0] < right && top < other[3] && other[1] < bottom);
      const free = places.find((place) => isFree(place) && isOwn(place));
      label.classList.toggle("covering", !free);
      label.setAttribute("x", (free ?? places[0])[2]);
      label.setAttribute("y", (free ?? places[0])[3]);
      if (free) taken.push(free);
    }
  }

  function zoom(to, x = frame.clientWidth / 2, y = frame.clientHeight / 2) {
    const before = svg.getBoundingClientRect(), corner = frame.getBoundingClientRect();
    const across = (corner.left + x - before.left) / before.width, down = (corner.top + y - before.top) / before.height;
    scale = Math.min(Math.max(to, whole()), 2);
    Object.assign(svg.style, { width: `${width * scale}px`, height: `${height * scale}px`, fontSize: `${12 / scale}px` });
    placeNumbers(12 / scale);
    frame.scrollTo(across * width * scale - x, down * height * scale - y);
    if (!hasDetail && scale * devicePixelRatio * Math.max(width, height) > 2200) {
      hasDetail = true;
      const detail = image.cloneNode();
      detail.setAttribute("href", `${image.getAttribute("href")}&full=1`);
      image.after(detail);
    }
  }

  function showChosen() {
    const { chosen, article = "", parts = "[]" } = panel.querySelector("[data-chosen]")?.dataset ?? {};
    all("svg .part").forEach((each) => each.remove());
    for (const [x, y, right, bottom] of JSON.parse(parts)) {
      const part = svg.appendChild(document.createElementNS(svg.namespaceURI, "rect"));
      Object.entries({ class: "part", x, y, width: right - x, height: bottom - y }).forEach((pair) => part.setAttribute(...pair));
    }
    for (const crop of all("svg .crop")) {
      crop.classList.toggle("chosen", crop.dataset.crop === chosen);
      crop.classList.toggle("in-article", parts === "[]" && article.split(" ").includes(crop.dataset.crop));
    }
    one(".crop.chosen")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  async function choose(wanted, isFromHistory = false) {
    if (unsavedForms().length && !confirm("Leave this crop without saving your change?")) {
      if (isFromHistory) history.pushState(null, "", shown);
      return;
    }
    const request = (asking = fetch(`${wanted}&panel=1`)), reply = await request;
    if (!reply.ok) return location.assign(wanted);
    const fragment = await reply.text(), sections = all(".panel > details").map((each) => each.open);
    if (request !== asking) return;
    panel.innerHTML = fragment;
    all(".panel > details").forEach((each, place) => (each.open ||= Boolean(sections[place])));
    panel.scrollTo(0, 0);
    if (wanted !== address()) history.pushState(null, "", wanted);
    shown = address();
    showChosen();
    panel.focus();
  }

  window.addEventListener("popstate", () => {
    asking = null;
    if (address() !== shown) choose(address(), true);
  });
  panel.addEventListener("toggle", ({ target }) => {
    const line = target.querySelector(".in-crop");
    line?.parentElement.scrollTo(0, line.offsetTop);
    if (line && target.contains(document.activeElement)) target.scrollIntoView({ block: "nearest" });
  }, true);

  const zooms = { in: () => zoom(scale * 1.5), out: () => zoom(scale / 1.5), fit: () => zoom(0) };
  Object.assign(keys, { "+": zooms.in, "=": zooms.in, "-": zooms.out, 0: zooms.fit });
  Object.assign(keys, { n: () => follow(".following"), p: () => follow(".preceding") });
  all("[data-zoom]").forEach((button) => button.addEventListener("click", zooms[button.dataset.zoom]));
  image.addEventListener("error", () => (frame.querySelector(".fault").hidden = false));
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const corner = frame.getBoundingClientRect();
    zoom(scale * Math.exp(-event.deltaY / 300), event.clientX - corner.left, event.clientY - corner.top);
  }, { passive: false });
  frame.addEventListener("dragstart", (event) => event.preventDefault());
  frame.addEventListener("pointerdown", () => (dragged = 0));
  svg.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1 || event.pointerType !== "mouse") return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    frame.scrollBy(-event.movementX, -event.movementY);
  });
  one(".desk").addEventListener("click", (event) => {
    const link = event.target.closest("a[data-crop]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (dragged < 6 || !event.detail || panel.contains(link)) choose(link.getAttribute("href"));
  });

  zoom(0);
  const chosen = one(`svg [data-crop="${panel.querySelector("[data-chosen]")?.dataset.chosen}"] polygon`);
  if (chosen) {
    // A link to a crop opens close enough to read it.
    const box = chosen.getBBox();
    zoom(Math.min(frame.clientWidth / box.width / 2, 0.6));
    const hit = all("rect.hit").find((each) => chosen.isPointInFill(new DOMPoint(each.x.baseVal.value + 5, each.y.baseVal.value + 5)));
    showChosen();
    panel.focus();
    (hit ?? chosen).scrollIntoView({ block: hit || box.height * scale < frame.clientHeight ? "center" : "start", inline: "center" });
  }
}

if (one(".sides[data-cited]")) linkLines(one(".sides"));
if (one(".scan")) workDesk(one(".scan"));
