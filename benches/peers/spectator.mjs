// The lightest WebSocket client that will do: it counts frames and skips over their payloads.
import { randomBytes } from "node:crypto";
import { connect } from "node:net";

export const OPCODE = { text: 1, binary: 2, close: 8, ping: 9, pong: 10 };

const readBuffer = Buffer.allocUnsafe(1 << 20); // shared: each read is consumed before the next

export class Spectator {
  closed = false;
  messages = 0;
  /** Resolves once the first message has arrived, or the connection has closed. */
  started;
  #start;
  #socket;
  #tally;
  #reply;
  #lastMessageAt = 0;
  #response = ""; // the HTTP answer so far; null once upgraded
  #header = Buffer.alloc(10);
  #headerSize = 0;
  #length = 0; // of the current frame's payload
  #remaining = -1; // -1 while a header is being read
  #firstByte = -1;
  #ping = [];

  /** `reply(spectator, firstByte, length)`, if given, sees each data frame and can answer a peer's handshake. */
  constructor(url, tally, reply) {
    this.#tally = tally;
    this.#reply = reply;
    this.started = new Promise((resolve) => (this.#start = resolve));
    this.#socket = connect({
      host: "127.0.0.1",
      port: Number(url.port || 80),
      noDelay: true,
      onread: { buffer: readBuffer, callback: (size) => this.#read(size) },
    });
    this.#socket.on("error", (error) => this.close(error.code));
    this.#socket.on("close", () => this.close("closed by the server"));
    this.#socket.write(
      `GET ${url.pathname}${url.search} HTTP/1.1\r\nHost: ${url.host}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n` +
        `Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ${randomBytes(16).toString("base64")}\r\n\r\n`,
    );
  }

  /** Sends up to 125 bytes, under an all-zero mask. */
  send(opcode, payload) {
    const body = Buffer.from(payload);
    this.#socket.write(Buffer.concat([Buffer.from([0x80 | opcode, 0x80 | body.length, 0, 0, 0, 0]), body]));
  }

  close(reason) {
    if (this.closed) return;
    this.closed = true;
    this.#tally.firstError ??= reason;
    this.#socket.destroy();
    this.#start();
  }

  #read(size) {
    const now = performance.now();
    let at = this.#response === null ? 0 : this.#readResponse(size);
    while (at < size && !this.closed) {
      if (this.#remaining < 0) {
        this.#readHeaderByte(readBuffer[at++]);
      } else {
        const take = Math.min(this.#remaining, size - at);
        const opcode = this.#header[0] & 15;
        if (this.#remaining === this.#length) this.#firstByte = readBuffer[at];
        if (opcode === OPCODE.ping) this.#ping.push(...readBuffer.subarray(at, at + take));
        else if (opcode < OPCODE.close) this.#tally.bytes += take;
        this.#remaining -= take;
        at += take;
      }
      if (this.#remaining === 0) this.#endFrame(now);
    }
  }

  /** Returns the offset at which frames begin in this read. */
  #readResponse(size) {
    const before = this.#response.length;
    this.#response += readBuffer.latin1Slice(0, size);
    const end = this.#response.indexOf("\r\n\r\n");
    if (end < 0) return size;
    if (!this.#response.startsWith("HTTP/1.1 101")) this.close(this.#response.split("\r\n", 1)[0]);
    this.#response = null;
    return end + 4 - before;
  }

  #readHeaderByte(byte) {
    const header = this.#header;
    header[this.#headerSize++] = byte;
    if (this.#headerSize < 2) return;
    const short = header[1] & 127;
    if (this.#headerSize < (short === 127 ? 10 : short === 126 ? 4 : 2)) return;
    this.#length = short === 127 ? header.readUIntBE(4, 6) : short === 126 ? header.readUInt16BE(2) : short;
    this.#remaining = this.#length;
    this.#headerSize = 0;
    this.#firstByte = -1;
  }

  #endFrame(now) {
    this.#remaining = -1;
    const opcode = this.#header[0] & 15;
    if (opcode === OPCODE.close) return this.close("close frame");
    if (opcode === OPCODE.ping) return this.send(OPCODE.pong, this.#ping.splice(0));
    if (opcode === OPCODE.pong) return;
    this.#reply?.(this, this.#firstByte, this.#length);
    if (!(this.#header[0] & 0x80)) return; // more fragments follow
    this.#tally.messages++;
    if (this.messages++ === 0) this.#start();
    else this.#tally.addGap(now - this.#lastMessageAt);
    this.#lastMessageAt = now;
  }
}
