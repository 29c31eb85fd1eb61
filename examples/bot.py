"""A bot for snake: it heads for the nearest food, and keeps off the walls.

    pip install websockets
    grandstand serve snake
    python examples/bot.py "ws://127.0.0.1:7878/api/rooms/snake/play?name=Monty&format=json"
"""

import asyncio
import json
import math
import sys

import websockets

URL = "ws://127.0.0.1:7878/api/rooms/snake/play?name=Monty&format=json"
MARGIN = 60


def buttons(state, seat):
    me = state["players"][seat - 1]
    if not me["alive"]:
        return []

    def turn_to(x, y):
        return math.remainder(math.atan2(y - me["y"], x - me["x"]) - math.atan2(me["dy"], me["dx"]), math.tau)

    def effort(food):
        # Food that is behind the snake costs it a turn.
        return math.hypot(food["x"] - me["x"], food["y"] - me["y"]) + 60 * abs(turn_to(food["x"], food["y"]))

    def safe(place):
        return MARGIN < place["x"] < state["width"] - MARGIN and MARGIN < place["y"] < state["height"] - MARGIN

    middle = {"x": state["width"] / 2, "y": state["height"] / 2}
    goal = min(filter(safe, state["food"]), key=effort, default=middle) if safe(me) else middle
    turn = turn_to(goal["x"], goal["y"])
    return ["right"] if turn > 0.1 else ["left"] if turn < -0.1 else []


async def play(url):
    async with websockets.connect(url, max_size=None) as socket:
        held = []
        async for message in socket:  # one a tick: {"tick", "seat", "state"}
            tick = json.loads(message)
            wanted = buttons(tick["state"], tick["seat"])
            if wanted != held:  # buttons stay down until the next message
                held = wanted
                await socket.send(json.dumps({"hold": held}))


if __name__ == "__main__":
    try:
        asyncio.run(play(sys.argv[1] if len(sys.argv) > 1 else URL))
    except (OSError, websockets.WebSocketException) as error:
        sys.exit(f"the connection ended: {error}")
    except KeyboardInterrupt:
        pass
