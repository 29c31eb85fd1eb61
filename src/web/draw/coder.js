// Reads adaptive binary arithmetic coding, as src/scene/wire/coder.rs writes it.

const CERTAIN = 1 << 15;
const ROW = 64;

/** @typedef {Map<number, Uint16Array>} Model For each context: a row of odds, and how often each has been used. */

export class Coder {
  #low = 0;
  #high = 0xffffffff;
  #code = 0;
  #position = 0;
  #model;
  #bytes;

  /** @param {Model} model @param {Uint8Array} bytes */
  constructor(model, bytes) {
    this.#model = model;
    this.#bytes = bytes;
    for (let count = 0; count < 4; count++) this.#shift();
  }

  /** @param {number} context */
  flag(context) {
    return this.#learn(this.#row(context), 0) === 1;
  }

  /** @param {number} context @param {number} bits */
  symbol(context, bits) {
    const row = this.#row(context);
    let path = 1;
    while (path < 1 << bits) path = path * 2 + this.#learn(row, path);
    return path - (1 << bits);
  }

  /** @param {number} context */
  int(context) {
    const row = this.#row(context);
    if (!this.#learn(row, 0)) return 0;
    const negative = this.#learn(row, 1);
    let length = 0;
    while (length < 31 && this.#learn(row, 2 + length)) length++;
    let value = 1;
    for (let bit = 0; bit < length; bit++) {
      value = (value << 1) | (bit === 0 ? this.#learn(row, 32 + length) : this.#decide(CERTAIN / 2));
    }
    return negative ? -value | 0 : value;
  }

  /** @param {number} context */
  #row(context) {
    let row = this.#model.get(context);
    if (!row) {
      row = new Uint16Array(2 * ROW).fill(CERTAIN / 2, 0, ROW);
      this.#model.set(context, row);
    }
    return row;
  }

  /** @param {Uint16Array} row @param {number} place */
  #learn(row, place) {
    const one = row[place];
    const seen = row[ROW + place];
    const bit = this.#decide(one);
    const rate = 31 - Math.clz32(seen + 2);
    row[place] = bit ? one + ((CERTAIN - one) >> rate) : one - (one >> rate);
    row[ROW + place] = Math.min(seen + 1, 30);
    return bit;
  }

  /** @param {number} one The odds of a 1, out of CERTAIN. */
  #decide(one) {
    const middle = this.#low + Math.floor(((this.#high - this.#low) * one) / CERTAIN);
    const bit = this.#code <= middle ? 1 : 0;
    if (bit) this.#high = middle;
    else this.#low = middle + 1;
    while (this.#low >>> 24 === this.#high >>> 24) {
      this.#low = (this.#low << 8) >>> 0;
      this.#high = ((this.#high << 8) | 0xff) >>> 0;
      this.#shift();
    }
    return bit;
  }

  #shift() {
    const past = this.#position - this.#bytes.length;
    if (past >= 4) throw damaged("a record ends too soon");
    this.#code = ((this.#code << 8) | (past < 0 ? this.#bytes[this.#position] : 0)) >>> 0;
    this.#position++;
  }
}

/** @param {string} how */
export const damaged = (how) => new Error(`The feed is damaged: ${how}`);
