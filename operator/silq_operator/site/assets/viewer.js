// The replay viewer. Its address is replay.html#session=NAME&game=N&frame=N.
"use strict";

const KEYS_SHOWN = 24, MESSAGES_SHOWN = 40, LABEL_SPACING_PIXELS = 46;
const KEY_NAMES = { "\r": "Enter", "\x1b": "Esc", " ": "Space", "\t": "Tab", "\x7f": "Del" };
const part = (id) => document.getElementById(id);
const terminal = new Terminal(part("terminal"));
let replay, recording, position = 0, playing = 0;

const asked = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const isAsked = (loaded) => loaded?.session === asked().session && String(loaded?.game) === asked().game;
const addressOf = (game, frame) => `#${new URLSearchParams({ session: replay.session, game, frame })}`;

function follow() {
  pause();
  const { session = "", game = "", frame } = asked();
  if (isAsked(replay)) return show(Math.trunc(frame) || 0);
  replay = undefined;
  part("viewer").hidden = true;
  part("title").textContent = "Replay";
  part("about").textContent = "Loading…";
  const missing = () => (part("about").textContent = "This report has no such replay. Choose a game from its list of sessions.");
  if (!/^[a-z0-9-]+\.\d+$/.test(`${session}.${game}`)) return missing();
  const script = Object.assign(element("script"), { src: `replays/${session}.${game}.js`, onerror: missing });
  document.head.append(script);
  script.remove();
}

// Called by the replay's script.
function showReplay(loaded) {
  if (!isAsked(loaded)) return;
  replay = loaded;
  recording = new Recording(replay.chunks);
  const unseen = replay.keys + 1 - replay.chunks.reduce((sum, chunk) => sum + chunk.last - chunk.first + 1, 0);
  document.title = part("title").textContent = `${replay.session}, game ${replay.game} of ${replay.games}`;
  part("about").replaceChildren(
    `${replay.model} · ${replay.phase} · ${replay.ending} `,
    element("span", replay.admission, `badge ${replay.admission}`),
    ...badges([...replay.labels, ...(unseen > 0 ? [`${unseen} frames were not recorded`] : [])]),
  );
  part("seek").max = replay.keys;
  part("viewer").hidden = false;
  drawMarks();
  follow();
}

function drawMarks() {
  if (!replay) return;
  const width = part("marks").clientWidth;
  const mark = (frame, title, className) => {
    const link = Object.assign(element("a", "", className), { href: addressOf(replay.game, frame), title });
    link.onclick = () => go(frame);  // the address may be this mark's already
    link.style.left = `${(100 * frame) / (replay.keys || 1)}%`;
    return link;
  };
  let labelled = -Infinity;
  const marks = recording.depthChanges.map(([frame, depth]) => {
    const link = mark(frame, `${depth} ft, frame ${frame}`, "depth"), x = (width * frame) / replay.keys;
    if (x - labelled >= LABEL_SPACING_PIXELS && width - x >= LABEL_SPACING_PIXELS) {
      link.append(element("span", `${depth} ft`));
      labelled = x;
    }
    return link;
  });
  part("marks").replaceChildren(...marks, mark(replay.keys, replay.ending, `ending ${replay.outcome}`));
}

async function show(frame) {
  const target = (position = recording.nearest(frame, frame >= position)), source = recording;
  const shown = await source.at(target);
  if (target !== position || source !== recording || !replay) return;
  terminal.draw(shown);
  part("terminal").dataset.frame = part("seek").value = target;
  part("place").textContent = describePlace(shown, replay.keys);
  part("link").href = addressOf(replay.game, target);
  const keys = shown.history.filter(({ key }) => key).slice(-KEYS_SHOWN);
  part("keys").replaceChildren(...keys.map(({ key }) => element("kbd", nameOf(key))));
  const messages = shown.history.flatMap(({ frame, messages }) => messages.map((text) => ({ frame, text })));
  part("messages").replaceChildren(
    ...(target === replay.keys ? [element("li", replay.ending, "ending")] : []),
    ...messages.slice(-MESSAGES_SHOWN).reverse().map(({ frame, text }) => element("li", text, frame === target ? "new" : "")),
  );
}

function nameOf(key) {
  return KEY_NAMES[key] ?? (key < " " ? `^${String.fromCharCode(key.charCodeAt(0) + 64)}` : key);
}

async function play() {
  if (position >= replay.chunks.at(-1).last) show(0);
  const run = (playing = performance.now());
  part("play").textContent = "Pause";
  for (let last = run, owed = 0; playing === run; ) {
    const now = await new Promise(requestAnimationFrame);
    if (playing !== run) return;
    owed += (Math.min(Math.max(now - last, 0), 250) * part("speed").value) / 1000;
    last = now;
    if (owed >= 1) await show(position + Math.floor(owed));
    owed %= 1;
    if (playing === run && position >= replay.chunks.at(-1).last) go(position);
  }
}

function pause() {
  playing = 0;
  part("play").textContent = "Play";
}

function go(frame) {
  pause();
  show(frame);
  // Browsers limit how often a page may rewrite its address.
  clearTimeout(go.timer);
  const here = location.hash;
  go.timer = setTimeout(() => location.hash === here && history.replaceState(null, "", addressOf(replay.game, position)), 300);
}

function changeSpeed(by) {
  const speed = part("speed");
  speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + by, 0), speed.length - 1);
}

const toggle = () => (playing ? go(position) : play());
const SHORTCUTS = {
  " ": toggle,
  ArrowLeft: (event) => go(position - (event.shiftKey ? 100 : 1)),
  ArrowRight: (event) => go(position + (event.shiftKey ? 100 : 1)),
  Home: () => go(0),
  End: () => go(replay.keys),
  "[": () => go(recording.depthChanges.findLast(([frame]) => frame < position)?.[0] ?? 0),
  "]": () => go(recording.depthChanges.find(([frame]) => frame > position)?.[0] ?? replay.keys),
  "-": () => changeSpeed(-1),
  "+": () => changeSpeed(1),
  "=": () => changeSpeed(1),
};

addEventListener("keydown", (event) => {
  const isTheControls = event.target.matches(event.key === " " ? "button, select" : "select");
  if (!replay || !SHORTCUTS[event.key] || event.ctrlKey || event.metaKey || event.altKey || isTheControls) return;
  event.preventDefault();
  SHORTCUTS[event.key](event);
});
part("play").onclick = toggle;
part("back").onclick = () => go(position - 1);
part("forward").onclick = () => go(position + 1);
part("seek").oninput = () => go(part("seek").valueAsNumber);
addEventListener("resize", drawMarks);
addEventListener("hashchange", follow);
follow();
