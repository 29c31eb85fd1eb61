//! The docs' commands run, their examples are accepted, and their links lead somewhere.

mod reader;

use std::path::{Path, PathBuf};

use clap::CommandFactory;
use grandstand::cli::Command;
use reader::{Reader, words};

use crate::{files, read, root};

/// The lines of the docs that are not run, by how they begin, and why. Their `grandstand` arguments are still parsed.
const NOT_RUN: &[(&str, &str)] = &[
    ("cargo ", "it builds the project or runs these tests"),
    ("npm ", "it installs packages or runs the browser tests, as `.ci/run` does"),
    ("pip install ", "it installs a package"),
    ("python examples/bot.py ", "it never ends; `tests/server` runs it until it scores"),
    ("import msgpack", "it needs a Python package"),
    ("header, *records = msgpack", "it needs a Python package"),
    ("ulimit ", "it prepares the benchmarks"),
    ("node benches/", "the benchmarks take 25 minutes"),
    ("nats-server ", "it starts a system service; `tests/server` runs a cluster of its own"),
    ("grandstand serve bomber snake --nats ", "it joins a cluster on another host"),
    ("grandstand serve spacewar     --nats ", "it joins a cluster on another host"),
    ("grandstand serve --relay      --nats ", "it joins a cluster on another host"),
];

fn pages() -> Vec<PathBuf> {
    files("docs", "md").into_iter().chain([root().join("README.md")]).collect()
}

/// What a page asks of its reader.
enum Step {
    Save { file: String, text: String },
    Configure(String),
    Run(String),
}

/// A Lua block that opens with a file's name is that file. Other Lua is an excerpt, and plain text is output.
fn steps(page: &Path) -> Vec<Step> {
    let of_block = |(language, text): (&str, &str)| {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let file = text.lines().next().and_then(|line| line.strip_prefix("-- ")).filter(|name| name.ends_with(".lua"));
        match language {
            "sh" | "python" => lines.map(|line| Step::Run(line.into())).collect(),
            "console" => lines.filter_map(|line| line.strip_prefix("$ ")).map(|line| Step::Run(line.into())).collect(),
            "toml" => vec![Step::Configure(text.into())],
            "lua" => Vec::from_iter(file.map(|file| Step::Save { file: file.into(), text: text.into() })),
            "" | "text" => Vec::new(),
            _ => panic!("{} has a `{language}` block, which nothing here reads", page.display()),
        }
    };
    read(page).split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).flat_map(of_block).collect()
}

fn commands(page: &Path) -> Vec<String> {
    steps(page).into_iter().filter_map(|step| if let Step::Run(line) = step { Some(line) } else { None }).collect()
}

fn follow(page: &Path) {
    let mut reader = Reader::new();
    for step in steps(page) {
        match step {
            Step::Save { file, text } => reader.save(&file, &text),
            Step::Configure(text) => reader.configure(&text),
            Step::Run(line) if NOT_RUN.iter().any(|(start, _)| line.starts_with(start)) => parse(&line),
            Step::Run(line) => reader.run(&line),
        }
    }
}

/// Checks the arguments, if the line gives any to `grandstand`.
fn parse(line: &str) {
    let words = words(line);
    if let ["grandstand", arguments @ ..] | ["cargo", "run", "--release", "--", arguments @ ..] = &words[..] {
        let parsed = Command::command().try_get_matches_from([&["grandstand"], arguments].concat());
        parsed.unwrap_or_else(|error| panic!("{line}\n{error}"));
    }
}

fn follow_pages(with_curl: bool) {
    let uses_curl = |page: &PathBuf| commands(page).iter().any(|line| line.starts_with("curl "));
    let pages: Vec<PathBuf> = pages().into_iter().filter(|page| uses_curl(page) == with_curl).collect();
    assert!(pages.iter().any(|page| !commands(page).is_empty()));
    std::thread::scope(|scope| {
        for page in &pages {
            std::thread::Builder::new().name(page.display().to_string()).spawn_scoped(scope, || follow(page)).unwrap();
        }
    });
}

#[test]
fn pages_can_be_followed() {
    follow_pages(false);
}

#[test]
#[ignore = "needs curl"]
fn pages_that_call_a_server_can_be_followed() {
    follow_pages(true);
}

#[test]
fn each_line_that_is_not_run_is_still_in_the_docs() {
    let lines: Vec<String> = pages().iter().flat_map(|page| commands(page)).collect();
    for (start, reason) in NOT_RUN {
        assert!(lines.iter().any(|line| line.starts_with(start)), "`{start}` is excused because {reason}");
    }
}

#[test]
fn the_examples_in_each_commands_help_parse() {
    for command in Command::command().get_subcommands() {
        let help = command.get_after_help().unwrap().to_string();
        let examples: Vec<&str> = help.lines().filter(|line| line.starts_with("  grandstand ")).collect();
        assert!(!examples.is_empty(), "{command}");
        // Two spaces part an example from its explanation.
        examples.into_iter().for_each(|line| parse(line.trim().split("  ").next().unwrap()));
    }
}

#[test]
fn every_option_that_the_prose_names_exists() {
    let program = Command::command();
    let options = program.get_subcommands().flat_map(|command| command.get_arguments());
    let known: Vec<&str> = options.filter_map(clap::Arg::get_long).chain(["help", "version"]).collect();
    let is_ours = |code: &&str| {
        let first = code.split(' ').next().unwrap();
        first == "grandstand" || program.find_subcommand(first).is_some() || first.starts_with("--")
    };
    for page in pages() {
        let prose: String = read(&page).split("```").step_by(2).collect();
        for option in prose.split('`').skip(1).step_by(2).filter(is_ours).flat_map(|code| code.split("--").skip(1)) {
            let name = option.split(|sign: char| !sign.is_ascii_lowercase() && sign != '-').next().unwrap();
            assert!(name.is_empty() || known.contains(&name), "{} names --{name}", page.display());
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_the_readme_lists_every_page() {
    for page in pages() {
        let text = read(&page);
        let prose: String = text.split("```").step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.starts_with("http")) {
            assert!(page.parent().unwrap().join(target).exists(), "{} links to {target}", page.display());
        }
    }
    for page in files("docs", "md") {
        assert!(
            read("README.md").contains(&format!("(docs/{})", page.file_name().unwrap().display())),
            "{}",
            page.display()
        );
    }
}
