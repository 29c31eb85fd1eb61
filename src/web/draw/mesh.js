// Flat-shaded solids.

import { colored } from "./brush.js";
import { BLACK, mixColors, WHITE } from "./color.js";
import { lines } from "./paths.js";
import { add, cross, dot, inward, outward, rolled, subtract, unit, vector } from "./vector.js";

/** @import { Easel, Item } from "./painter.js" */

/** Towards the light, as the eye has it: above and behind the left shoulder, so that nothing is ever a silhouette. */
const LIGHT = vector(-0.42, 0.8, -0.43);
/** In pixels. Faces are drawn this much over their edges, or the background would show between them. */
const SEAM = 0.7;

/** A node's mesh, and the scale that it is drawn at. @param {Easel} easel @param {Item} item */
export function meshOf({ assets, lens }, { node, posed, projection }) {
  const [shape, spot] = [assets.meshes[node.asset - 1], projection.spot(posed.place)];
  const least = spot && shape.radius > 0 ? (node.minSize * lens.unit) / (2 * shape.radius * spot.scale) : 0;
  return { shape, scale: Math.max(node.scale, least) };
}

/** @param {number} color @param {number} lit From -1, facing away from the light, to 1. */
const shaded = (color, lit) =>
  lit >= 0.75 ? mixColors(color, WHITE, lit - 0.75) : mixColors(color, BLACK, Math.min(0.68, (0.75 - lit) * 0.6));

/** @param {Easel} easel @param {Item} item */
export function mesh(easel, item) {
  const { posed, projection } = item;
  const { eye } = projection;
  if (!eye || !easel.assets.meshes[item.node.asset - 1]) return;
  const { shape, scale } = meshOf(easel, item);
  const axes = rolled(posed.axes(), item.node.bank);
  const vertices = shape.vertices.map(([x, y, z]) => add(posed.place, outward(axes, vector(x, y, z)), scale));
  const spots = vertices.map((vertex) => projection.spot(vertex));

  const faces = [];
  for (const face of shape.faces) {
    const outline = face.corners.map((corner) => spots[corner]).filter((spot) => spot !== null);
    if (outline.length < face.corners.length) continue;
    faces.push({ face, outline, depth: outline.reduce((sum, spot) => sum + spot.depth, 0) / outline.length });
  }
  for (const { face, outline } of faces.sort((a, b) => b.depth - a.depth)) {
    const [a, b, c] = face.corners.map((corner) => vertices[corner]);
    const normal = unit(cross(subtract(b, a), subtract(c, a))) ?? vector(0, 0, 0);
    const lit = dot(inward(eye.axes, normal), LIGHT) * (dot(normal, subtract(eye.place, a)) < 0 ? -1 : 1);
    const color = face.color ?? item.ink.color;
    const ink = colored(item.ink, face.glow || item.ink.glow ? color : shaded(color, lit));
    easel.brush.polygons(ink, [outline]);
    if (ink.alpha === 1 && !ink.glow) easel.brush.strokes(ink, [outline], SEAM, true);
  }
  const ends = [];
  for (const line of shape.lines) {
    for (let at = 1; at < line.length; at++) ends.push(vertices[line[at - 1]], vertices[line[at]]);
  }
  if (ends.length > 0) lines(easel, item, ends);
}
