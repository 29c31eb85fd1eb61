//! Starting, vetting and testing a game.

mod check;
mod rule_tests;
mod scaffold;
mod vet;

pub use check::{Case, Checked, Fault, Part, cases};
pub use rule_tests::{TestOutcome, run_tests};
pub use scaffold::create_game;
pub use vet::vet;
