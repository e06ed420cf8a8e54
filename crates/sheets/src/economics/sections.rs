//! The rows of a table that have a name and no figures. Each is a heading, an option, or a line that was left empty.
//!
//! Only a plain heading, such as `Running costs` or `Option B`, changes how the rows under it are read. Any other
//! changes nothing, and is asked about if it might.

use super::columns::Nature;
use super::context::{At, Context, Said, about, cited};
use super::table::{Row, Table};
use crate::amount::units_in;
use crate::question::{Cause, Setting, Treatment};
use crate::words::{key, pattern, quoted};
use kriterion_core::vocabulary::{DO_NOTHING, Kind, spoken};

#[derive(Default)]
pub struct Sections {
    /// What the headings so far say of the next row.
    pub current: Row,
    /// The scale that the last heading gave.
    pub scale: Option<f64>,
    /// True when options stand under `Costs` and `Benefits`, and not the other way round.
    options_are_inner: bool,
    under_capital: bool,
    seen: Vec<Heading>,
}

struct Heading {
    at: At,
    /// How many lines stand above it.
    above: usize,
    role: Role,
    /// What its own words say.
    says: Nature,
    /// What the headings before it said.
    before: Nature,
    /// True when the user has said what it is.
    is_settled: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// `Costs` and the like.
    Kind,
    /// `Staff costs`, where no other heading was in force.
    LooseKind,
    Option,
    Unknown,
}

impl Sections {
    pub fn for_option(option: Option<String>) -> Self {
        Self { current: Row { options: option.into_iter().collect(), ..Row::default() }, ..Self::default() }
    }

    pub fn enter(&mut self, at: At, label: &str, above: usize, said: Said, context: &Context<'_>) {
        let (mut says, before) = (Nature::of(label), self.current.nature);
        // `Option A: costs` says both.
        let words = key(label);
        let name = pattern!(r" (costs|benefits|savings)$").replace(&words, "");
        let named_with_kind = context.option_in_subheading(&name).filter(|_| name != words && name != "option");
        let option = named_with_kind
            .clone()
            .or_else(|| context.option_in_subheading(label))
            .or_else(|| context.option_in_subheading(&words));
        let is_shared =
            pattern!(r"^((common|shared)( to)? )?(all|both)( options)?$|^(common|shared)( costs| benefits)?$")
                .is_match(&words);
        let role = match said.treatment {
            Some(Treatment::Cost | Treatment::Benefit) => {
                says.kind = said.kind();
                self.current.nature = says;
                Role::Kind
            }
            _ if is_shared || said.treatment == Some(Treatment::Shared) => {
                (self.current.options, self.current.nature) = (Vec::new(), says);
                Role::Kind
            }
            _ if option.is_some() || said.treatment == Some(Treatment::Option) => {
                let is_first = self.seen.iter().all(|each| each.role != Role::Option);
                self.options_are_inner |=
                    is_first && self.seen.last().is_some_and(|last| last.role == Role::Kind && last.above == above);
                self.current.options = vec![option.unwrap_or_else(|| context.option(label))];
                let inherited = if self.options_are_inner { before } else { Nature::default() };
                self.current.nature = if named_with_kind.is_some() { says } else { inherited };
                Role::Option
            }
            _ if says.kind.is_some() && is_plain(label) => {
                // Beside `Capital`, `Revenue` means running costs as often as income.
                let is_unclear = words == "revenue" && before.kind == Some(Kind::Cost) && self.under_capital;
                if !is_unclear {
                    (self.current.nature, self.under_capital) = (says, words == "capital");
                }
                if is_unclear { Role::Unknown } else { Role::Kind }
            }
            _ if says.kind.is_some() && before.kind.is_none() => {
                self.current.nature = says;
                Role::LooseKind
            }
            _ => {
                if says.kind.is_some() && (says.kind, says.cash) == (before.kind, before.cash) {
                    self.current.nature = says.or(Nature { class: None, ..before });
                }
                Role::Unknown
            }
        };
        let units = units_in(label);
        let whole = units.currency.filter(|_| label.contains('(')).map(|_| 1.0);
        self.scale = units.scale.or(whole).or(self.scale.filter(|_| role == Role::Unknown));
        self.current.section = at.0;
        self.seen.push(Heading { at, above, role, says, before, is_settled: said.keep || said.treatment.is_some() });
    }

    /// A total ends the heading above it.
    pub fn close(&mut self) {
        self.current.nature = Nature::default();
    }

    pub fn count(&self) -> usize {
        self.seen.len()
    }

