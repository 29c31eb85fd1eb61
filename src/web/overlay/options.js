// What an overlay's URL can ask for.

export const PARTS = ["field", "scoreboard", "events", "standings", "chat", "join", "caption"];
export const THEMES = ["night", "day", "neon"];
export const DEFAULT_VOLUME = 50;

/**
 * A bad option keeps its default and adds to `mistakes`, so that a typo never takes the show off the air.
 * @param {URLSearchParams} query
 */
export function readOptions(query) {
  /** @type {string[]} */
  const mistakes = [];
  /** @type {string[]} */
  const known = [];
  /** @param {string} name @param {RegExp} pattern @param {string} takes */
  const option = (name, pattern, takes) => {
    known.push(name);
    const value = query.get(name);
    if (value === null || pattern.test(value)) return value;
    mistakes.push(`“${name}” cannot be “${value}”. It takes ${takes}.`);
    return null;
  };
  /** @param {string} name @param {boolean} usually */
  const flag = (name, usually) => {
    const value = option(name, /^(|1|0|true|false|on|off)$/, "on or off");
    return value === null ? usually : !["0", "false", "off"].includes(value);
  };

  const part = `(${PARTS.join("|")})`;
  const parts = option("parts", new RegExp(`^${part}(,${part})*$`), `a list of ${PARTS.join(", ")}`);
  const camera = option("camera", /^(director|field|[1-9]\d?)$/, "director, field or a seat's number");
  const options = {
    parts: new Set(parts?.split(",") ?? PARTS),
    transparent: flag("transparent", false),
    theme: option("theme", new RegExp(`^(${THEMES.join("|")})$`), THEMES.join(", ")) ?? THEMES[0],
    accent: option("accent", /^[\da-f]{6}$/i, "a colour such as ff5500"),
    volume: Number(option("volume", /^(\d?\d|100)$/, "0 to 100") ?? DEFAULT_VOLUME) / 100,
    camera: /** @type {import("../draw/types.js").Camera | null} */ (Number(camera) || camera),
    replays: flag("replays", true),
    mistakes,
  };
  for (const name of new Set(query.keys())) {
    if (!known.includes(name)) mistakes.push(`There is no option “${name}”. Choose from ${known.join(", ")}.`);
  }
  return options;
}
