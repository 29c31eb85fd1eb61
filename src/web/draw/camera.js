// Cameras, as closed-form functions of a moment, as in src/scene/camera.rs.

import { add, clamp, dot, facing, length, mix, outward, subtract, turned, UP, vector } from "./vector.js";

/** @import { Instant } from "./moment.js" */
/** @import { Subject } from "./types.js" */
/** @import { Axes, Vector } from "./vector.js" */

/** @typedef {{ x: number, y: number, scale: number, depth: number }} Spot A point as the picture has it. */
/** @typedef {{ target: Vector, span: number, eye: Vector, up: Vector, follow: number | null }} Pose */

/** The shorter side of a picture, in HUD units. */
const HUD_SIDE = 480;
const EASE_SECONDS = 0.8;
/** Nothing nearer to the eye than this is drawn. */
const NEAR = 4;

/** @param {Instant} instant */
const halfFov = ({ field }) => (field.fov * Math.PI) / 360;

/** @param {Instant} instant @param {Subject} subject @param {number} zoom @param {boolean} calm @returns {Pose} */
function poseOf(instant, subject, zoom, calm) {
  const { field } = instant;
  const span = 1 / Math.max(1, zoom);
  if (subject !== "field" && "seat" in subject) {
    const figure = instant.figure(subject.seat);
    if (!figure) return poseOf(instant, "field", 1, calm);
    const [target, axes] = [figure.head(), figure.axes()];
    const eye = add(target, outward(axes, vector(0, field.rise, -field.distance)), 1 / zoom);
    return { target, span, eye, up: axes.up, follow: subject.seat };
  }
  const size = vector(field.width, field.height, field.depth);
  const center = add(vector(field.x, field.y, field.z), size, 0.5);
  const target = subject === "field" ? center : vector(subject.place[0], subject.place[1], subject.place[2]);
  const distance = length(size) / 2 / Math.sin(halfFov(instant)) / zoom;
  const orbit = turned(0.5 + (calm ? 0 : instant.seconds * 0.04), -0.35);
  return { target, span, eye: add(target, orbit.forward, -distance), up: UP, follow: null };
}

/** @param {Instant} instant @param {boolean} calm Cuts, where it would ease. */
function directed(instant, calm) {
  let from = poseOf(instant, "field", 1, calm);
  for (const shot of instant.shots) {
    const to = poseOf(instant, shot.subject, Math.max(0.1, shot.zoom), calm);
    const time =
      shot.cut || calm ? 1 : Math.min(1, (instant.tick - shot.start) / EASE_SECONDS / instant.frame.tickRate);
    const share = time * time * (3 - 2 * time);
    from = {
      target: mix(from.target, to.target, share),
      span: from.span + (to.span - from.span) * share,
      eye: mix(from.eye, to.eye, share),
      up: mix(from.up, to.up, share),
      follow: time === 1 || to.follow === from.follow ? to.follow : null,
    };
  }
  return from;
}

/** Takes points to pixels. */
export class Projection {
  /**
   * @param {number} x @param {number} y Where the origin lands; in 3D, where the line of sight does.
   * @param {number} scale Pixels a unit; in 3D, at a depth of 1.
   * @param {{ place: Vector, axes: Axes } | null} eye In 3D.
   */
  constructor(x, y, scale, eye = null) {
    this.x = x;
    this.y = y;
    this.scale = scale;
    this.eye = eye;
  }

  /** @param {Vector} point @returns {Spot | null} */
  spot(point) {
    const { x, y, eye } = this;
    if (!eye) return { x: x + point.x * this.scale, y: y + point.y * this.scale, scale: this.scale, depth: 0 };
    const seen = subtract(point, eye.place);
    const depth = dot(seen, eye.axes.forward);
    if (depth < NEAR * 0.99) return null;
    const scale = this.scale / depth;
    return { x: x + dot(seen, eye.axes.right) * scale, y: y - dot(seen, eye.axes.up) * scale, scale, depth };
  }

  /** @param {Vector} point */
  depth(point) {
    return this.eye ? dot(subtract(point, this.eye.place), this.eye.axes.forward) : 0;
  }

  /** The ends of the part of a line that is in front of the eye. @param {Vector} from @param {Vector} to */
  line(from, to) {
    const [start, end] = [this.spot(from), this.spot(to)];
    if (start && end) return [start, end];
    const seen = start ?? end;
    const crossing = seen && this.spot(mix(from, to, (NEAR - this.depth(from)) / (this.depth(to) - this.depth(from))));
    return seen && crossing ? [seen, crossing] : null;
  }
}

/** A camera at one moment, for a picture of one size. */
export class Lens {
  /**
   * @param {Instant} instant @param {"field" | "director" | number} camera
   * @param {number} width @param {number} height @param {boolean} calm For those who prefer reduced motion.
   */
  constructor(instant, camera, width, height, calm) {
    const { field } = instant;
    const zoom = camera === "field" || field.depth > 0 ? 1 : field.zoom;
    const pose =
      camera === "director"
        ? directed(instant, calm)
        : poseOf(instant, camera === "field" ? camera : { seat: camera }, zoom, calm);
    if (field.depth > 0) {
      const eye = { place: pose.eye, axes: facing(subtract(pose.target, pose.eye), pose.up) };
      this.world = new Projection(width / 2, height / 2, Math.min(width, height) / 2 / Math.tan(halfFov(instant)), eye);
      /** The part of the picture that the field covers. */
      this.viewport = { left: 0, top: 0, width, height };
    } else {
      const scale = Math.min(width / field.width, height / field.height) / pose.span;
      const across = fit(field.x, field.width, scale, width, pose.target.x);
      const down = fit(field.y, field.height, scale, height, pose.target.y);
      this.world = new Projection(across.origin, down.origin, scale);
      this.viewport = { left: across.start, top: down.start, width: across.seen, height: down.seen };
    }
    /** Pixels a HUD unit. */
    this.unit = Math.min(this.viewport.width, this.viewport.height) / HUD_SIDE;
    /** How far the eye is from what it looks at. */
    this.focus = length(subtract(pose.target, pose.eye));
    /** Lines fade beyond this depth. */
    this.haze = Math.max(instant.longestSide * 0.5, this.focus * 0.75);
    this.follow = pose.follow;
    for (const node of instant.frame.nodes) {
      if (node.kind !== "shake" || calm) continue;
      const reach = node.size * this.unit * Math.max(0, 1 - instant.age(node) / node.ticks);
      this.world.x += reach * Math.sin(instant.seconds * 61);
      this.world.y += reach * Math.cos(instant.seconds * 47);
    }
  }

  /** The projection for a node: the world's, or one pinned to a point of the viewport. @param {number} hud */
  projection(hud) {
    if (!hud) return this.world;
    const { left, top, width, height } = this.viewport;
    return new Projection(
      left + (width * ((hud - 1) % 3)) / 2,
      top + (height * Math.floor((hud - 1) / 3)) / 2,
      this.unit,
    );
  }
}

/**
 * Along one axis: where the origin lands, and where the field starts and how long it is in the picture.
 * @param {number} least @param {number} size @param {number} scale @param {number} pixels @param {number} target
 */
function fit(least, size, scale, pixels, target) {
  const seen = Math.min(pixels, size * scale);
  const middle = clamp(target, least + seen / 2 / scale, least + size - seen / 2 / scale);
  return { origin: pixels / 2 - middle * scale, start: Math.round((pixels - seen) / 2), seen: Math.round(seen) };
}
