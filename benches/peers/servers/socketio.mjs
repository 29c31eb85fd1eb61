// Socket.IO: the whole state as JSON on every tick, the way tutorials do it.
import { createServer } from "node:http";
import { Server } from "socket.io";
import { announce, everyTick, HOST, port, world } from "./room.mjs";

const http = createServer();
const io = new Server(http);

everyTick(() => {
  world.step();
  io.emit("state", { snakes: world.snakes, foods: world.foods });
}, 0);

http.listen(port, HOST, announce);
