//! Turns `economics.toml` into a [`Model`], finding every mistake on the way.

use super::{CompiledLine, CompiledStage, Formula, Model, Name, calendar, linked, names};
use crate::appraisal::ECONOMICS_RULES;
use crate::case::{Case, Definition, Economics, Line, Rate, Term};
use crate::formula::{Expr, Variable, parse};
use crate::load::{CASE_FILE, ECONOMICS_FILE};
use crate::problem::{MAX_PROBLEMS, Place, Problem, Problems, suggest};
use crate::vocabulary::{Class, Kind};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

const MAX_PERIODS: usize = 1_200;
const MAX_ENTRIES: usize = 1_000;
/// Formula steps in varying every assumption once for every option. An appraisal does that about a hundred times.
const MAX_WORK: usize = 20_000_000;
/// Typed below [names], these would pass for constants and be ignored.
const NUMERIC_SETTINGS: [&str; 2] = ["optimism_uplift", "financial_year_start"];

impl<'a> Model<'a> {
    /// `None` when the case has no economics, or only their settings.
    pub fn compile(case: &'a Case) -> Result<Option<Self>, Problems> {
        Self::compile_under(case, ECONOMICS_RULES)
    }

    pub(crate) fn compile_under(case: &'a Case, rules: u32) -> Result<Option<Self>, Problems> {
        let Some(economics) = case.economics.as_ref().filter(|economics| !economics.is_blank()) else {
            return Ok(None);
        };
        let file = Place::file(ECONOMICS_FILE);
        within_limits(case, economics, &file)?;
        let mut compiler = Compiler { case, economics, scope: BTreeMap::new(), problems: Vec::new() };
        linked::check(economics, &file)?;
        compiler.declare_names(&file);
        let names: Vec<Name<'a>> = (economics.names.iter())
            .map(|(name, definition)| {
                let place = file.at("names").at(name);
                let formulas = match definition {
                    Definition::Single(term) => vec![compiler.term(term, place)],
                    Definition::Series(terms) => compiler.series(terms, &place),
                };
                Name { name, formulas }
            })
            .collect();
        let order = names::order(&names, &mut compiler.problems);
        let lines = economics.lines.iter().enumerate();
        let lines = lines.map(|(index, line)| compiler.line(line, &names, &file.at("lines").at(index))).collect();
        let rates = compiler.rates(&file.at("discount_rate"));
        let (options, preferred) = compiler.options(&file);
        let stages = (economics.stages.iter().enumerate())
            .map(|(index, stage)| {
                let place = file.at("stages").at(index);
                compiler.known_options(&stage.options, &options, &place);
                CompiledStage {
                    stage,
                    amount: compiler.term(&stage.amount, place.at("amount")),
                    commitment: stage.commitment.as_ref().map(|term| compiler.term(term, place.at("commitment"))),
                    exit_cost: stage.exit_cost.as_ref().map(|term| compiler.term(term, place.at("exit_cost"))),
                }
            })
            .collect();
        let gate = calendar::gate(economics, &file, &mut compiler.problems);
        for (index, actual) in economics.actuals.iter().enumerate() {
            let place = file.at("actuals").at(index);
            match gate {
                Some(gate) if actual.values.len() > gate.finished + 2 => {
                    let hint = format!("give values for periods 0 to {} at most", gate.finished + 1);
                    compiler.add(&place.at("values"), "these actuals run past `as_of`", hint);
                }
                None if economics.as_of.is_none() => {
                    compiler.add(&place, "actuals need an `as_of` date", "add it at the top of the file")
                }
                _ => {}
            }
        }
        if economics.optimism_uplift.is_some_and(|uplift| !(0.0..=5.0).contains(&uplift)) {
            compiler.add(&file.at("optimism_uplift"), "the uplift must be a fraction from 0 to 5", "write 0.2 for 20%");
        }
        if !compiler.problems.is_empty() {
            return Err(Problems(compiler.problems));
        }
        let model = Self { case, economics, names, lines, rates, stages, options, preferred, gate, rules, order };
        // A run stored under the first rules had a higher limit, and must still open.
        if rules > 1 && model.is_over(MAX_WORK) {
            let message =
                format!("varying each assumption once for each option takes over {MAX_WORK} steps, which is the limit");
            return Err(file.problem(message, "use longer periods, or fewer options, lines or assumptions").into());
        }
        Ok(Some(model))
    }

