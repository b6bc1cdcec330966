// The WebSocket. The server's web/messages.py is the other end.

const PING_MILLISECONDS = 4000;
// The server closes a connection whose message is too long.
const LONGEST_TEXT = 4000;
const PASTE_END = "\x1b[201~";

let socket = null;
let pingTimer = null;

// `handlers` has output(bytes), news(object), and lost() for an end with no reason given.
export function connect(hello, handlers) {
  disconnect();
  const address = new URL("socket", location.href);
  address.protocol = address.protocol.replace("http", "ws");
  socket = new WebSocket(address);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => send("hello", hello());
  socket.onmessage = ({ data }) => {
    clearTimeout(pingTimer);
    if (typeof data === "string") handlers.news(JSON.parse(data));
    else handlers.output(new Uint8Array(data));
  };
  socket.onclose = () => {
    disconnect();
    handlers.lost();
  };
}

export function disconnect() {
  clearTimeout(pingTimer);
  if (!socket) return;
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
  socket = null;
}

export function send(type, fields = {}) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type, ...fields }));
}

export function sendKeys(text) {
  const end = text.length > LONGEST_TEXT && text.endsWith(PASTE_END) ? PASTE_END : "";
  send("keys", { text: text.slice(0, LONGEST_TEXT) + end });
}

// After a sleep or a change of network, a dead connection can look open for minutes.
export function checkAlive() {
  if (!socket) return;
  clearTimeout(pingTimer);
  pingTimer = setTimeout(socket.onclose, PING_MILLISECONDS);
  send("ping");
}
