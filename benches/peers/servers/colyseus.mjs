// Colyseus: schema state, patched at the default rate (every 50 ms). Bodies change by push and shift.
import { matchMaker, Room, Server } from "@colyseus/core";
import { Encoder, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { TICK_RATE } from "../snake-world.mjs";
import { announce, fixed, HOST, port, world } from "./room.mjs";

Encoder.BUFFER_SIZE = 256 * 1024;

const Food = schema({ x: t.int16(), y: t.int16(), radius: t.uint8(), color: t.uint32() }, "Food");
const Snake = schema(
  {
    name: t.string(),
    color: t.uint32(),
    alive: t.boolean(),
    score: t.uint32(),
    body: t.array("int16"), // x, y, x, y, ..., oldest point first
  },
  "Snake",
);
const State = schema({ tick: t.uint32(), snakes: t.array(Snake), foods: t.map(Food) }, "State");

class SnakeRoom extends Room {
  autoDispose = false;
  state = new State();
  #sentMoves = world.snakes.map(() => 0);

  onCreate() {
    for (const { name, color } of world.snakes) this.state.snakes.push(new Snake({ name, color }));
    this.setFixedTimestep(() => world.step(), TICK_RATE);
  }

  /** Copies the world into the state once a patch, which is cheaper than once a tick. */
  onBeforePatch(state) {
    state.tick = world.tick;
    world.snakes.forEach(({ alive, score, moves, xs, ys }, seat) => {
      const { body } = Object.assign(state.snakes[seat], { alive, score });
      const kept = Math.max(0, xs.length - (moves - this.#sentMoves[seat]));
      this.#sentMoves[seat] = moves;
      if (kept === 0 && body.length > 0) body.clear();
      while (body.length > 2 * kept) body.shift();
      for (let i = kept; i < xs.length; i++) body.push(fixed(xs[i]), fixed(ys[i]));
    });

    const gone = new Set(state.foods.keys());
    for (const { id, x, y, radius, color } of world.foods) {
      const key = String(id);
      if (!gone.delete(key)) state.foods.set(key, new Food({ x: fixed(x), y: fixed(y), radius, color }));
    }
    for (const key of gone) state.foods.delete(key);
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false, gracefullyShutdown: false });
server.define("snake", SnakeRoom);
await server.listen(port, HOST);
await matchMaker.createRoom("snake", {});
announce();
