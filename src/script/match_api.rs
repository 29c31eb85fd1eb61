//! The `match` table: what scripts read about a match, and the functions by which the rules change it.

use std::ffi::CStr;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::datum::{Datum, Table};
use super::layout::{RawTable, Slot, Value};
use super::sandbox::{Host, Party, Sandbox};
use super::stack::{Native, Ref, Returns, Stack, native};
use super::state;
use crate::model::{Buttons, Fields, GameInfo, Params, Problem, Seat, Tick, did_you_mean};

/// Events are kept and shown, so their bulk is rationed: this much at once, and this much more each second.
const EVENT_BURST: i64 = 50_000;
const EVENT_VALUES_A_SECOND: i64 = 20_000;

const FUNCTIONS: [(&CStr, Native); 5] = [
    (c"score", native!(score)),
    (c"score_team", native!(score_team)),
    (c"emit", native!(emit)),
    (c"release", native!(release)),
    (c"finish", native!(finish)),
];

/// What the rules asked for since this was last emptied.
#[derive(Default)]
pub struct Effects {
    pub events: Vec<(String, Fields)>,
    pub released: Vec<Seat>,
    /// The winners, if the match is to finish; there may be none.
    pub finish: Option<Vec<Seat>>,
}

/// The side of `match` that its functions change.
#[derive(Default)]
pub struct Board {
    pub seats: Vec<Score>,
    pub teams: Vec<Score>,
    pub effects: Effects,
    event_allowance: i64,
}

pub struct Score {
    pub points: f64,
    shown_in: Slot,
}

impl Score {
    pub fn set(&mut self, points: f64) {
        self.points = points;
        self.shown_in.set(Value::from_number(points));
    }
}

struct SeatSlots {
    human: Slot,
    input: Slot,
    pressed: Slot,
}

/// The side of `match` that the engine changes.
pub struct MatchTables {
    pub for_rules: Ref,
    /// The same, without its functions.
    pub for_readers: Ref,
    params: Ref,
    tick_slots: [Slot; 2],
    seats: Vec<SeatSlots>,
    buttons: Vec<String>,
    button_metatable: Ref,
    /// One table for each set of buttons that has been held, anchored for good.
    button_sets: FxHashMap<Buttons, RawTable>,
    allowance_per_tick: i64,
}

