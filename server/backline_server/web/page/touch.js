// What a phone has in place of a keyboard and a mouse: taps, swipes, a few keys and a text field.

import { send, sendKeys } from "./connection.js";
import { fit, grid, isTouch, terminal } from "./screen.js";

const KEYS = {
  escape: "\x1b",
  tab: "\t",
  space: " ",
  enter: "\r",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  // On a board, a letter waits for the next key, which may make it a square. Control-e never does.
  menu: "m\x05",
  chat: "c\x05",
};
const CLICK = 0;
const WHEEL_UP = 64;
const WHEEL_DOWN = 65;
const SWIPE_PIXELS = 20;
const DOUBLE_TAP_MILLISECONDS = 1000;
const CHAT_OPENS_MILLISECONDS = 3000;

export const line = document.getElementById("line");
const field = line.querySelector("input");
let isTyping = false;
let touch = null;
let sentAt = -Infinity;

// The server says whether the screen is asking for text.
export function followTyping(typing) {
  if (typing === isTyping) return;
  isTyping = typing;
  if (!typing) closeLine();
  else if (isTouch) openLine();
}

function openLine() {
  line.hidden = false;
  field.focus();
}

function closeLine() {
  if (line.hidden) return;
  field.value = "";
  sentAt = -Infinity;
  line.hidden = true;
  terminal.focus();
}

const keys = document.getElementById("keys");
// The focus stays where a real keyboard, or the phone's own, is typing.
keys.onmousedown = (event) => event.preventDefault();
keys.onclick = ({ target }) => {
  const key = target.dataset.key;
  if (key === "enter" && isTyping && field.value) line.requestSubmit();
  else if (key && !(isTyping && ["chat", "menu"].includes(key))) sendKeys(KEYS[key]);
  if (key !== "chat") return;
  // iOS shows its keyboard only during a tap, so this cannot wait for the server.
  openLine();
  setTimeout(() => isTyping || closeLine(), CHAT_OPENS_MILLISECONDS);
};

line.onsubmit = (event) => {
  event.preventDefault();
  // After a double tap, the second enter could arrive in time to play a move.
  if (event.timeStamp - sentAt < DOUBLE_TAP_MILLISECONDS) return;
  sentAt = event.timeStamp;
  send("line", { text: field.value });
  // A refusal would be under the keyboard.
  field.blur();
};
line.onreset = () => (isTyping ? sendKeys(KEYS.escape) : closeLine());
field.onblur = fit;

function mouse(button, { clientX, clientY }, end = "M") {
  const { left, top, width, height } = grid.getBoundingClientRect();
  const column = Math.floor(((clientX - left) / width) * terminal.cols) + 1;
  const row = Math.floor(((clientY - top) / height) * terminal.rows) + 1;
  return `\x1b[<${button};${Math.max(column, 1)};${Math.max(row, 1)}${end}`;
}

grid.addEventListener("touchstart", ({ touches }) => {
  touch = touches.length === 1 ? { y: touches[0].clientY, isTap: true } : null;
});

grid.addEventListener("touchmove", ({ touches: [finger] }) => {
  if (!touch || Math.abs(finger.clientY - touch.y) < SWIPE_PIXELS) return;
  sendKeys(mouse(finger.clientY < touch.y ? WHEEL_DOWN : WHEEL_UP, finger));
  touch = { y: finger.clientY, isTap: false };
});

grid.addEventListener("touchend", (event) => {
  if (!touch?.isTap) return;
  // Or the browser would follow it with a click of its own.
  event.preventDefault();
  const [finger] = event.changedTouches;
  sendKeys(mouse(CLICK, finger) + mouse(CLICK, finger, "m"));
});