    fn is_over(&self, limit: usize) -> bool {
        let mut work = self.whole_plan().work;
        (0..self.case.assumptions.len()).any(|assumption| {
            let plan = self.plan_for(assumption);
            let counted = |line: &usize| self.options.iter().filter(|id| self.lines[*line].side(id) != 0.0).count();
            // Each option works out only the lines that count for it.
            let repeats = plan.lines.iter().map(counted).sum::<usize>().div_ceil(plan.lines.len().max(1));
            work += plan.work * repeats;
            work > limit
        })
    }
}

fn within_limits(case: &Case, economics: &Economics, file: &Place) -> Result<(), Problem> {
    let sizes = [
        (file.at("periods"), economics.periods, MAX_PERIODS),
        (file.at("lines"), economics.lines.len(), MAX_ENTRIES),
        (file.at("names"), economics.names.len(), MAX_ENTRIES),
        (file.at("stages"), economics.stages.len(), 100),
        (file.at("scenarios"), economics.scenarios.len(), 100),
        (Place::file(CASE_FILE).at("assumptions"), case.assumptions.len(), MAX_ENTRIES),
    ];
    match sizes.into_iter().find(|(_, size, limit)| size > limit) {
        Some((place, size, limit)) => {
            Err(place.problem(format!("{size} {} is over the limit of {limit}", place.keys[0]), "use fewer"))
        }
        None if economics.lines.is_empty() && economics.workbook.is_none() => {
            Err(file.problem("there are no [[lines]]", "add a cost or a benefit"))
        }
        None => Ok(()),
    }
}

pub(super) struct Compiler<'a> {
    pub case: &'a Case,
    pub economics: &'a Economics,
    scope: BTreeMap<String, Variable>,
    pub problems: Vec<Problem>,
}

impl<'a> Compiler<'a> {
    fn declare_names(&mut self, file: &Place) {
        self.scope.extend([("ask".into(), Variable::Ask), ("t".into(), Variable::Period)]);
        for (index, assumption) in self.case.assumptions.iter().enumerate() {
            let repeated = self.case.assumptions[..index].iter().any(|earlier| earlier.id == assumption.id);
            if self.scope.insert(assumption.name(), Variable::Assumption(index)).is_some() && !repeated {
                let place = Place::file(CASE_FILE).at("assumptions").at(index).at("id");
                self.add(
                    &place,
                    format!("in formulas this is `{}`, which is taken", assumption.name()),
                    "choose another id",
                );
            }
        }
        for (index, name) in self.economics.names.keys().enumerate() {
            let place = file.at("names").at(name);
            if NUMERIC_SETTINGS.contains(&name.as_str()) {
                self.add(&place, format!("`{name}` is a setting, and does nothing here"), "move it above [names]");
            } else if name.starts_with(|c: char| c.is_ascii_digit())
                || !name.chars().all(|c| c.is_alphanumeric() || c == '_')
            {
                self.add(
                    &place,
                    format!("`{name}` cannot be used in a formula"),
                    "start with a letter, and join words with underscores",
                );
            } else if self.scope.insert(name.clone(), Variable::Name(index)).is_some() {
                self.add(
                    &place,
                    format!("`{name}` is already an assumption or a built-in name"),
                    "choose another name",
                );
            }
        }
    }

    fn term(&mut self, term: &Term, place: Place) -> Formula {
        let resolve = |word: &str| {
            self.scope.get(word).copied().ok_or_else(|| match word {
                "as" => "in a formula, the assumption `as-staff-saved` is written `staff_saved`".into(),
                _ if self.problems.len() > MAX_PROBLEMS => String::new(),
                _ => {
                    suggest(word, self.scope.keys().map(String::as_str), "define it under [names], or as an assumption")
                }
            })
        };
        let parsed = match term {
            Term::Number(value) => Ok(Expr::number(*value)),
            Term::Formula(text) => parse(text, &resolve),
        };
        let expr = parsed.unwrap_or_else(|errors| {
            self.problems
                .extend(errors.into_iter().map(|each| place.problem(each.message, each.hint).with_offset(each.offset)));
            Expr::number(0.0)
        });
        Formula { expr, place }
    }

