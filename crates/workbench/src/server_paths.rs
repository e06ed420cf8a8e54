//! Errors name files in full. On a shared workbench a reader needs only the part within the workspace.

use kriterion_web::document::{Block, Span};
use std::path::{MAIN_SEPARATOR, PathBuf};

/// The folders whose place on the server is not shown. The default hides none.
#[derive(Default)]
pub struct ServerPaths(Vec<String>);

impl ServerPaths {
    /// The first of the folders that holds a path is the one that is taken off it.
    pub fn of(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let folders = folders.into_iter().filter(|folder| folder.is_absolute() && folder.parent().is_some());
        Self(folders.map(|folder| folder.display().to_string().trim_end_matches(MAIN_SEPARATOR).into()).collect())
    }

    pub fn hide_in_block(&self, block: &mut Block) {
        block.revise_spans(&|span| self.hide_in_span(span));
    }

    pub fn hide_in_span(&self, span: &mut Span) {
        self.hide_in(span.words_mut());
    }

    pub fn hide_in(&self, text: &mut String) {
        for folder in &self.0 {
            if text.contains(folder) {
                *text = without(folder, text);
            }
        }
    }
}

fn without(folder: &str, text: &str) -> String {
    let is_in_a_name = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    let (mut kept, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(folder) {
        let (before, after) = (&text[..at], &text[at + folder.len()..]);
        // The same letters may be the middle of a web address, or the start of another folder's name.
        if at < done || before.ends_with(is_in_a_name) || after.starts_with(is_in_a_name) {
            continue;
        }
        let is_inside = after.starts_with(MAIN_SEPARATOR);
        kept.extend([&text[done..at], if is_inside { "" } else { "the server's folder" }]);
        done = at + folder.len() + usize::from(is_inside);
    }
    kept + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_start_of_a_path_is_hidden() {
        let paths = ServerPaths::of(["/srv/work", "/srv/", "/"].map(PathBuf::from));
        for (text, shown) in [
            ("cannot open `/srv/work/runs/a` or /srv/people.toml", "cannot open `runs/a` or people.toml"),
            ("/srv/work is full", "the server's folder is full"),
            ("/srv/work/srv/work/a", "srv/work/a"),
            ("https://example.org/srv/work/a, /srvx/a, 3/4", "https://example.org/srv/work/a, /srvx/a, 3/4"),
        ] {
            let mut text = text.to_owned();
            paths.hide_in(&mut text);
            assert_eq!(text, shown);
        }
    }
}
