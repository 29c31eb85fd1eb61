//! Starting, vetting and testing a game.

mod rule_tests;

pub use rule_tests::{TestOutcome, run_tests};
