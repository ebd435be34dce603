// Running games side by side, and the archive. It asks the site, which alone asks the games.
"use strict";

const POLL_MILLISECONDS = 200, RETRY_MILLISECONDS = 2000;
const part = (id) => document.getElementById(id);
const tiles = new Map();
let listed = "";

function addTile(game) {
  const root = part("tile").content.firstElementChild.cloneNode(true);
  root.dataset.session = root.querySelector("h3").textContent = game.session;
  root.querySelector(".about").append(game.model, ...badges(game.labels));
  part("games").append(root);
  tiles.set(game.id, { root, terminal: new Terminal(root.querySelector(".terminal")) });
}

function showGames(games) {
  for (const [id, { root }] of tiles) {
    if (games.some((game) => game.id === id)) continue;
    root.remove();
    tiles.delete(id);
  }
  for (const game of games) {
    if (!tiles.has(game.id)) addTile(game);
    const { root, terminal } = tiles.get(game.id), { latest } = game;
    if (latest) {
      terminal.draw(latest);
      root.querySelector(".terminal").dataset.frame = latest.frame;
    }
    root.querySelector(".place").textContent = latest ? `${game.status} · ${describePlace(latest)}` : game.status;
  }
}

function showExperiments(experiments) {
  if (listed === (listed = JSON.stringify(experiments))) return;
  const cards = experiments.map(({ key, name, summary, labels }) => {
    const card = Object.assign(element("a", "", "card"), { href: `reports/${key}/index.html` });
    const notes = element("p");
    notes.append(...badges(labels));
    card.append(element("h3", name), element("p", summary, "muted"), notes);
    return card;
  });
  part("experiments").replaceChildren(...(cards.length ? cards : [element("p", "None yet.", "muted")]));
}

function say(text) {
  if (part("status").textContent !== text) part("status").textContent = text;
}

async function poll() {
  try {
    const response = await fetch("live.json", { cache: "no-cache", signal: AbortSignal.timeout(10_000) });
    const { games, experiments } = await response.json();
    showGames(games);
    showExperiments(experiments);
    const running = games.length === 1 ? "1 session is" : `${games.length} sessions are`;
    say(games.length ? `${running} running. No result counts until it is admitted.` : "No session is running.");
    setTimeout(poll, POLL_MILLISECONDS);
  } catch {
    say("The site does not answer, so what is shown here is out of date. Trying again…");
    setTimeout(poll, RETRY_MILLISECONDS);
  }
}

poll();
