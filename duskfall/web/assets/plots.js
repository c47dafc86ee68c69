// Axes, and the column of a table that draws intervals.
"use strict";

/** Round ticks that span the values, and a function from a value to its share of the way along. */
function scale(values, count = 6) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = (most - least || Math.abs(most) || 1) / count;
  const step = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
  const [first, last] = [Math.floor(least / step), Math.max(Math.ceil(most / step), Math.floor(least / step) + 1)];
  const ticks = Array.from({ length: last - first + 1 }, (_, place) => +((first + place) * step).toPrecision(12));
  return { ticks, at: (value) => (value / step - first) / (last - first) };
}

/** A table's column that draws the figure `key` and its interval, times `unit`. The axis spans them all, and `also`.
 * Zero is marked, since a difference is read by which side of it the interval lies on. */
function intervalColumn(rows, key, format, also, unit = 1) {
  const ends = (row) => [`${key}_low`, key, `${key}_high`].map((end) => (row[end] == null ? null : unit * row[end]));
  const { ticks, at } = scale([...also, ...rows.flatMap(ends).filter((value) => value != null)]);
  const left = (value) => ({ left: `${100 * at(value)}%` });
  const drawn = ([low, point, high]) =>
    point != null &&
    h(
      "div.interval",
      { role: "img", "aria-label": low == null ? "No interval" : `${format(low)} to ${format(high)}` },
      ticks.map((tick) => h("i.grid", { class: [tick === 0 && "zero"], style: left(tick) })),
      low != null && h("i.span", { style: { ...left(low), width: `${100 * (at(high) - at(low))}%` } }),
      h("i.point", { style: left(point) }),
    );
  // The column can be as narrow as about 20 characters, so a crowded axis labels every other tick.
  const every = ticks.join("").length > 20 ? 2 : 1;
  const labelled = ticks.filter((_, place) => (place - Math.max(ticks.indexOf(0), 0)) % every === 0);
  const axis = labelled.map((tick) => h("span", { class: [tick === 0 && "zero"], style: left(tick) }, String(tick).replace("-", "−")));
  return [h("div.axis", axis), (row) => drawn(ends(row)), "plot"];
}
