// A person's page. It follows the server's feed, and draws the stage that they have reached.
"use strict";

const RETRY_MS = 1000;

let about = { titles: {} };
let drawn = {};
const linesByGame = new Map();
const linesOf = (game) => linesByGame.get(game) ?? linesByGame.set(game, []).get(game);

function post(step, body = {}) {
  return request(step, { method: "POST", body: JSON.stringify(body) });
}

/** A stage is drawn once and then updated, so that nothing half-written is lost. */
function drawStatus(status) {
  const isKnown = status.identity || drawn.key === `${status.game} table`; // A restarted server has yet to say it again.
  const atTable = isKnown && ["playing", "stopped", "closing"].includes(status.stage);
  const key = `${status.game} ${atTable ? "table" : status.stage}`;
  if (key !== drawn.key) {
    drawn = { key, game: status.game, ...(atTable ? tableScreen(status, linesOf(status.game)) : stageScreen(status)) };
    document.body.classList.toggle("seated", Boolean(atTable));
    document.title = "Duskfall";
    fill(document.querySelector("main"), drawn.contents);
    scrollTo(0, 0);
    document.querySelector("[data-first]")?.focus({ preventScroll: true });
  }
  drawn.update?.(status);
}

/** After a reconnection the feed starts again from the game's first line. */
function receive({ status, game, place, line }) {
  if (status) return drawStatus(status);
  if (place !== linesOf(game).length) return;
  linesOf(game).push(line);
  if (game === drawn.game) drawn.catchUp?.();
}

function listen() {
  const offline = document.querySelector("#offline");
  const feed = new WebSocket(new URL("api/feed", location.href).href.replace(/^http/, "ws"));
  feed.onmessage = (message) => ((offline.hidden = true), receive(JSON.parse(message.data)));
  feed.onclose = () => ((offline.hidden = false), setTimeout(reconnect, RETRY_MS));
}

/** A server that was started again may have another consent text or deadline. */
function reconnect() {
  getJson("about").then(
    (found) => (JSON.stringify(found) === JSON.stringify(about) ? listen() : location.reload()),
    () => setTimeout(reconnect, RETRY_MS),
  );
}

getJson("about").then(
  (found) => ((about = found), listen()),
  (error) => fill(document.querySelector("main"), errorState(error)),
);