impl MatchTables {
    pub fn new(sandbox: &Sandbox, info: &GameInfo, seat_count: usize) -> MatchTables {
        let (stack, host) = (sandbox.stack, &*sandbox.host);
        let mut board = host.board.borrow_mut();
        let base = stack.top();
        let set = |name: &str, value: Datum| {
            stack.push(value);
            stack.set_field(-2, name);
        };
        let mut seats = Vec::new();
        stack.push_list(Seat::all(seat_count), |seat| {
            stack.push_table(0, 8);
            set("score", Datum::Number(0.0));
            ["human", "input", "pressed"].iter().for_each(|name| set(name, Datum::Bool(false)));
            info.team_of(seat).iter().for_each(|team| set("team", Datum::Number(f64::from(*team))));
            let table = seal(stack, host, "a seat has no field", &["team"]);
            board.seats.push(Score { points: 0.0, shown_in: table.slot("score") });
            seats.push(SeatSlots {
                human: table.slot("human"),
                input: table.slot("input"),
                pressed: table.slot("pressed"),
            });
        });
        stack.raw_table(-1).set_frozen(true);
        stack.push_list(&info.teams, |team| {
            stack.push_json(&serde_json::json!({ "name": team.name, "color": team.color, "score": 0 }));
            board
                .teams
                .push(Score { points: 0.0, shown_in: seal(stack, host, "a team has no field", &[]).slot("score") });
        });
        stack.raw_table(-1).set_frozen(true);
        stack.push_table(0, 0);
        seal(stack, host, "the game has no parameter", &[]);
        board.event_allowance = EVENT_BURST;

        let [(for_rules, rules_tick), (for_readers, readers_tick)] = [&FUNCTIONS[..], &[]].map(|functions| {
            stack.push_table(0, 16);
            set("tick", Datum::Number(0.0));
            set("tick_rate", Datum::Number(info.tick_rate.into()));
            for (offset, name) in [(1, "seats"), (2, "teams"), (3, "params")] {
                stack.push_copy(base + offset);
                stack.set_field(-2, name);
            }
            functions.iter().for_each(|(name, function)| stack.set_native(name, *function, host));
            let what = if functions.is_empty() { "for an NPC or the view, `match` has no" } else { "`match` has no" };
            let tick = seal(stack, host, what, &[]).slot("tick");
            (stack.pop_ref(), tick)
        });
        let params = stack.pop_ref();
        push_strict_metatable(
            stack,
            host,
            "the game has no button",
            &info.buttons.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        let button_metatable = stack.pop_ref();
        stack.set_top(base);
        let mut tables = MatchTables {
            for_rules,
            for_readers,
            params,
            tick_slots: [rules_tick, readers_tick],
            seats,
            buttons: info.buttons.clone(),
            button_metatable,
            button_sets: FxHashMap::default(),
            allowance_per_tick: EVENT_VALUES_A_SECOND / i64::from(info.tick_rate),
        };
        Seat::all(seat_count).for_each(|seat| tables.set_input(stack, seat, Buttons::NONE, Buttons::NONE));
        tables
    }

    #[inline]
    pub fn set_tick(&self, sandbox: &Sandbox, tick: Tick) {
        self.tick_slots.iter().for_each(|slot| slot.set(Value::from_number(tick.0.into())));
        sandbox.host.tick.set(tick);
        let allowance = &mut sandbox.host.board.borrow_mut().event_allowance;
        *allowance = EVENT_BURST.min(*allowance + self.allowance_per_tick);
    }

    pub fn set_human(&self, seat: Seat, human: bool) {
        self.seats[seat.index()].human.set(Value::from_bool(human));
    }

    /// Changes the table in place, since scripts may keep it in a local.
    pub fn set_params(&self, stack: Stack, params: &Params) {
        stack.push_ref(self.params);
        let table = stack.raw_table(-1);
        table.set_frozen(false);
        stack.clear_table(-1);
        for (name, value) in params {
            stack.push_json(&serde_json::json!(value));
            stack.set_field(-2, name);
        }
        table.set_frozen(true);
        stack.pop(1);
    }

    #[inline]
    pub fn set_input(&mut self, stack: Stack, seat: Seat, held: Buttons, pressed: Buttons) {
        let [held, pressed] = [held, pressed].map(|buttons| Value::from_table(self.button_set(stack, buttons)));
        self.seats[seat.index()].input.set(held);
        self.seats[seat.index()].pressed.set(pressed);
    }

    fn button_set(&mut self, stack: Stack, buttons: Buttons) -> RawTable {
        *self.button_sets.entry(buttons).or_insert_with(|| {
            stack.set_memory_category(Party::Rules.index());
            stack.push_table(0, 0);
            for (_, name) in self.buttons.iter().enumerate().filter(|(index, _)| buttons.has(*index)) {
                stack.push(Datum::Bool(true));
                stack.set_field(-2, name);
            }
            stack.push_ref(self.button_metatable);
            stack.set_metatable(-2);
            let table = stack.raw_table(-1);
            table.set_frozen(true);
            stack.pop_ref();
            table
        })
    }
}

/// Makes the table on top of the stack read-only, and the reading of a field that it lacks an error.
pub fn seal(stack: Stack, host: &Host, complaint: &str, optional: &[&str]) -> RawTable {
    push_strict_metatable(stack, host, complaint, optional);
    stack.set_metatable(-2);
    let table = stack.raw_table(-1);
    table.set_frozen(true);
    table
}

fn push_strict_metatable(stack: Stack, host: &Host, complaint: &str, optional: &[&str]) {
    stack.push_table(0, 1);
    stack.push_table(1, optional.len());
    stack.push_text(complaint);
    stack.set_index(-2, 1);
    for name in optional {
        stack.push(Datum::Bool(true));
        stack.set_field(-2, name);
    }
    stack.push_native(c"__index", native!(read_missing), host);
    stack.set_field(-2, "__index");
    stack.raw_table(-1).set_frozen(true);
}

/// Its `extra` has the complaint at index 1, and the fields that may be missing as keys.
fn read_missing(stack: Stack) -> Returns {
    let extra = stack.extra_table();
    match stack.values() {
        [_, key] if extra.0.nodes().iter().any(|node| node.key.is_same_text(key)) => Ok(0),
        _ => complain(stack, extra),
    }
}

#[cold]
fn complain(stack: Stack, extra: Table) -> Returns {
    let Some(name) = stack.get(2).text() else { return Ok(0) };
    let complaint = extra.at(1).text().unwrap_or_default();
    let tables = stack.get(1).table().into_iter().chain([extra]);
    let mut known: Vec<&str> = tables.flat_map(Table::entries).filter_map(|(key, _)| key.text()).collect();
    known.sort_unstable();
    known.dedup();
    Err(Problem::new(format!("{complaint} `{name:.64}`")).help(did_you_mean(name, known)))
}

/// Refuses a call by anyone but the rules, and the slip of `match:score(…)`.
fn check_call(stack: Stack, name: &str) -> Result<(), Problem> {
    if stack.host().party.get() != Party::Rules {
        return Err(format!("only the rules may call match.{name}").into());
    }
    if stack.get(1).table().is_some_and(|first| first.0.frozen() && !first.field("emit").is_nil()) {
        let problem = Problem::new(format!("match.{name} is called with a dot, not a colon"));
        return Err(problem.help(format!("write `match.{name}(…)`")));
    }
    Ok(())
}

/// The index, from 0, of one of `count` seats or teams.
fn numbered(value: Datum, what: &str, count: usize) -> Result<usize, Problem> {
    let number = value.number().filter(|number| number.fract() == 0.0 && (1.0..=count as f64).contains(number));
    number.map(|number| number as usize - 1).ok_or_else(|| match count {
        0 => Problem::new("the game has no teams").help("declare Game.teams"),
        _ => Problem::new(format!("{what} must be a number from 1 to {count}, not {}", value.describe())),
    })
}

fn seat(stack: Stack, value: Datum, what: &str) -> Result<Seat, Problem> {
    numbered(value, what, stack.host().board.borrow().seats.len()).map(Seat::from_index)
}

pub fn add(stack: Stack, what: &str, scores: &mut [Score]) -> Returns {
    let score = &mut scores[numbered(stack.get(1), what, scores.len())?];
    let total = stack.get(2).number().map(|points| score.points + points).filter(|total| total.is_finite());
    score.set(total.ok_or_else(|| format!("points must be a finite number, not {}", stack.get(2).describe()))?);
    Ok(0)
}

fn score(stack: Stack) -> Returns {
    check_call(stack, "score")?;
    add(stack, "the seat", &mut stack.host().board.borrow_mut().seats)
}

fn score_team(stack: Stack) -> Returns {
    check_call(stack, "score_team")?;
    add(stack, "the team", &mut stack.host().board.borrow_mut().teams)
}

fn release(stack: Stack) -> Returns {
    check_call(stack, "release")?;
    let seat = seat(stack, stack.get(1), "the seat")?;
    let released = &mut stack.host().board.borrow_mut().effects.released;
    if !released.contains(&seat) {
        released.push(seat);
    }
    Ok(0)
}

fn finish(stack: Stack) -> Returns {
    check_call(stack, "finish")?;
    let wrong = || {
        Problem::new("match.finish takes nothing, or the winners").help("write match.finish({ winners = { 1, 3 } })")
    };
    let winners = match stack.get(1) {
        Datum::Nil => Datum::Nil,
        Datum::Table(options) if options.entries().all(|(key, _)| key.text() == Some("winners")) => {
            options.field("winners")
        }
        _ => return Err(wrong()),
    };
    let winners = match winners {
        Datum::Nil => Vec::new(),
        Datum::Table(list) if list.is_list() => list.items().collect(),
        Datum::Number(_) => vec![winners],
        _ => return Err(wrong()),
    };
    let winners = winners.into_iter().map(|winner| seat(stack, winner, "a winner")).collect::<Result<_, _>>()?;
    stack.host().board.borrow_mut().effects.finish.get_or_insert(winners);
    Ok(0)
}

fn bulk(json: &Json) -> i64 {
    1 + match json {
        Json::String(text) => text.len() as i64 / 16,
        Json::Array(items) => items.iter().map(bulk).sum(),
        Json::Object(fields) => fields.iter().map(|(name, value)| name.len() as i64 / 16 + bulk(value)).sum(),
        _ => 0,
    }
}

fn emit(stack: Stack) -> Returns {
    check_call(stack, "emit")?;
    let kind = stack.get(1).text().filter(|kind| (1..=64).contains(&kind.len()));
    let kind = kind.ok_or_else(|| format!("an event's kind must be a short name, not {}", stack.get(1).describe()))?;
    let not_fields = || Problem::new("an event's fields must be a table of names, such as { seat = 1, x = 40, y = 8 }");
    let given = match stack.get(2) {
        Datum::Nil => Vec::new(),
        other => other.table().ok_or_else(not_fields)?.sorted(),
    };
    let (mut fields, mut cost) = (Fields::with_capacity(given.len()), 1);
    for (name, value) in given {
        let name = name.text().filter(|name| name.len() <= 64).ok_or_else(not_fields)?;
        match name {
            "tick" | "kind" => {
                return Err(Problem::new(format!("an event's `{name}` is the engine's")).help("use another name"));
            }
            "seat" | "target" if value.number().is_some() => drop(seat(stack, value, &format!("an event's `{name}`"))?),
            _ => {}
        }
        let value = state::to_json(value, name).map_err(|fault| format!("the event's {}", fault.problem.message))?;
        cost += bulk(&value);
        fields.insert(name.into(), value);
    }
    let mut board = stack.host().board.borrow_mut();
    board.event_allowance -= cost;
    if board.event_allowance < 0 {
        let problem = Problem::new(format!("the rules emit events of over {EVENT_VALUES_A_SECOND} values a second"));
        return Err(stack
            .host()
            .hit_limit(problem.help("emit what happens, once; the view can read the rest from the state")));
    }
    board.effects.events.push((kind.into(), fields));
    Ok(0)
}
