// The terminal emulator, with a font that fits the window.

const SMALLEST = { columns: 80, rows: 24 };
const ROOMY = { columns: 120, rows: 36 };
const LARGEST = { columns: 400, rows: 120 };
// In pixels. A window gets the roomy layout only if the font can stay comfortable.
const COMFORTABLE_FONT = 14;
const SMALLEST_FONT = 5;
const LEGIBLE_FONT = 10;
const FONTS = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace";
// With control, these are the screens'. All others stay the browser's: reload, copy, paste, zoom.
const OUR_KEYS = [..."aeukgx", "Backspace", "Delete", "ArrowLeft", "ArrowRight"];

export const isTouch = matchMedia("(pointer: coarse)").matches;
export const terminal = new xterm.Terminal({
  allowProposedApi: true,
  fontFamily: FONTS,
  macOptionClickForcesSelection: true,
  rescaleOverlappingGlyphs: true,
  scrollback: 0,
  theme: { background: "#121212" },
});

terminal.loadAddon(new xterm.Unicode11Addon());
terminal.unicode.activeVersion = "11";
terminal.open(document.getElementById("screen"));
// Chromium gets this wrong while it plays a phone, and all is then drawn too large. The canvas can
// do without it, as it must in Safari.
delete ResizeObserverEntry.prototype.devicePixelContentBoxSize;
// It draws borders and blocks itself, so they join up in any font.
terminal.loadAddon(new xterm.CanvasAddon());
terminal.attachCustomKeyEventHandler(
  ({ key, ctrlKey, altKey, metaKey }) =>
    // Windows reports AltGr as control and alt.
    !(metaKey || /^F\d+$/.test(key) || (ctrlKey && !altKey && !OUR_KEYS.includes(key))),
);
terminal.onTitleChange((title) => (document.title = title));
terminal.onBell(ring);
if (isTouch) terminal.textarea.inputMode = "none";

export const grid = terminal.element.querySelector(".xterm-screen");

export function fit() {
  const room = document.getElementById("room").getBoundingClientRect();
  const comfortable = Math.min(largestFont(SMALLEST, room), COMFORTABLE_FONT);
  const font = Math.max(largestFont(ROOMY, room), comfortable);
  const { columns, rows } = cellsAt(font, room);
  const within = (count, side) => Math.min(Math.max(count, SMALLEST[side]), LARGEST[side]);
  terminal.resize(within(columns, "columns"), within(rows, "rows"));
  const shouldTurn = isTouch && innerHeight > innerWidth && font < LEGIBLE_FONT;
  document.getElementById("upright").hidden = !shouldTurn;
}

// Cells are rounded to whole pixels of the device, so a size has to be tried.
function largestFont(wanted, room) {
  const fits = ({ columns, rows }) => columns >= wanted.columns && rows >= wanted.rows;
  const guess = Math.min(room.width / wanted.columns / 0.55, room.height / wanted.rows / 1.1);
  let font = Math.max(Math.ceil(guess), SMALLEST_FONT);
  while (font > SMALLEST_FONT && !fits(cellsAt(font, room))) font -= 0.5;
  return font;
}

function cellsAt(font, room) {
  terminal.options.fontSize = font;
  const { width, height } = grid.getBoundingClientRect();
  return {
    columns: Math.floor((room.width / width) * terminal.cols),
    rows: Math.floor((room.height / height) * terminal.rows),
  };
}

let audio;

function ring() {
  // Until the page has been touched, a browser would hold the sound back and play it late.
  if (!navigator.userActivation?.hasBeenActive) return;
  navigator.vibrate?.(80);
  audio ??= new AudioContext();
  const tone = new OscillatorNode(audio, { frequency: 660 });
  tone.connect(new GainNode(audio, { gain: 0.05 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.1);
}
