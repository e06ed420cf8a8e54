//! Which options are costed, and which is preferred.

use super::compile::Compiler;
use crate::case::Economics;
use crate::problem::{Place, suggest};
use crate::vocabulary::DO_NOTHING;

const MAX_OPTIONS: usize = 30;

impl Compiler<'_> {
    pub fn options(&mut self, file: &Place) -> (Vec<String>, usize) {
        let Economics { lines, preferred, .. } = self.economics;
        let listed = &self.case.brief.alternatives;
        let mut options: Vec<String> = Vec::new();
        let named = || lines.iter().flat_map(|line| &line.options).filter(|option| *option != DO_NOTHING);
        if let Some(link) = &self.economics.workbook {
            options.extend(link.options.iter().map(|option| option.id.clone()).filter(|id| id != DO_NOTHING));
        } else if named().next().is_some() {
            for option in if listed.is_empty() { named().collect::<Vec<_>>() } else { listed.iter().collect() } {
                if option != DO_NOTHING && !options.contains(option) && lines.iter().any(|line| line.belongs_to(option))
                {
                    options.push(option.clone());
                }
            }
        } else {
            let others: Vec<&String> = listed.iter().filter(|option| *option != DO_NOTHING).collect();
            let stated = preferred
                .as_ref()
                .filter(|option| *option != DO_NOTHING && (listed.is_empty() || others.contains(option)));
            options.push(
                stated
                    .or(others.first().copied().filter(|_| others.len() == 1))
                    .map_or("proposal".into(), String::clone),
            );
        }
        for (index, line) in lines.iter().enumerate() {
            self.known_options(&line.options, &options, &file.at("lines").at(index));
        }
        if options.len() > MAX_OPTIONS {
            self.add(
                &file.at("lines"),
                format!("{} options is over the limit of {MAX_OPTIONS}", options.len()),
                "shortlist them",
            );
        }
        let choices = format!("set `preferred` to one of: {}", options.join(", "));
        let index = preferred.as_ref().and_then(|id| options.iter().position(|option| option == id));
        match preferred {
            Some(id) if index.is_none() => {
                let hint = suggest(id, options.iter().map(String::as_str), &choices);
                self.add(&file.at("preferred"), format!("`{id}` is not a costed option"), hint);
            }
            None if options.len() > 1 => {
                let is_linked = self.economics.workbook.is_some();
                let several = if is_linked { "several options are linked" } else { "the lines name options" };
                self.add(&file.at("preferred"), format!("{several}, but none is `preferred`"), choices)
            }
            _ => {}
        }
        (options, index.unwrap_or(0))
    }

    pub fn known_options(&mut self, named: &[String], costed: &[String], place: &Place) {
        let known = || self.case.brief.alternatives.iter().chain(costed).map(String::as_str).chain([DO_NOTHING]);
        for option in named.iter().filter(|option| !known().any(|each| each == *option)) {
            let hint = suggest(option, known(), "add it to `alternatives` in case.toml");
            self.problems.push(place.at("options").problem(format!("unknown option `{option}`"), hint));
        }
    }
}
