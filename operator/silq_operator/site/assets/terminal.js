// The game's 80x27 terminal. Its text is the player's and the game's, so it is only ever set as text.
"use strict";

const ROWS = 27, COLUMNS = 80;
// The game's sixteen colours and their second shades, the darkest lifted to be legible on black.
const PALETTE = [
  "#000000", "#ffffff", "#8c8c8c", "#ff8400", "#d41c1c", "#08944c", "#2c5cff", "#985010",
  "#5c5c5c", "#c4c4c4", "#ac30ff", "#ffff10", "#ff6868", "#10ff10", "#10ffff", "#c48848",
  "#383838", "#c4c4c4", "#a4a4a4", "#e06808", "#f41010", "#0c800c", "#1084ff", "#cc6808",
  "#806c6c", "#ecd4c4", "#7c30ff", "#cccc08", "#bc4c38", "#08e068", "#68b0cc", "#ccb04c",
];

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function badges(labels) {
  return labels.flatMap((label) => [" ", element("span", label, "badge warn")]);
}

function describePlace({ frame, depth, seconds }, keys) {
  const clock = new Date(seconds * 1000).toISOString().slice(14, 19);
  const total = keys === undefined ? "" : ` of ${keys.toLocaleString("en")}`;
  return `Frame ${frame.toLocaleString("en")}${total} · ${depth} ft · ${Math.floor(seconds / 3600)}:${clock}`;
}

class Terminal {
  constructor(root) {
    this.rows = Array.from({ length: ROWS }, () => element("div"));
    this.drawn = [];
    root.replaceChildren(...this.rows);
  }

  draw({ text, colours, cursor }) {
    this.rows.forEach((row, index) => {
      const [characters, codes] = [text, colours].map((cells) => cells.substr(index * COLUMNS, COLUMNS));
      const cursorColumn = cursor?.[0] === index ? cursor[1] : -2;
      const look = characters + codes + cursorColumn;
      if (look === this.drawn[index]) return;
      this.drawn[index] = look;
      const runs = [];
      for (let start = 0, end = 1; end <= COLUMNS; end++) {
        if (codes[end] === codes[start] && end !== cursorColumn && start !== cursorColumn) continue;
        runs.push(paint(characters.slice(start, end), codes.charCodeAt(start) - 48, start === cursorColumn));
        start = end;
      }
      row.replaceChildren(...runs);
    });
  }
}

// Above the palette, a colour number also has a background: its own colour (walls), then dark grey.
function paint(characters, colour, underCursor) {
  const run = element("span", characters, underCursor ? "cursor" : "");
  const ink = PALETTE[colour % PALETTE.length];
  run.style.color = ink;
  run.style.backgroundColor = ["", ink, PALETTE[16]][Math.floor(colour / PALETTE.length)];
  return run;
}
