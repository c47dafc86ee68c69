// A game as a person sees it: the talk with their form under it, the town, their role and facts, notes and rules.
"use strict";

const TABS = { talk: "Talk", town: "Town", role: "Role", notes: "Notes", rules: "Rules" };
const NEAR_END_PX = 120;
const WAITING = {
  playing: "The table plays on…",
  listening: "You are listening, and bid 0 each time. You are still asked for every other move.",
  resuming: "No move was lost. This game will carry on once everyone is back.",
  stopped: "This game has stopped, and nothing is lost. The organiser can start it again.",
};
const FACTS_NOTE = "These come from the game itself. The rules say when what you are shown can be false.";

/** Notes stay in this browser, and are never sent. */
function notepad(game) {
  const key = `${location.pathname} ${game} notes`;
  const box = h("textarea", { rows: 8, "aria-label": "Notes", oninput: () => localStorage.setItem(key, box.value) });
  box.value = localStorage.getItem(key) ?? "";
  addEventListener("storage", (event) => event.key === key && (box.value = event.newValue ?? ""));
  return card("Notes", "Only you see these. They stay in this browser.", box);
}

function doing({ stage, identity, listening, turn }) {
  if (!identity) return "resuming";
  return stage === "playing" && listening && !turn ? "listening" : stage;
}

function tableScreen({ game, identity: first }, lines) {
  let [identity, shown, formKey, endsAt] = [first, 0];
  const seats = identity.players.map((name) => ({ name }));
  const steps = () => lines.filter((line) => !line.notice).map((line) => ({ ...line, public: line.kind !== "whisper" }));
  const [who, when, townHolder, role, facts] = [h("span"), h("span.when"), h("div"), h("div.prose"), h("ul.facts")];
  const [talk, formHolder] = [h("ol.talk", { role: "log", "aria-label": "The talk" }), h("div.move")];
  const roleText = () => prose(identity.text.replace(/^# .*\n/, ""));
  const panels = {
    talk: h("section", h("div.card.prose.opening", roleText()), talk, formHolder),
    town: h("section", townHolder),
    role: h("section", card("Your role", null, role), card("What you have been told", FACTS_NOTE, facts)),
    notes: h("section", notepad(game)),
    rules: h("section", card("How to play", null, howToPlay()), h("div.card.prose", prose(about.rules))),
  };
  const tabs = Object.entries(TABS).map(([key, text]) => h("button", { value: key, onclick: () => open(key) }, text));
  const toEnd = () => panels.talk.scrollTo({ top: panels.talk.scrollHeight });

  // A wide screen always shows the talk, and keeps another panel beside it.
  function open(chosen) {
    for (const [key, panel] of Object.entries(panels)) {
      panel.classList.add("panel", `${key}-panel`);
      panel.classList.toggle("chosen", key === chosen);
      panel.classList.toggle("beside", key === (chosen === "talk" ? "town" : chosen));
      panel.tabIndex = 0;
    }
    tabs.forEach((tab) => tab.setAttribute("aria-pressed", tab.value === chosen));
  }

  function drawLine(line) {
    if (line.notice) return h("li.step.notice", line.notice);
    const node = stepLine({ ...line, public: true, text: line.ending ? endingText(line.ending) : line.text }, { seats });
    node.classList.toggle("own", line.actor === identity.name);
    node.classList.toggle("fact", Boolean(line.fact));
    node.classList.toggle("told", Boolean(line.fact) && !line.actor && line.phase === "night" && line.kind !== "night");
    return node;
  }

  function catchUp() {
    const { scrollHeight, scrollTop, clientHeight } = panels.talk;
    const following = shown > 0 && scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
    for (const line of lines.slice(shown)) {
      talk.append(drawLine(line));
      if (line.fact) facts.append(h("li", line.fact));
    }
    shown = lines.length;
    const town = townAt({ seats, steps: steps(), view: identity.name }, shown);
    const me = town.seats.get(identity.name);
    fill(when, town.over ? "Game over" : `${["night", "setup"].includes(town.phase) ? "Night" : "Day"} ${town.day}`);
    const team = side(me.role ? me.team : identity.team);
    fill(who, "You are ", h("b", identity.name), `, ${titled(me.role ?? identity.role)} `, team, me.dead && h("small", " dead"));
    fill(townHolder, drawTown(town, identity.name, () => {}));
    for (const seat of townHolder.querySelectorAll("button")) seat.tabIndex = -1; // Pressing one does nothing here.
    if (following) toEnd();
  }

  function tick() {
    const left = endsAt ? `${Math.max(Math.ceil((endsAt - Date.now()) / 1000), 0)} s left` : "";
    for (const clock of contents.querySelectorAll(".clock")) clock.textContent = left;
  }

  function formFor(status) {
    if (status.stage === "closing") return closingForm({ game, identity });
    if (!status.turn) return h("p.waiting", { role: "status" }, h("span.pulse.on"), WAITING[doing(status)]);
    const missedTurns = lines.filter((line) => line.notice).map((line) => line.turn);
    carryOver(game, status.turn, missedTurns.toReversed());
    return turnForm(status);
  }

  const scrollToTopOf = (node) => panels.talk.scrollTo({ top: node.offsetTop - 8 });
  const focusForm = () => formHolder.querySelector("h2").focus({ preventScroll: true });

  let readUpTo = 0;
  function update(status) {
    const key = `${doing(status)} ${status.turn?.number}`;
    const isAsked = Boolean(status.turn) || status.stage === "closing";
    endsAt = status.turn?.seconds_left && Date.now() + 1000 * status.turn.seconds_left;
    identity = status.turn?.identity ?? status.identity ?? identity;
    catchUp();
    fill(role, roleText());
    if (key !== formKey) {
      if (status.listening || (!isAsked && formHolder.querySelector("form"))) readUpTo = shown;
      formKey = key;
      fill(formHolder, formFor(status));
      formHolder.classList.toggle("card", isAsked);
      document.title = isAsked ? "Your turn · Duskfall" : "Duskfall";
      jump.textContent = status.turn ? "Your turn ↓" : "Result ↓";
      [jump.hidden, floor.hidden] = [!isAsked, doing(status) !== "listening"];
      moveView(status, isAsked);
    }
    tick();
  }

  /** A turn opens on what has been said since the last one, and the closing question on the result. */
  function moveView({ stage, turn }, isAsked) {
    const unread = readUpTo ? talk.children[readUpTo] : turn?.number === 0 && panels.talk.firstChild;
    if (isAsked) scrollToTopOf((stage === "closing" ? talk.lastChild : unread) || formHolder);
    else if (readUpTo) toEnd();
    if (panels.notes.contains(document.activeElement)) return;
    if (isAsked) focusForm();
    else if (!floor.hidden) floor.focus();
  }

  // The banner is always in view, so it holds the clock and the way to whatever the person may do.
  const toForm = () => (open("talk"), scrollToTopOf(formHolder), focusForm());
  const jump = h("button.primary", { onclick: toForm, hidden: true });
  const askForFloor = () => post("listen", { game, on: false }).catch(() => {}); // The page says if it is offline.
  const floor = h("button", { onclick: askForFloor, hidden: true }, "I want the floor");
  const banner = h("div.banner", who, h("div", when, h("span.clock", { role: "timer" }), jump, floor));
  const contents = h("div.play", banner, Object.values(panels), h("nav", { "aria-label": "Panels" }, tabs));
  const ticking = setInterval(() => (contents.isConnected ? tick() : clearInterval(ticking)), 250);
  open("talk");
  return { contents, update, catchUp };
}
