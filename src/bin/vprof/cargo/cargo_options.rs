//! The options that a cargo command has, as its own `--help` lists them.
//!
//! Which of them take a value decides where cargo's arguments end and the program's begin, and that
//! differs between commands and between versions of cargo.

use crate::workspace;

pub struct CargoOptions(Vec<CargoOption>);

struct CargoOption {
    /// With their dashes. The long one, if there is one, is the last.
    names: Vec<String>,
    takes_value: bool,
}

impl CargoOptions {
    pub fn of(subcommand: &[&str]) -> Result<CargoOptions, String> {
        let mut command = workspace::cargo();
        command.args(subcommand).arg("--help").env("CARGO_TERM_COLOR", "never");
        let help = workspace::output_of(&mut command).map_err(|problem| {
            problem.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })?;
        Ok(CargoOptions(help.lines().filter_map(CargoOption::on_line).collect()))
    }

    /// The options in `word`, each by its long name and with its value, and the number of words that
    /// they take up. That is two if the last has the word `next` as its value.
    pub fn read(&self, word: &str, next: Option<&str>) -> (Vec<(String, Option<String>)>, usize) {
        // Each option that the word may hold, with what is attached to it.
        let typed: Vec<(String, &str)> = match word.strip_prefix('-') {
            None => Vec::new(),
            Some(long) if long.starts_with('-') => {
                let (name, attached) = word.split_at(word.find('=').unwrap_or(word.len()));
                vec![(name.to_owned(), attached)]
            }
            Some(letters) => letters
                .char_indices()
                .map(|(at, letter)| (format!("-{letter}"), &letters[at + letter.len_utf8()..]))
                .collect(),
        };
        let mut found = Vec::new();
        for (name, attached) in typed {
            let known = self.0.iter().find(|option| option.names.contains(&name));
            let name = known.and_then(|option| option.names.last().cloned()).unwrap_or(name);
            if !known.is_some_and(|option| option.takes_value) {
                found.push((name, None));
                continue;
            }
            let next = next.filter(|next| attached.is_empty() && !next.starts_with('-'));
            let attached =
                attached.strip_prefix('=').or(Some(attached).filter(|it| !it.is_empty()));
            found.push((name, attached.or(next).map(str::to_owned)));
            return (found, 1 + usize::from(next.is_some()));
        }
        (found, 1)
    }
}

impl CargoOption {
    /// Reads a line such as `  -p, --package [<SPEC>]  Package to run`.
    fn on_line(line: &str) -> Option<CargoOption> {
        let usage = line.strip_prefix("  ").filter(|rest| !rest.starts_with("     "))?;
        let words = usage.trim_start().split("  ").next()?.split(' ');
        let names = words.clone().take_while(|word| word.starts_with('-'));
        let names = Vec::from_iter(
            names.filter_map(|name| name.split([',', '.', '[']).next()).map(str::to_owned),
        );
        let takes_value =
            words.into_iter().nth(names.len()).is_some_and(|word| word.starts_with(['<', '[']));
        (!names.is_empty()).then_some(CargoOption { names, takes_value })
    }
}
