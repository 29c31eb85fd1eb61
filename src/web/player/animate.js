// A page's one animation loop.

/** Calls `draw` on each of the display's frames, even after one that failed. @param {(now: number) => void} draw */
export function animate(draw) {
  requestAnimationFrame((now) => {
    animate(draw);
    draw(now);
  });
}
