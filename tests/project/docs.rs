//! The docs' commands run, and their links lead somewhere.

use std::path::PathBuf;

use crate::{files, read, root};

fn pages() -> Vec<PathBuf> {
    files("docs", "md").into_iter().chain([root().join("README.md")]).collect()
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// Follows a page in an empty folder: saves each Lua block that opens with its file's name, and runs each command in
/// a `sh` block. Commands that wait for a person are left out. Returns how many ran.
fn follow(page: &str) -> usize {
    let (folder, mut ran) = (tempfile::tempdir().unwrap(), 0);
    for (language, text) in blocks(&read(page)) {
        let file = text.lines().next().and_then(|line| line.strip_prefix("-- ")).filter(|name| name.ends_with(".lua"));
        if let ("lua", Some(file)) = (language, file) {
            std::fs::create_dir_all(folder.path().join(file).parent().unwrap()).unwrap();
            std::fs::write(folder.path().join(file), text).unwrap();
        }
        for line in text.lines().filter(|_| language == "sh").filter_map(|line| line.strip_prefix("grandstand ")) {
            let words: Vec<&str> =
                line.split_whitespace().take_while(|word| !word.starts_with(['#', '|', '>'])).collect();
            if !["serve", "play"].contains(&words[0]) {
                let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_grandstand"));
                let output = command.current_dir(folder.path()).args(&words).assert().success().get_output().clone();
                assert!(!String::from_utf8_lossy(&output.stderr).contains("warning"), "{line}: {output:?}");
                ran += 1;
            }
        }
    }
    ran
}

#[test]
fn the_tutorial_builds_a_game() {
    assert_eq!(follow("docs/tutorial.md"), 10);
}

#[test]
fn the_designers_commands_run() {
    assert_eq!(follow("docs/designing.md"), 5);
}

#[test]
fn the_readmes_commands_run() {
    assert!(follow("README.md") >= 5);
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
