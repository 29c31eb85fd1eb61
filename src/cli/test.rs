//! `grandstand test`.

use serde_json::json;

use super::options::{Json, Scripts};
use super::{output, report};
use crate::model::Problem;
use crate::workshop;

/// Run a game's rule tests
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand test bomber
  grandstand test scripts/tag respawn     only tests with `respawn` in their name or file")]
pub struct Args {
    /// A game's name or folder
    game: String,
    /// Run only the tests whose name or file has one of these in it
    filters: Vec<String>,
    #[command(flatten)]
    scripts: Scripts,
    #[command(flatten)]
    format: Json,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let game = args.scripts.catalog()?.load_with_tests(&args.game)?;
    let outcomes = workshop::run_tests(&game, &args.filters)?;
    let failed = outcomes.iter().filter(|outcome| outcome.error.is_some()).count();
    outcomes.iter().for_each(|outcome| report::prints(&outcome.prints));
    if args.format.json {
        output::json(&json!({ "passed": outcomes.len() - failed, "failed": failed, "tests": outcomes }))?;
    } else {
        for outcome in &outcomes {
            let verdict = if outcome.error.is_some() { "FAIL" } else { "ok  " };
            output::say(format!("{verdict} {}: {}", outcome.file, outcome.name))?;
        }
        for (outcome, error) in outcomes.iter().filter_map(|outcome| Some((outcome, outcome.error.as_ref()?))) {
            output::say(format!("\nFAIL {}: {} (seed {})\n{error}", outcome.file, outcome.name, outcome.seed))?;
        }
        output::say(format!("\n{} passed, {failed} failed", outcomes.len() - failed))?;
    }
    if failed == 0 {
        Ok(())
    } else {
        Err(Problem::new(format!("{} failed", report::count(failed, "test", "tests"))).into())
    }
}