    /// Raises a doubt about each heading that could change the result, and says which changed nothing.
    pub fn account(&self, table: &Table<'_>, has_option_column: bool, context: &mut Context<'_>) {
        let (sheet, lines) = (table.sheet, &table.lines);
        let has_options = self.seen.iter().any(|each| each.role == Role::Option);
        let under = |index: usize| {
            &lines[self.seen[index].above..self.seen.get(index + 1).map_or(lines.len(), |next| next.above)]
        };
        let groups = (0..self.seen.len())
            .filter(|index| self.seen[*index].is_nameless_group() && !under(*index).is_empty())
            .count();
        let mut unused = Vec::new();
        for (index, heading) in self.seen.iter().enumerate().filter(|(_, heading)| !heading.is_settled) {
            let (previous, under) = (heading.above.checked_sub(1).map(|at| &lines[at]), under(index));
            let Some(next) = lines.get(heading.above) else {
                unused.extend((heading.role == Role::Unknown).then(|| cited(sheet, heading.at)));
                continue;
            };
            let relies = under.iter().any(|line| !line.has_own_kind);
            let follows_heading = index > 0 && self.seen[index - 1].above == heading.above;
            let may_change_kind = relies
                && match heading.role {
                    Role::Unknown if heading.says.kind.is_some() => {
                        (heading.says.kind, heading.says.cash) != (heading.before.kind, heading.before.cash)
                    }
                    Role::Unknown => heading.before.kind.is_some() && !follows_heading,
                    Role::LooseKind => {
                        previous.is_some_and(|line| line.nature.kind.is_none())
                            || (heading.says.kind == Some(Kind::Benefit) && under.iter().any(|line| line.sum() < 0.0))
                    }
                    Role::Kind | Role::Option => false,
                };
            let starts_again = self.seen.get(index + 1).is_some_and(|next| {
                let is_same = |earlier: &Heading| earlier.role == Role::Kind && earlier.says == next.says;
                next.role == Role::Kind && next.above == heading.above && self.seen[..index].iter().any(is_same)
            });
            let follows_option = follows_heading && self.seen[index - 1].role == Role::Option;
            let may_be_option = !has_option_column
                && matches!(heading.role, Role::Unknown | Role::LooseKind)
                && ((has_options && !follows_option)
                    || starts_again
                    || (groups > 1 && heading.is_nameless_group() && !under.is_empty()));
            let name = || context.name(sheet, heading.at);
            if may_change_kind || may_be_option {
                let message = format!(
                    "has no figures, so it may be a heading for {} and the rows after it, or a line left empty",
                    quoted(&next.label)
                );
                // To skip a heading that has a scale would lose the scale too.
                let has_scale = next.scale.is_some() && heading.role == Role::Unknown;
                let as_read = if has_scale { Setting::Keep(name()) } else { Setting::Skip(name()) };
                let mut question = about(Cause::Heading, sheet, heading.at, message)
                    .answer("it changes nothing for the rows below", as_read)
                    .answer("the rows below are costs", Setting::Treat(name(), Treatment::Cost))
                    .answer("the rows below are benefits", Setting::Treat(name(), Treatment::Benefit));
                if !has_option_column {
                    question =
                        question.answer("it is the name of an option", Setting::Treat(name(), Treatment::Option));
                }
                let rows = if previous.is_some() {
                    previous.into_iter().chain([next]).collect()
                } else {
                    Vec::from_iter(lines)
                };
                context.doubt(question, rows.into_iter().map(|line| line.at.0).collect());
            } else if let Some(option) = self.may_be_shared(index, lines) {
                let question = about(
                    Cause::Heading,
                    sheet,
                    heading.at,
                    format!("stands under the last option, `{}`, and no other option has any", spoken(option)),
                )
                .answer("its rows belong to every option", Setting::Treat(name(), Treatment::Shared))
                .answer("they belong to that option alone", Setting::Keep(name()));
                context.ask(question);
            } else if heading.role == Role::Unknown {
                unused.push(cited(sheet, heading.at));
            }
        }
        if !unused.is_empty() {
            context.read(format!("These rows have no figures, and change nothing: {}.", super::some_of(unused)));
        }
    }

    /// For a last block such as `Benefits` that only the last of several options has, that option.
    fn may_be_shared<'a>(&self, index: usize, lines: &'a [Row]) -> Option<&'a str> {
        let heading = &self.seen[index];
        let option = lines.get(heading.above)?.options.first()?;
        let rivals: Vec<&Row> =
            lines.iter().filter(|line| line.options.iter().any(|each| each != option && each != DO_NOTHING)).collect();
        let is_last = self.seen[index..].iter().all(|each| each.role != Role::Option)
            && self.seen.iter().any(|each| each.role == Role::Option);
        let is_alone = !rivals.is_empty()
            && rivals.iter().all(|line| line.nature.kind.is_some_and(|kind| Some(kind) != heading.says.kind));
        (heading.role == Role::Kind && is_last && is_alone).then_some(option)
    }
}

impl Heading {
    /// It says neither cost nor benefit, and is no option that the case knows.
    fn is_nameless_group(&self) -> bool {
        self.role == Role::Unknown && self.says.kind.is_none()
    }
}

impl Said {
    pub fn kind(self) -> Option<Kind> {
        match self.treatment? {
            Treatment::Cost => Some(Kind::Cost),
            Treatment::Benefit => Some(Kind::Benefit),
            Treatment::Option | Treatment::Shared => None,
        }
    }
}

/// True when a heading has only the words that headings are made of.
fn is_plain(label: &str) -> bool {
    let word = pattern!(
        r"^(costs?|capex|opex|capital|revenues?|expenses?|expenditure|spend(ing)?|outflows?|outlays?|investments?|benefits?|savings?|income|inflows?|receipts?|cash|cashable|in|out|non|releasing|one|off|recurring|running|operating|ongoing|project|direct|indirect|financial|expected|and|[0-9a-z]|[0-9]+)$"
    );
    key(label).split(' ').all(|each| word.is_match(each))
}
