// Where this tab is, how it gets back there, and what it says while it is not connected.

import { checkAlive, connect, disconnect, send, sendKeys } from "./connection.js";
import { fit, isTouch, terminal } from "./screen.js";
import { followTyping, line } from "./touch.js";

const RETRY_SECONDS = [0.2, 1, 2, 4, 8];
// A browser that only makes a link's preview, or checks it for a mail filter.
const IS_ROBOT = /bot\b|crawl|preview|spider|externalhit/i.test(navigator.userAgent);

const notice = document.getElementById("notice");
const code = notice.querySelector("input");
const proceed = document.getElementById("proceed");
const decline = document.getElementById("decline");
const invite = document.getElementById("invite");
let invitation = "";
let failures = 0;
let retryTimer = null;

// The code follows "#", which no request carries: fetching a link neither logs it nor takes a seat.
function tableInAddress() {
  return /^#([a-z]*)/i.exec(location.hash)?.[1].toUpperCase() ?? "";
}

function hello(answers) {
  const table = tableInAddress();
  const returning = history.state?.table === table;
  const ticket = returning ? history.state.ticket : "";
  return { ...size(), table, returning, ticket, guest: storedGuest(), ...answers };
}

function size() {
  return { columns: terminal.cols, rows: terminal.rows };
}

function storedGuest() {
  try {
    return JSON.parse(localStorage.guest);
  } catch {
    return {};
  }
}

function start(answers = {}) {
  clearTimeout(retryTimer);
  retryTimer = null;
  connect(() => hello(answers), { output: (bytes) => terminal.write(bytes), news, lost });
}

function news({ place, guest, end, then }) {
  if (place) arrive(place);
  if (guest) localStorage.guest = JSON.stringify(guest);
  if (end) finish(end, then);
}

function arrive(place) {
  failures = 0;
  if (!notice.hidden) {
    notice.hidden = true;
    terminal.focus();
  }
  // Unless an invitation has just been opened in this tab, and `onhashchange` has yet to run.
  if (history.state || !tableInAddress() || tableInAddress() === place.table) remember(place);
  invitation = place.invitation;
  invite.hidden = !invitation;
  invite.textContent = isTouch && navigator.share ? "Share the invitation" : "Copy the invitation";
  followTyping(place.typing);
}

// The state of a history entry lasts through a reload, and is in no address that could be shared.
function remember({ table, ticket }) {
  history.replaceState({ table, ticket }, "", table ? `#${table}` : location.pathname);
}

function goToLobby() {
  remember({ table: "", ticket: "" });
  start();
}

function finish(words, then) {
  disconnect();
  if (then === "wait") retry(words);
  else if (then === "lobby") say(words, "Go to the lobby", goToLobby);
  else if (then === "agree") say(words, "Sit down", () => start({ agree: true }));
  else if (then === "link") say(words, "Come in", () => start({ link_code: code.value }));
  else say(words, "Try again", () => location.reload());
  decline.hidden = then !== "agree";
  code.hidden = then !== "link";
  if (!code.hidden) code.focus();
}

function lost() {
  retry("The connection is down. Your seats are kept, and this page will keep trying.");
}

function retry(words) {
  say(words, "Try now", start);
  const seconds = RETRY_SECONDS[Math.min(failures++, RETRY_SECONDS.length - 1)];
  // Spread out, so that a restarted server is not met by everyone at once.
  retryTimer = setTimeout(start, seconds * (1000 + 500 * Math.random()));
}

function say(words, label, action) {
  followTyping(false);
  notice.querySelector("p").textContent = words;
  notice.hidden = proceed.hidden = false;
  decline.hidden = code.hidden = invite.hidden = true;
  proceed.textContent = label;
  notice.onsubmit = (event) => {
    event.preventDefault();
    action();
  };
  // A key that was meant for the table must not answer this.
  terminal.blur();
  document.title = "Backline";
}

function wake() {
  if (document.hidden) return;
  if (retryTimer) start();
  else checkAlive();
}

function begin() {
  if (IS_ROBOT && tableInAddress()) {
    say("You are invited to a table.", "Sit down", start);
  } else if (document.hidden || document.prerendering) {
    document.addEventListener("visibilitychange", begin, { once: true });
  } else {
    start();
  }
}

invite.onclick = async () => {
  terminal.focus();
  if (isTouch && navigator.share) {
    // It rejects if the player thinks better of it.
    await navigator.share({ url: invitation }).catch(() => {});
  } else if (navigator.clipboard) {
    await navigator.clipboard.writeText(invitation);
    invite.textContent = "Copied";
  } else {
    // A page without TLS has neither.
    prompt("Send this to your friends:", invitation);
  }
};
decline.onclick = goToLobby;
terminal.onData(sendKeys);
terminal.onResize(() => send("size", size()));
// On some phones the keyboard shrinks the window.
onresize = () => line.contains(document.activeElement) || fit();
onhashchange = () => start();
addEventListener("online", wake);
document.addEventListener("visibilitychange", wake);
document.getElementById("room").onclick = () => line.hidden && terminal.focus();
fit();
begin();