    fn series(&mut self, terms: &[Term], place: &Place) -> Vec<Formula> {
        let periods = self.economics.periods;
        if terms.len() != periods + 1 {
            let message =
                format!("this series has {} entries, but periods 0 to {periods} need {}", terms.len(), periods + 1);
            self.add(place, message, "give one entry for each period, starting with period 0");
        }
        terms.iter().enumerate().map(|(index, term)| self.term(term, place.at(index))).collect()
    }

    fn line(&mut self, line: &'a Line, names: &[Name<'_>], place: &Place) -> CompiledLine<'a> {
        if line.formula.is_none() && line.values.is_none() {
            self.add(place, format!("the line `{}` has no amount", line.id), "give it a `formula`, or `values`");
        }
        if line.kind == Kind::Benefit && line.class == Some(Class::Capex) {
            self.add(&place.at("class"), "a benefit cannot be capex", "make it a cost, or remove `class`");
        }
        if line.life.is_some_and(|life| life <= 0.0 || line.class != Some(Class::Capex)) {
            self.add(
                &place.at("life"),
                "a life is a number of years above 0, on a capex line",
                "add class = \"capex\", or remove `life`",
            );
        }
        let formula = line.formula.as_ref().map(|term| self.term(term, place.at("formula")));
        let values = line.values.as_ref().map(|terms| self.series(terms, &place.at("values")));
        let (_, assumptions) = names::reach(names, formula.iter().chain(values.iter().flatten()));
        let avoided = assumptions.iter().map(|index| &self.case.assumptions[*index].id);
        if let Some(id) = avoided.into_iter().find(|id| Some(*id) == self.economics.avoided_loss.as_ref()) {
            let place = place.at(if formula.is_some() { "formula" } else { "values" });
            self.add(
                &place,
                format!("`{id}` is the avoided loss, which stays outside the NPV"),
                "take it out of this line",
            );
        }
        let actuals = self.economics.actuals.iter().find(|actual| actual.line == line.id);
        let actuals = actuals.map_or(&[][..], |actual| &actual.values);
        CompiledLine { line, formula, values, span: self.span(line, place), actuals, assumptions }
    }

    fn span(&mut self, line: &Line, place: &Place) -> RangeInclusive<usize> {
        let last = self.economics.periods;
        let from = line.at.or(line.from).unwrap_or(usize::from(line.values.is_none()));
        let to = line.at.or(line.to).unwrap_or(last);
        let bounds = [("at", line.at), ("from", line.from), ("to", line.to)];
        if line.at.is_some() && (line.from.is_some() || line.to.is_some()) {
            self.add(&place.at("at"), "`at` cannot go with `from` or `to`", "keep one or the other");
        } else if let Some((key, Some(period))) = bounds.into_iter().find(|(_, period)| *period > Some(last)) {
            self.add(
                &place.at(key),
                format!("period {period} is after the last, {last}"),
                "correct it, or raise `periods`",
            );
        } else if from > to {
            self.add(
                &place.at("to"),
                format!("the line runs from period {from} to {to}"),
                "set `from` and `to`, or `at`",
            );
        }
        from..=to
    }

    fn rates(&mut self, place: &Place) -> Vec<(usize, Formula)> {
        let bands = match &self.economics.discount_rate {
            // Only beside a workbook, and then no line falls after period 0.
            None => return vec![(usize::MAX, self.term(&Term::Number(0.0), place.clone()))],
            Some(Rate::Flat(term)) => return vec![(usize::MAX, self.term(term, place.clone()))],
            Some(Rate::Bands(bands)) => bands,
        };
        let per_year = self.economics.period.per_year();
        let rates: Vec<(usize, Formula)> = (bands.iter().enumerate())
            .map(|(index, band)| {
                let last = band.to_year.map_or(usize::MAX, |year| year.saturating_mul(per_year));
                (last, self.term(&band.rate, place.at(index).at("rate")))
            })
            .collect();
        if !rates.is_sorted_by(|a, b| a.0 < b.0) || rates.last().is_none_or(|(last, _)| *last < self.economics.periods)
        {
            self.add(
                place,
                "the bands must run in order and cover every period",
                "raise `to_year` from band to band, and leave it off the last",
            );
        }
        rates
    }

    pub fn add(&mut self, place: &Place, message: impl Into<String>, hint: impl Into<String>) {
        self.problems.push(place.problem(message, hint));
    }
}
