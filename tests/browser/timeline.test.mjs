// What the browser keeps of a long match, with made-up frames: no browser is needed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { segmentTicks, Timeline } from "../../src/web/draw/index.js";

const LENGTH = segmentTicks(1);
const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);

function add(timeline, segment) {
  const ticks = range(segment * LENGTH, (segment + 1) * LENGTH);
  timeline.add(ticks.map((tick) => ({ tick, tickRate: 1, shots: [], before: null, ending: null })));
}

const kept = (timeline) => range(0, 1000).filter((segment) => timeline.has(segment * LENGTH));

test("an endless match keeps only its newest segments", () => {
  const timeline = new Timeline();
  for (const segment of range(0, 1000)) add(timeline, segment);
  assert.deepEqual(kept(timeline), range(974, 1000));
  assert.equal(timeline.at(0), null);
});

test("the segment that a paused viewer is looking at stays, however far the match runs on", () => {
  const timeline = new Timeline();
  for (const segment of range(0, 1000)) {
    add(timeline, segment);
    assert.equal(timeline.at(1).frame.tick, 1);
  }
  assert.deepEqual(kept(timeline), [0, ...range(975, 1000)]);
});

test("scrubbing through the past keeps the last places, and never pushes out the live edge", () => {
  const timeline = new Timeline();
  for (const segment of [...range(900, 1000), ...range(0, 500)]) add(timeline, segment);
  assert.deepEqual(kept(timeline), [...range(490, 500), ...range(984, 1000)]);
});
