--# selene: allow(unused_variable, incorrect_standard_library_use)
---@meta

---What `rules.lua` returns.
---@class Game
---@field title? string Shown in the lobby. The folder's name by default.
---@field about? string How to play, in a few sentences.
---@field tick_rate integer Ticks a second, from 1 to 240.
---@field seats integer|Seats How many play, from 1 to 64.
---@field buttons string[] At most 16. The directions get the arrows and WASD, `action` gets Space, and any others Z, X, C and so on.
---@field keys? table<string, string|string[]> Each button's keys, as `KeyboardEvent.code`: `{ dig = "KeyZ" }`.
---@field duration? number Seconds; 180 by default. With 0, the match lasts until the rules finish it.
---@field teams? Team[] Seats alternate between them, and wear their colours.
---@field params? table<string, Param> What can be tuned without editing code.
---@field events? table<string, EventKind> How each kind of event is shown and weighed.
---@field init? fun(match: Match): table Required. Returns the state.
---@field tick? fun(state: table, match: Match) Required. Changes the state in place.
---@field join? fun(state: table, seat: integer, match: Match) Called for each seat after `init`, and for each new holder.
---@field reload? fun(state: table, match: Match) Called after a hot reload, to bring the state up to the new code.

---A number of seats that can be set, as the parameter `seats`.
---@class Seats
---@field default integer
---@field min? integer
---@field max? integer

---@class Team
---@field name string
---@field color string `"#rgb"` or `"#rrggbb"`.

---A parameter. Every value that it allows must work.
---@class Param
---@field default number|boolean|string
---@field min? number
---@field max? number
---@field step? number Values are `min` plus whole steps. It is 1 if `default`, `min` and `max` are whole and over 1 apart.
---@field choices? (number|string)[] The only values allowed.
---@field restart? boolean It cannot change in mid-match.
---@field doc? string One line on what it does.

---@class EventKind
---@field text? string Its line on screen. `{seat}` and `{target}` become names, and `{field}` any other field.
---@field drama? number From 0 to 1: how much an audience cares. The director keeps 0.5 and up in shot.
---@field death? boolean Its `target` died or, if it has none, its `seat`.

---What happened. It may have any other fields that are plain data, except `tick` and `kind`.
---@class EventFields
---@field seat? integer Who did it.
---@field target? integer Who suffered it.
---@field x? number Where, in the view's coordinates.
---@field y? number
---@field z? number
---@field drama? number Overrides its kind's.
---@field [string] any

---The match, read-only. NPCs, the view and tests get it without its functions.
---@class Match
---@field tick integer 0 in `init`, and 1 in the first `tick`.
---@field tick_rate integer
---@field params table<string, any> Every parameter's value, `seats` and `duration` included.
---@field seats Seat[] By seat, from 1. They are all there in `init`.
---@field teams { name: string, color: string, score: number }[] Empty in a game without teams.
---@field score fun(seat: integer, points: number) Adds to a seat's score.
---@field score_team fun(team: integer, points: number) Adds to a team's score, which is kept apart from its seats'.
---@field emit fun(kind: string, fields?: EventFields) Records an event.
---@field release fun(seat: integer) Hands a person's seat back to an NPC, after this tick.
---@field finish fun(options?: { winners: integer[] }) Ends the match after this tick. Rank goes by `winners`, which are seats, then team score, then score.

---@class Seat
---@field human boolean A person or a bot holds it, not an NPC.
---@field team? integer Its index in `match.teams`.
---@field score number A new holder's starts at 0.
---@field input table<string, true?> The buttons held now: `{ left = true }`.
---@field pressed table<string, true?> The buttons that went down in this tick.

---What `npc/NAME.lua` returns. It is called when the NPC takes a seat, and returns the function that thinks: that
---gives the buttons to hold, or nil, and for how many ticks (1 by default).
---@alias Npc fun(seat: integer, match: Match): fun(state: table): table<string, boolean>?, integer?

---Declares a rule test, in a file in `tests/`. The options may be left out.
---@param name string
---@param options TestOptions
---@param body fun(t: Test)
---@overload fun(name: string, body: fun(t: Test))
function test(name, options, body) end

---@class TestOptions
---@field seed? integer 1 by default.
---@field seeds? integer Repeats the test for this many seeds.
---@field params? table<string, number|boolean|string>
---@field npcs? table<integer, string> NPCs by seat. People who press nothing hold the other seats.

---A test's match.
---@class Test
---@field state table The real state, which the test may change.
---@field match Match
---@field hold fun(seat: integer, ...: string) Holds these buttons until the next `hold`.
---@field step fun(ticks?: integer) Plays a tick, or this many.
---@field step_until fun(condition: (fun(): any), most?: integer): integer Plays until the condition holds, and returns how many ticks that took. Fails after `most` (10,000).
---@field join fun(seat: integer) A new person takes the seat in the next step.
---@field leave fun(seat: integer) An NPC takes the seat in the next step.
---@field set fun(name: string, value: any) Changes a parameter in the next step.
---@field score fun(seat: integer, points: number) Adds to a seat's score. `results` has it after the next step.
---@field score_team fun(team: integer, points: number) Likewise for a team.
---@field events fun(kind?: string): table[] The events so far.
---@field drawn fun(call?: string): table[] What the view passes to `scene` for this tick, each with the function's name as `call`.
---@field finished fun(): boolean
---@field results fun(): table[] A line for each holder so far, with `seat`, `score` and `rank`.

---Starts a check of a value, as in `expect(score).equals(5)`. A failure's message starts with the label.
---@param value any
---@param label? string
---@return Expectation
function expect(value, label) end

---@class Expectation
---@field equals fun(wanted: any) Tables are compared by their contents.
---@field differs fun(unwanted: any)
---@field near fun(wanted: number, tolerance?: number)
---@field at_least fun(least: number)
---@field at_most fun(most: number)
---@field is_true fun() Anything but false and nil.
---@field is_false fun() False or nil.

---Beyond Lua 5.1's `table`, as in Luau.
---@class tablelib
---@field clone fun(original: table): table A copy, one level deep, which can be changed.
---@field clear fun(subject: table) Removes every entry.
---@field create fun(count: integer, value?: any): table A list of this many of the value.
---@field find fun(list: table, value: any, from?: integer): integer? Where the value first is.
---@field move fun(list: table, first: integer, last: integer, to: integer, into?: table): table Copies a range.
---@field unpack fun(list: table, first?: integer, last?: integer): ...

---Beyond Lua 5.1's `math`, as in Luau.
---@class mathlib
---@field clamp fun(value: number, min: number, max: number): number
---@field lerp fun(from: number, to: number, share: number): number
---@field round fun(value: number): integer Halves go away from zero.
---@field sign fun(value: number): integer -1, 0 or 1.

---Beyond Lua 5.1's `string`, as in Luau.
---@class stringlib
---@field split fun(text: string, separator?: string): string[] At commas by default.

---@type table<string, function>
bit32 = {}

---@type table<string, any>
utf8 = {}
