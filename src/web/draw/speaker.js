// Plays the sounds that frames start. The server synthesises them.

import { figureOf, Posed } from "./moment.js";
import { length, subtract, vector } from "./vector.js";

/** @import { Node } from "./node.js" */
/** @import { Assets, Frame } from "./types.js" */

const MOST_AT_ONCE = 16;

/** How loud a sound is to someone who follows a seat. @param {Node} sound @param {Frame} frame @param {number | null} seat */
function loudness(sound, frame, seat) {
  if (sound.only && sound.only !== seat) return 0;
  const figure = sound.radius > 0 && figureOf(frame, seat);
  const ear = figure && new Posed(figure, null, 1, 0).head();
  return sound.volume * (ear ? 1 - length(subtract(ear, vector(sound.x, sound.y, sound.z))) / sound.radius : 1);
}

export class Speaker {
  volume = 1;
  /** @type {{ context: AudioContext, output: AudioNode } | null} */
  #audio = null;
  /** For each list of sounds, those that have arrived. @type {WeakMap<object, AudioBuffer[]>} */
  #buffers = new WeakMap();
  #playing = 0;

  /** Browsers allow sound only after a click or a key: call this then. */
  unlock() {
    if (!this.#audio) {
      const context = new AudioContext();
      const output = new DynamicsCompressorNode(context, { threshold: -12 });
      output.connect(context.destination);
      this.#audio = { context, output };
    }
    void this.#audio.context.resume();
  }

  /** @param {Frame[]} frames Those that have just been passed. @param {Assets} assets @param {number | null} follow */
  play(frames, assets, follow) {
    if (this.#audio?.context.state !== "running" || this.volume <= 0) return;
    const { context, output } = this.#audio;
    const buffers = this.#buffers.get(assets.sounds) ?? this.#fetch(assets, context);
    // Copies of one sound that start together would only be one, far too loud.
    /** @type {Map<AudioBuffer, number>} */
    const loudest = new Map();
    for (const frame of frames) {
      for (const node of frame.nodes) {
        const buffer = node.kind === "sound" && buffers[node.asset - 1];
        if (buffer) loudest.set(buffer, Math.max(loudest.get(buffer) ?? 0, loudness(node, frame, follow)));
      }
    }
    for (const [buffer, gain] of loudest) {
      if (gain <= 0 || this.#playing >= MOST_AT_ONCE) continue;
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(new GainNode(context, { gain: gain * this.volume })).connect(output);
      source.onended = () => this.#playing--;
      source.start();
      this.#playing++;
    }
  }

  /** @param {Assets} assets @param {AudioContext} context */
  #fetch(assets, context) {
    /** @type {AudioBuffer[]} */
    const buffers = [];
    this.#buffers.set(assets.sounds, buffers);
    assets.sounds.forEach(async ({ name }, index) => {
      try {
        const response = await fetch(`${assets.url}/sounds/${index}`);
        buffers[index] = await context.decodeAudioData(await response.arrayBuffer());
      } catch (error) {
        console.warn(`The sound "${name}" did not load`, error);
      }
    });
    return buffers;
  }
}
