//! Slips in a game that the engine plays through, so that only its designer needs to hear of them.

use crate::model::{Event, Problem, closest};
use crate::scene::Color;
use crate::script::{Game, ScriptError};

/// Fails if the view or an NPC does not load, or if a team's colour is none.
pub fn vet(game: &Game) -> Result<(), ScriptError> {
    game.vet()?;
    let Some(team) = game.info().teams.iter().find(|team| Color::parse(team.color.as_bytes()).is_none()) else {
        return Ok(());
    };
    let problem = Problem::new(format!("the team {}'s `color` must be a colour, not \"{}\"", team.name, team.color));
    Err(ScriptError::from(problem.help(r##"write "#f80" or "#ff8800""##)).near("rules.lua", &["teams"], game.files()))
}

/// Fails if an event's kind is a near miss of a declared one, or if it lacks a field that its line shows.
pub(super) fn vet_event(game: &Game, event: &Event) -> Result<(), ScriptError> {
    let (declared, kind) = (&game.info().events, event.kind.as_str());
    let problem = match declared.get(kind) {
        None => closest(kind, declared.keys().map(String::as_str)).map(|meant| {
            Problem::new(format!("the event `{kind}` is not in Game.events"))
                .help(format!("did you mean `{meant}`? If not, declare `{kind} = {{}}`"))
        }),
        Some(spec) => {
            let shown = spec.text.iter().flat_map(|text| text.split('{').skip(1)).filter_map(|it| it.split_once('}'));
            // A missing seat or target reads as "someone".
            let lacks = |field: &&str| !["seat", "target"].contains(field) && !event.fields.contains_key(*field);
            shown.map(|(field, _)| field).find(lacks).map(|field| {
                Problem::new(format!(
                    "the text of the event `{kind}` shows {{{field}}}, but the event has no such field"
                ))
                .help("{seat} and {target} become names; emit any other field with the event")
            })
        }
    };
    let Some(problem) = problem else { return Ok(()) };
    let emits = |(path, text): &(&str, &str)| path.ends_with(".lua") && text.contains(&format!("emit(\"{kind}\""));
    let error = match game.files().iter().find(emits).filter(|_| !declared.contains_key(kind)) {
        Some((file, _)) => ScriptError::from(problem).near(file, &[kind], game.files()),
        None => ScriptError::from(problem).near("rules.lua", &["events", kind], game.files()),
    };
    Err(error.at_tick(event.tick))
}
