//! Errors that say what was wrong and what to do about it.

use std::fmt;

/// An error for a person to read. Wrap it in `anyhow::Error` freely: the command line finds it again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Problem {
    pub message: String,
    pub help: Option<String>,
    /// The command line itself was wrong: exit status 2 instead of 1.
    pub usage: bool,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Problem {
        Problem { message: message.into(), help: None, usage: false }
    }

    pub fn usage(message: impl Into<String>) -> Problem {
        Problem { usage: true, ..Problem::new(message) }
    }

    pub fn help(self, help: impl Into<String>) -> Problem {
        Problem { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

impl From<String> for Problem {
    fn from(message: String) -> Problem {
        Problem::new(message)
    }
}

impl From<&str> for Problem {
    fn from(message: &str) -> Problem {
        Problem::new(message)
    }
}

/// The known name that `name` is most likely a misspelling of.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.chars().take(64).collect::<String>().to_lowercase();
    let distance = |candidate: &str| strsim::osa_distance(&name, &candidate.to_lowercase());
    let best = known.into_iter().min_by_key(|candidate| distance(candidate))?;
    (distance(best) <= (name.len() / 3).max(1)).then_some(best)
}

/// Help for an unknown name: the closest known one, or else all of them.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match closest(name, known.iter().copied()) {
        Some(best) => format!("did you mean `{best}`?"),
        None if known.is_empty() => "there are none".into(),
        None => format!("choose from: {}", known.join(", ")),
    }
}
