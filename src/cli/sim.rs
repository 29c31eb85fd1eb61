//! `grandstand sim`.

use anyhow::Result;

use super::options::{self, Json, Lineup, Save, Series, output_help};
use super::output;
use super::report;
use crate::analysis::estimate::Estimate;
use crate::analysis::sweep::{self, Report, Standing};
use crate::analysis::{chart, sheet, sweep_figures};
use crate::model::{GameInfo, ParamValue, Problem};
use crate::sim::Setup;

const MAX_COMBINATIONS: usize = 10_000;

/// Play many matches on all cores, and sum them up
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grandstand sim bomber --matches 1000
  grandstand sim bomber --npc ace,classic --sweep fuse=48,72,96 -o fuse.svg

Ranges are 95% confidence intervals. RAYON_NUM_THREADS sets the number of threads, which changes no result.")]
#[command(mut_arg("output", output_help("Also save a .csv table or an .svg chart")))]
pub struct Args {
    #[command(flatten)]
    lineup: Lineup,
    #[command(flatten)]
    series: Series,
    /// Play the matches for each of these values; several sweeps give every combination
    #[arg(long, value_name = "KEY=A,B,C", value_parser = options::key_value)]
    sweep: Vec<(String, String)>,
    #[command(flatten)]
    save: Save,
    #[command(flatten)]
    format: Json,
}

pub fn run(args: Args) -> Result<()> {
    let (game, base) = args.lineup.load(args.series.seed)?;
    let sweeps = read_sweeps(&args.sweep, game.info())?;
    let file = args.save.figures()?;
    let all_params = sweep::combinations(&base.params, &sweeps);
    let bar = report::progress_bar(args.series.matches * all_params.len() as u64, "matches");
    let simulate = |params| {
        let setup = Setup { params, ..base.clone() };
        sweep::simulate(&game, &setup, args.series.matches, args.series.ticks, &|| bar.inc(1))
    };
    let reports: Vec<Report> = all_params.into_iter().map(simulate).collect();
    drop(bar);

    let swept: Vec<&str> = sweeps.iter().map(|(name, _)| name.as_str()).collect();
    match file.map(|file| (file, args.save.is_chart())) {
        Some((file, true)) => file.write(chart::svg(&sweep_figures::charts(&reports, &swept)).as_bytes())?,
        Some((file, false)) => file.write(&sheet::csv(sweep_figures::rows(&reports, &swept)))?,
        None => {}
    }
    if args.format.json {
        output::json(&reports)?;
    } else {
        let mut parts: Vec<String> = reports.iter().map(|report| describe(report, &args, &base)).collect();
        parts.extend((reports.len() > 1).then(|| compare(&reports, &swept)));
        output::say(parts.join("\n\n"))?;
    }
    let failed = reports.iter().map(|report| report.failed).sum::<u64>() as usize;
    if failed > 0 {
        return Err(Problem::new(format!("{} ended in an error", report::count(failed, "match", "matches"))).into());
    }
    Ok(())
}

fn read_sweeps(given: &[(String, String)], info: &GameInfo) -> Result<Vec<(String, Vec<ParamValue>)>, Problem> {
    let mut sweeps: Vec<(String, Vec<ParamValue>)> = Vec::new();
    for (name, values) in given {
        if sweeps.iter().any(|(swept, _)| swept == name) {
            return Err(
                Problem::usage(format!("`{name}` is swept twice")).help("list all of its values in one --sweep")
            );
        }
        sweeps.push((
            name.clone(),
            values.split(',').map(|text| info.parse_param(name, text.trim())).collect::<Result<_, _>>()?,
        ));
    }
    if sweeps.iter().fold(1_usize, |count, (_, values)| count.saturating_mul(values.len())) > MAX_COMBINATIONS {
        return Err(Problem::usage(format!("these sweeps make over {MAX_COMBINATIONS} combinations"))
            .help("sweep fewer values"));
    }
    Ok(sweeps)
}

fn plus_minus(mean: Estimate) -> String {
    let decimals = if mean.value.abs() < 100.0 { 1 } else { 0 };
    format!("{:.decimals$} ± {:.decimals$}", mean.value, mean.high - mean.value)
}

fn compare(reports: &[Report], swept: &[&str]) -> String {
    let mut rows = sweep_figures::overview(reports, swept);
    let header = rows.remove(0);
    let mut table = output::table(&header);
    table.add_rows(rows);
    report::align_right(&mut table, 0..header.len());
    format!("side by side, with the lowest and highest win rate, and events a minute:\n{}", table.trim_fmt())
}

fn describe(report: &Report, args: &Args, base: &Setup) -> String {
    let params: String = report.params.iter().map(|(name, value)| format!(" {name}={value}")).collect();
    let matches = report::count(report.matches as usize, "match", "matches");
    let mut lines = vec![format!("{}{params}: {matches} of {} s", args.lineup.game, plus_minus(report.seconds))];

    let mut table = output::table(["", "", "wins", "win rate (95%)", "mean score"]);
    let mut add = |who: String, which: &str, standing: &Standing| {
        table.add_row([
            who,
            which.into(),
            standing.wins.to_string(),
            report::percent(standing.win_rate),
            plus_minus(standing.score),
        ]);
    };
    report
        .seats
        .iter()
        .for_each(|seat| add(format!("seat {}", seat.seat), seat.npc.as_deref().unwrap_or_default(), &seat.standing));
    report.teams.iter().for_each(|team| add(format!("team {}", team.team), &team.name, &team.standing));
    report::align_right(&mut table, 2..5);
    lines.push(table.trim_fmt());

    let rates: Vec<String> =
        report.events_per_minute.iter().map(|(kind, rate)| format!("{kind} {}", plus_minus(*rate))).collect();
    lines.extend((!rates.is_empty()).then(|| format!("events a minute: {}", rates.join(", "))));
    let ticks = args.series.ticks.map(|ticks| ticks.to_string());
    let more: Vec<&str> = ticks.iter().flat_map(|ticks| ["--ticks", ticks]).collect();
    let rerun =
        |seed| args.lineup.reproduce("run", &Setup { seed, params: report.params.clone(), ..base.clone() }, &more);
    lines.extend(report.biggest_rout.map(|rout| format!("biggest rout, by {}:\n  {}", rout.amount, rerun(rout.seed))));
    lines.extend(
        report.longest_lull.map(|lull| format!("longest lull, of {:.1} s:\n  {}", lull.amount, rerun(lull.seed))),
    );
    if !report.failures.is_empty() {
        lines.push(format!(
            "the rules failed in {} of the matches, and an NPC in {}:",
            report.failed, report.npc_failed
        ));
    }
    lines.extend(report.failures.iter().take(3).map(|failure| format!("{}\n  {}", failure.error, rerun(failure.seed))));
    lines.join("\n")
}
