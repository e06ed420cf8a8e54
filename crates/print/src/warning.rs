//! What a person should know before they hand a printed paper round.

use std::fmt;

/// So many missing characters are named, and the rest are counted.
const NAMED: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Warning {
    /// No font on this machine has these.
    MissingCharacters(Vec<char>),
    /// The first or the second page of a board paper runs on to a further sheet.
    Overfull { page: usize },
}

impl Warning {
    pub(crate) fn about(missing: Vec<char>, overfull: Vec<usize>) -> Vec<Self> {
        let missing = (!missing.is_empty()).then_some(Self::MissingCharacters(missing));
        missing.into_iter().chain(overfull.into_iter().map(|page| Self::Overfull { page })).collect()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingCharacters(missing) => {
                let named: Vec<_> = missing.iter().take(NAMED).map(|c| format!("{c} (U+{:04X})", *c as u32)).collect();
                write!(f, "no installed font has {}", named.join(", "))?;
                if missing.len() > NAMED {
                    write!(f, " or {} more", missing.len() - NAMED)?;
                }
                f.write_str(
                    ", so each may print as a box or a gap; install a font for that script where Kriterion runs, or use the \
                     HTML paper",
                )
            }
            Self::Overfull { page } => write!(
                f,
                "page {page} does not fit on one sheet, and runs on to the next; nothing is left out, and shorter names \
                 in the case would bring it back to one"
            ),
        }
    }
}
