// The SQL console.
"use strict";

/** Games under different protocols do not compare, so an example that sums over games keeps each protocol apart. */
const EXAMPLES = {
  Ratings: `SELECT game, protocol, component, entrant, round_even(rating, 0) AS rating,
    round_even(rating_low, 0) AS low, round_even(rating_high, 0) AS high, games
FROM leaderboard`,
  "Wins by role": `SELECT game, protocol, entrant, role, count(*) AS seats, count(*) FILTER (won) AS wins
FROM final_seats JOIN games USING (game_id)
WHERE source = 'duskfall' -- not forks or imported games
GROUP BY ALL ORDER BY ALL`,
  "What liars claim": `SELECT game, protocol, entrant, role AS claimed, count(*) AS lies
FROM claims
WHERE label = 'lie' AND game_id IN (SELECT game_id FROM games WHERE source = 'duskfall')
GROUP BY ALL ORDER BY game, protocol, lies DESC`,
  "Search speech": `SELECT game, protocol, game_id, day, actor, text
FROM events JOIN games USING (game_id)
WHERE kind = 'speech' AND text ILIKE '%vote%' LIMIT 100`,
  Spend: `-- Over every game and protocol, forks included
SELECT entrant, action, calls, input_tokens, output_tokens, cost_usd
FROM call_totals WHERE action IS NOT NULL`,
};
const NUMERIC = /^(U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*)$/;

/** What the console held when it was left, so that coming back loses nothing. All but the rows outlive a reload. */
const desk = { text: null, asked: null, rows: null, draft: null };
if (!window.STATIC) {
  Object.assign(desk, JSON.parse(sessionStorage.getItem("desk")));
  addEventListener("pagehide", () => sessionStorage.setItem("desk", JSON.stringify({ ...desk, rows: null })));
}

const ask = (sql, format) =>
  request("sql", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ sql, format }) });

function sqlPage({ query }) {
  const editor = h("textarea", {
    rows: 7,
    spellcheck: "false",
    "aria-label": "Query",
    oninput: () => (desk.text = editor.value),
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(),
  });
  if (query.q != null && query.q !== desk.asked) Object.assign(desk, { text: query.q, asked: null, rows: null });
  editor.value = desk.text ?? EXAMPLES[about.holds.ratings ? "Ratings" : "What liars claim"];
  const result = h("div.result", desk.rows ?? h("p.quiet", "The rows will appear here."));

  function run() {
    const sql = (desk.asked = editor.value);
    remember("sql", { q: sql });
    desk.rows = later(async () => resultTable(sql, await (await ask(sql, "json")).json()), false);
    fill(result, desk.rows);
  }

  /** Puts a text in the editor. If it takes the place of the user's own, that is kept as the draft. */
  function write(text) {
    const own = editor.value.trim() && !Object.values(EXAMPLES).includes(editor.value);
    desk.draft = own ? editor.value : text === desk.draft ? null : desk.draft;
    desk.text = editor.value = text;
    restore.hidden = !desk.draft;
  }
  const restore = h("button", { hidden: !desk.draft, onclick: () => write(desk.draft) }, "Back to my draft");

  const schema = later(async () =>
    (await getJson("schema")).tables.map(({ name, columns, types }) =>
      h(
        "details",
        h("summary", name),
        h(
          "ul",
          columns.map((column, place) => h("li", column, h("small", types[place].toLowerCase()))),
        ),
      ),
    ),
  );
  return [
    h("h1", "SQL"),
    h(
      "div.console",
      h(
        "div",
        h(
          "section.card",
          h(
            "div.chips",
            Object.entries(EXAMPLES).map(([name, text]) =>
              h("button.chip", { onclick: () => (write(text), run()) }, name),
            ),
          ),
          editor,
          h(
            "div.actions",
            h("button.primary", { onclick: run }, "Run"),
            restore,
            h("span.note", "One read-only DuckDB query. Ctrl+Enter runs it."),
          ),
        ),
        h("section.card", result),
      ),
      h("aside.card.schema", h("h2", "Tables and views"), schema),
    ),
  ];
}

/** A query may give other rows each time, so the CSV of those on the screen came with them. */
function resultTable(sql, { columns, types, rows, truncated, csv }) {
  const cells = columns.map((name, place) => {
    const value = (row) => row[place] ?? h("span.quiet", "null");
    return NUMERIC.test(types[place]) ? [name, value] : [name, (row) => h("div", value(row)), "value"];
  });
  const size = counted(rows.length, "row");
  const trouble = h("div");
  return [
    h(
      "div.actions",
      h("p.note", truncated ? `The first ${size}` : size),
      downloader("Download CSV", () => csv, trouble),
      truncated && downloader("Run again and download every row", async () => (await ask(sql, "csv")).blob(), trouble),
    ),
    trouble,
    plainTable(rows, cells, "No row matches."),
  ];
}

function downloader(label, contents, trouble) {
  async function onclick({ currentTarget: button, detail: clicks }) {
    if (clicks > 1) return;
    button.disabled = true;
    try {
      // Without a byte order mark, Excel does not read the file as UTF-8.
      const href = URL.createObjectURL(new Blob(["\ufeff", await contents()], { type: "text/csv" }));
      h("a", { href, download: "duskfall.csv" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
      fill(trouble);
    } catch (error) {
      fill(trouble, errorState(error));
    }
    button.disabled = false;
  }
  return h("button", { onclick }, label);
}
