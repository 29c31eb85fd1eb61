//! What a broadcast is made of: highlights, the director and chat.

mod chat;
mod director;
mod highlights;

use grandstand::script::{Files, Game};

/// A game of four seats at 10 ticks a second, which lasts a minute. `tick` is the body of its `Game.tick`.
fn game(tick: &str) -> Game {
    let rules = format!(
        r#"local Game = {{ title = "Test", tick_rate = 10, seats = 4, buttons = {{ "action" }}, duration = 60, events = {{
             kill = {{ text = "{{seat}} got {{target}}", drama = 0.8, death = true }}, coin = {{ drama = 0.1 }} }} }}
           function Game.init() return {{}} end
           function Game.tick(_, match)
             local function at(tick, kind, fields)
               if match.tick == tick then match.emit(kind, fields) end
             end
             {tick}
           end
           return Game"#
    );
    let mut files = Files::default();
    files.insert("rules.lua", rules);
    files.insert("view.lua", "return { draw = function(scene) scene.field({ width = 480, height = 480 }) end }");
    Game::new("test", files).unwrap()
}
