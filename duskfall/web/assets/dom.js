// Builds elements. Every string becomes a text node or an attribute's value, so no text is ever read as markup.
"use strict";

const SVG_TAGS = new Set(["svg", "line", "circle", "text", "path", "g", "defs", "marker", "title"]);

/** h("td.number", {title: "..."}, child, ...). Null and false children are left out. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") for (const pair of Object.entries(value)) node.style.setProperty(...pair);
    else if (name === "class") node.classList.add(...value.filter(Boolean));
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

/** A table that is drawn afresh stays scrolled to where it was. */
function fill(node, ...children) {
  const tables = () => (node.isConnected ? [...node.querySelectorAll(".scroll")] : []);
  const offsets = tables().map((each) => each.scrollLeft);
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  tables().forEach((each, place) => offsets[place] && (each.scrollLeft = offsets[place]));
  return node;
}

/** A Map from each key to the items that have it, in the order met. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** Rounds as the terminal's printf does, which sends an exact tie to the even digit where toFixed sends it up. */
function rounded(value, places) {
  if (value == null) return "";
  const isTie = Math.abs(value * 2 ** (places + 1)) % 2 === 1;
  return (isTie ? (2 * Math.round((value * 10 ** places) / 2)) / 10 ** places : value).toFixed(places);
}

const points = (value) => rounded(value, 0);
const decimal = (value) => rounded(value, 2);
const thousandths = (value) => rounded(value, 3);
const whole = (value) => (value == null ? "" : Number(points(value)).toLocaleString("en"));
const withSign = (format) => (value) => (value == null ? "" : (value < 0 ? "−" : "+") + format(Math.abs(value)));
const signed = withSign(points);
/** A figure that the terminal prints too is given the same number of places. */
const percentTo = (places) => (value) => (value == null ? "" : `${rounded(100 * value, places)}%`);
const nearAnEnd = (share) => (share > 0 && share < 0.1) || (share > 0.99 && share < 1);
const percent = (value) => percentTo(nearAnEnd(value) ? 1 : 0)(value);
const dollars = (value, places = value > 0 && value < 0.1 ? 4 : 2) => (value == null ? "unknown" : `$${rounded(value, places)}`);
const counted = (number, noun, nouns = `${noun}s`) => `${whole(number)} ${number === 1 ? noun : nouns}`;
const titled = (id) =>
  (Object.hasOwn(about.titles, id) && about.titles[id]) ||
  String(id ?? "")
    .replaceAll("_", " ")
    .replace(/^./, (first) => first.toUpperCase());

const ending = (reason) => (Object.hasOwn(about.endings, reason) ? about.endings[reason] : titled(reason));

/** Text in which `backticks` mark code. */
const withCode = (text) => text.split("`").map((part, place) => (place % 2 ? h("code", part) : part));
/** What to do about something. The readers of a static copy can do nothing, so they get none. */
const advice = (text) => !window.STATIC && [" ", withCode(text)];

/** A row's figure, with its interval beside it in small type. Only a rating is ever fixed, by being the anchor. */
function ranged(row, key, format) {
  const [low, high] = [row[`${key}_low`], row[`${key}_high`]];
  const fixed = low === high && key.endsWith("rating");
  return [format(row[key]), low != null && h("small", fixed ? "fixed" : `${format(low)} to ${format(high)}`)];
}

/** Each column is [heading, cell(row), class]. Columns are of numbers unless the class says otherwise. */
function plainTable(rows, columns, empty = "Nothing yet.") {
  if (!rows.length) return h("p.quiet.empty", empty);
  const head = h(
    "tr",
    columns.map(([heading, , kind]) => h("th", { class: [kind ?? "number"], scope: "col" }, heading)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      columns.map(([heading, cell, kind]) =>
        h("td", { class: [kind ?? "number"], "data-label": typeof heading === "string" && heading }, cell(row)),
      ),
    ),
  );
  return h("div.scroll", { tabindex: 0 }, h("table", h("thead", head), h("tbody", body)));
}

/** Like `plainTable`, but where a wide one has no room, each row becomes a block of labelled cells. */
function table(rows, columns, empty) {
  const drawn = plainTable(rows, columns, empty);
  if (columns.length > 4 || columns.some(([, , kind]) => kind === "plot")) drawn.querySelector("table")?.classList.add("wide");
  return drawn;
}

function bar(share, team, format = percent) {
  return (
    share != null &&
    h(
      "span.bar",
      h("span.track", h("span", { class: [team], style: { width: `${100 * share}%` } })),
      h("span", format(share)),
    )
  );
}

const side = (team) =>
  h("span.side", { class: [team === "good" || team === "evil" ? team : "none"] }, titled(team ?? "no team"));
const card = (title, note, ...body) => h("section.card", h("h2", title), note && h("p.note", note), body);
const notice = (text) => text && h("p.caveat", text);
const emptyState = (title, ...text) => h("div.state", h("h2", title), h("p", text));
const errorState = (error, retry) =>
  h(
    "div.state.error",
    { role: "alert" },
    h("h2", "That did not work"),
    h("p", error.message),
    retry && h("button", { onclick: retry }, "Try again"),
  );
const loading = () => h("p.state.loading", { role: "status" }, "Loading…");

const stillLoading = new Set();

/** A placeholder that is filled in when `work` gives its contents. */
function later(work, retryable = true) {
  const holder = h("div");
  function attempt() {
    fill(holder, loading());
    const filling = work()
      .catch((error) => errorState(error, retryable && attempt))
      .then((contents) => (fill(holder, contents), stillLoading.delete(filling)));
    stillLoading.add(filling);
  }
  attempt();
  return holder;
}

const LONG_OPTION = 18;

/** Options are [value, text] pairs. */
function chooser(label, options, current, onchange) {
  const items = options.map(([value, text]) => h("option", { value, selected: value === current }, text));
  return h(
    "label.field",
    { class: [options.some(([, text]) => text.length > LONG_OPTION) && "long"] },
    h("span", label),
    h("select", { "aria-label": label, onchange: (event) => onchange(event.target.value) }, items),
  );
}

function link(path, query = {}) {
  const given = new URLSearchParams(
    Object.entries(query).filter(([, value]) => value != null && value !== ""),
  ).toString();
  return `#/${path}${given && `?${given}`}`;
}

/** Changes the address without drawing the page again. */
const remember = (path, query) => history.replaceState(history.state, "", link(path, query));
