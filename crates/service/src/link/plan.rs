//! From a request to the text of the case's files.

use super::{LinkRequest, Planned, WorkbookFile, inputs};
use crate::{AtField, Error, Result};
use kriterion_core::case::{Link, LinkedOption, Opened};
use kriterion_core::editor::{self, Document, Item, slug};
use kriterion_core::load::{CASE_FILE, ECONOMICS_FILE, Sources};
use kriterion_core::money::{Currency, count};
use kriterion_core::problem::Problems;
use kriterion_core::quantity;
use kriterion_core::vocabulary::{DO_NOTHING, Period, spoken};
use kriterion_engine::case_folder::blank;
use kriterion_workbook::{InMemory, Live, Located, Role, Wanted, Workbook, wanted};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The option of a new case, and of one that lists none.
const PROPOSAL: &str = "proposal";
/// Settings that describe a case's own lines. The workbook has its own.
const SETTINGS_OF_LINES: [&str; 9] =
    ["discount_rate", "periods", "period", "timing", "ask_covers", "optimism_uplift", "as_of", "actuals", "preferred"];

/// The files of a case while a link is written into them.
pub(super) struct Draft<'a> {
    pub sources: &'a Sources,
    pub file: &'a WorkbookFile,
    pub case: Document,
    pub economics: Document,
    pub link: Link,
    pub changes: Vec<String>,
    pub warnings: Vec<String>,
}

/// The link as the file states it, even if the case does not load.
pub fn stored_link(sources: &Sources) -> Option<Link> {
    toml::from_str::<toml::Table>(sources.economics.as_deref()?).ok()?.remove("workbook")?.try_into().ok()
}

pub(super) fn plan(sources: &Sources, file: &WorkbookFile, request: &LinkRequest) -> Result<Planned> {
    let stored = stored_link(sources);
    let is_first = stored.is_none();
    let fresh = Link {
        file: String::new(),
        scale: 1.0,
        sha256: None,
        options: Vec::new(),
        inputs: Vec::new(),
        changes: Vec::new(),
        opened: Opened::default(),
    };
    let open = |name, text: Option<&str>| Document::open(name, text.unwrap_or_default()).map_err(Problems::from);
    let mut draft = Draft {
        sources,
        file,
        case: open(CASE_FILE, Some(&sources.case))?,
        economics: open(ECONOMICS_FILE, sources.economics.as_deref())?,
        link: Link { file: file.path.clone(), ..stored.clone().filter(|_| !request.replace).unwrap_or(fresh) },
        changes: Vec::new(),
        warnings: Vec::new(),
    };
    // Reading is the slow part, so every output that may be wanted is tried in the first one.
    let named = [(&request.npv, Role::Npv), (&request.cash_flows, Role::CashFlows)];
    let named = named.into_iter().filter_map(|(cell, role)| Some(Wanted::new(cell.as_ref()?, role)));
    let outputs: Vec<Wanted> = named.chain(wanted(&draft.link)).collect();
    Workbook::open(&file.bytes, &outputs).map_err(|refusal| file.refused(&refusal, "file"))?;

    let is_untouched = is_first && draft.is_untouched();
    let proposed = draft.economics.text("preferred").map(String::from);
    if is_first {
        draft.remove_own_lines();
    }
    draft.drop(&request.drop)?;
    let option = draft.set_option(request, proposed.as_deref(), is_untouched)?;
    let named = inputs::add(&mut draft, &request.inputs)?;

    let live = Live::new(&file.bytes, &wanted(&draft.link)).map_err(|refusal| file.refused(&refusal, "npv"))?;
    let (outputs, cells) = live.cells().split_at(live.cells().len() - draft.link.inputs.len());
    draft.set_units(request, &outputs[0], is_untouched)?;
    draft.settle_options(&live, outputs, request.period, option.as_deref());
    inputs::settle(&mut draft, cells, &named);
    inputs::set_ranges(&mut draft, &request.ranges, &named)?;
    draft.set_preferred(request.preferred.as_deref(), proposed)?;
    draft.changes.push(format!(
        "Recalculated the {} behind the linked cells; each agrees with the result stored in the file.",
        count(live.formula_count() as f64, "formula"),
    ));
    Ok(draft.finish())
}

impl Draft<'_> {
    pub fn currency(&self) -> String {
        self.economics.text("currency").unwrap_or("GBP").to_uppercase()
    }

    /// Finds a cell that a person has just named, so that a mistake is laid at the right field.
    pub fn locate(&self, cell: &str, role: Role, field: &str) -> Result<Located> {
        let located =
            Workbook::open(&self.file.bytes, &[]).and_then(|workbook| workbook.locate(&Wanted::new(cell, role)));
        located.map_err(|refusal| self.file.refused(&refusal, field))
    }

    /// True while nobody has said how much is asked for, or in what currency.
    fn is_untouched(&self) -> bool {
        let new = blank("new");
        let amount = |case: &Document| case.get("case.ask.amount").and_then(Item::as_value).and_then(editor::as_number);
        let is_sample_ask = Document::open(CASE_FILE, &new.case).is_ok_and(|case| amount(&case) == amount(&self.case));
        is_sample_ask && self.sources.economics == new.economics
    }

    /// Lines would be added to the workbook's NPV, and so counted twice. A name stays if a stage or scenario needs it.
    fn remove_own_lines(&mut self) {
        let lines = self.economics.entries("lines").len();
        if lines > 0 {
            self.warnings.push(format!(
                "the workbook takes the place of the case's {} of costs and benefits; undo brings them back",
                count(lines as f64, "line"),
            ));
        }
        SETTINGS_OF_LINES.into_iter().chain(["lines"]).for_each(|key| self.economics.unset(key));
        let names = self.economics.get("names").and_then(Item::as_table_like);
        let mut unused: BTreeMap<String, String> =
            names.iter().flat_map(|names| names.iter()).map(|(name, item)| (name.into(), item.to_string())).collect();
        let users = ["stages", "scenarios"].into_iter().flat_map(|list| self.economics.entries(list));
        let mut waiting: Vec<String> = users.map(Item::to_string).collect();
        while let Some(text) = waiting.pop() {
            waiting
                .extend(text.split(|c: char| !c.is_alphanumeric() && c != '_').filter_map(|word| unused.remove(word)));
        }
        unused.keys().for_each(|name| self.economics.unset(&["names", name][..]));
    }

    fn drop(&mut self, ids: &[String]) -> Result<()> {
        for id in ids {
            let before = self.link.inputs.len() + self.link.options.len();
            self.link.inputs.retain(|input| !inputs::answers_to(&input.assumption, id));
            self.link.options.retain(|option| option.id != *id);
            if before == self.link.inputs.len() + self.link.options.len() {
                let message = format!("`{id}` is neither a linked input nor a linked option");
                return Err(Error::invalid("drop", message, "see [workbook] in economics.toml for the ids"));
            }
            self.changes.push(format!("{id} is no longer linked."));
        }
        Ok(())
    }

    /// Gives the id of the option whose cells the request names.
    fn set_option(
        &mut self,
        request: &LinkRequest,
        proposed: Option<&str>,
        is_untouched: bool,
    ) -> Result<Option<String>> {
        let mut alternatives = editor::texts(self.case.get("case.alternatives"));
        let linked = || self.link.options.iter().map(|option| option.id.as_str());
        let known = || linked().chain(alternatives.iter().map(String::as_str));
        let id: String = match request.option.as_deref() {
            Some(typed) if slug(typed, "_") == DO_NOTHING => DO_NOTHING.into(),
            Some(typed) => {
                known().find(|id| slug(id, "_") == slug(typed, "_")).unwrap_or(typed.trim()).replace(' ', "_")
            }
            None => proposed.or(known().find(|id| slug(id, "_") != DO_NOTHING)).unwrap_or(PROPOSAL).into(),
        };
        let (index, npv) = match (self.link.options.iter().position(|option| option.id == id), &request.npv) {
            (_, None) if request.cash_flows.is_none() && !self.link.options.is_empty() => return Ok(None),
            (None, None) => {
                let message = format!("no cell is named for the NPV of `{id}`");
                return Err(Error::needs_answer(
                    "npv",
                    message,
                    "give --npv; with no other flag, the candidates are listed",
                ));
            }
            (Some(index), npv) => (index, npv),
            (None, npv) => {
                let (label, cash_flows, cash_flows_label, first_period) = (None, None, None, None);
                let option = LinkedOption {
                    id: id.clone(),
                    npv: String::new(),
                    label,
                    cash_flows,
                    cash_flows_label,
                    first_period,
                };
                self.link.options.push(option);
                (self.link.options.len() - 1, npv)
            }
        };
        if let Some(cell) = npv {
            let cell = self.locate(cell, Role::Npv, "npv")?.cell;
            (self.link.options[index].npv, self.link.options[index].label) = (cell, None);
        }
        if let Some(cells) = &request.cash_flows {
            let cells =
                (!cells.trim().is_empty()).then(|| self.locate(cells, Role::CashFlows, "cash_flows")).transpose()?;
            let option = &mut self.link.options[index];
            (option.cash_flows, option.cash_flows_label, option.first_period) =
                (cells.map(|cells| cells.cell), None, None);
        }
        if !alternatives.is_empty() && !alternatives.iter().any(|each| slug(each, "_") == slug(&id, "_")) {
            alternatives.retain(|each| !((is_untouched || request.replace) && each == PROPOSAL && id != DO_NOTHING));
            alternatives.push(id.clone());
            self.case.put("case.alternatives", editor::words(alternatives));
            self.changes.push(format!("Added the option \u{201c}{}\u{201d} to the case.", spoken(&id)));
        }
        Ok(Some(id))
    }

    fn set_units(&mut self, request: &LinkRequest, npv: &Located, is_untouched: bool) -> Result<()> {
        let shown =
            ["GBP", "USD", "EUR", "JPY", "INR"].into_iter().find(|code| Some(Currency(code).symbol()) == npv.currency);
        match (request.currency.as_deref().map(str::trim), shown) {
            (Some(code), _) if code.len() == 3 && code.chars().all(|c| c.is_ascii_alphabetic()) => {
                self.set_currency(&code.to_uppercase(), "");
            }
            (Some(code), _) => {
                return Err(Error::invalid(
                    "currency",
                    format!("`{code}` is not a currency's code"),
                    "give three letters, such as USD",
                ));
            }
            (None, Some(code)) if is_untouched => self.set_currency(code, &format!(", as {} shows", npv.address)),
            (None, _) => {}
        }
        if let Some(typed) = &request.scale {
            self.link.scale = read_scale(typed)?;
        } else if self.link.scale == 1.0 && request.npv.is_some() {
            let workbook =
                Workbook::open(&self.file.bytes, &[]).map_err(|refusal| self.file.refused(&refusal, "file"))?;
            self.warnings.extend(workbook.scale_mentioned_near(&npv.address).map(|(cell, words)| {
                format!("{cell} says \u{201c}{words}\u{201d}, but no scale is given, so the NPV is taken as it stands; if it is in thousands or millions, give --scale")
            }));
        }
        Ok(())
    }

    fn set_currency(&mut self, code: &str, because: &str) {
        if code != self.currency() {
            self.warnings.push(format!(
                "the case's currency is now {code}{because}; its ask and any stages keep their numbers, and nothing is converted"
            ));
            self.economics.set("currency", code);
        }
    }

    /// Writes where each output now is. For the option that was named, also what its cash flows show of the rate.
    fn settle_options(&mut self, live: &Live, outputs: &[Located], period: Option<Period>, named: Option<&str>) {
        if let Some(period) = period {
            self.economics.set("period", period.to_string());
        }
        let mut cells = outputs.iter();
        for option in &mut self.link.options {
            let Some(npv) = cells.next() else { break };
            (option.npv, option.label) = (npv.cell.clone(), label_of(npv));
            let Some(flows) = option.cash_flows.as_ref().and_then(|_| cells.next()) else { continue };
            (option.cash_flows, option.cash_flows_label) = (Some(flows.cell.clone()), label_of(flows));
            if named != Some(&option.id) && period.is_none() {
                continue;
            }
            let (first, rate) = live.timing(npv, flows);
            option.first_period = first.filter(|&first| first > 0);
            if first.is_none() {
                self.warnings.push(format!(
                    "nothing says which period {} starts in, so its first cell is taken as today; set `first_period = 1` \
                     in economics.toml if it is the first year",
                    flows.address,
                ));
            }
            let stated = self.economics.text("period").and_then(|period| period.parse().ok());
            let period: Period = stated.or_else(|| period_in(&flows.label)).unwrap_or(Period::Year);
            if stated.is_none() && period != Period::Year {
                self.economics.set("period", period.to_string());
            }
            match rate {
                Some(rate) => {
                    let yearly =
                        if period == Period::Year { rate } else { (1.0 + rate).powi(period.per_year() as i32) - 1.0 };
                    self.economics.set("discount_rate", editor::number(yearly));
                    self.economics.set("periods", (flows.values.len() + first.unwrap_or(0) - 1) as i64);
                }
                None => self.warnings.push(format!(
                    "{} does not discount to {} at any one rate in the workbook. A terminal value or mid-year timing \
                     would explain that; otherwise check that these are the net cash flows",
                    flows.address, npv.address,
                )),
            }
        }
    }

    fn set_preferred(&mut self, typed: Option<&str>, proposed: Option<String>) -> Result<()> {
        let costed: Vec<&str> =
            self.link.options.iter().map(|option| option.id.as_str()).filter(|id| *id != DO_NOTHING).collect();
        let preferred = match typed {
            Some(typed) => {
                Some(costed.iter().copied().find(|id| slug(id, "_") == slug(typed, "_")).ok_or_else(|| {
                    Error::invalid(
                        "preferred",
                        format!("`{typed}` is not a linked option"),
                        format!("give one of: {}", costed.join(", ")),
                    )
                })?)
            }
            None => costed.iter().copied().find(|id| Some(*id) == proposed.as_deref()).or(costed.first().copied()),
        };
        self.economics.put("preferred", preferred.map(Into::into));
        Ok(())
    }

    fn finish(mut self) -> Planned {
        let old = self.economics.get("workbook").and_then(Item::as_table);
        let comments = old.and_then(|table| table.decor().prefix()?.as_str()).unwrap_or("\n").to_owned();
        self.economics.unset("workbook");
        let table = toml::to_string(&BTreeMap::from([("workbook", &self.link)])).expect("a link is a TOML table");
        let sources = Sources {
            case: self.case.to_string(),
            economics: Some(format!("{}{comments}{table}", self.economics)),
            workbooks: Some(Arc::new(InMemory(self.file.bytes.as_slice().into()))),
            ..self.sources.clone()
        };
        let attachment = self.file.is_upload.then(|| (self.file.path.clone(), self.file.bytes.clone()));
        Planned { sources, changes: self.changes, warnings: self.warnings, attachment }
    }
}

pub(super) fn label_of(cell: &Located) -> Option<String> {
    Some(cell.label.clone()).filter(|label| !label.is_empty())
}

fn period_in(label: &str) -> Option<Period> {
    const MONTHS: [&str; 7] = ["month", "jan", "feb", "apr", "jul", "oct", "dec"];
    // The row's own name may speak of a month; only its headings count.
    slug(label.split_once(", ")?.1, " ").split(' ').find_map(|word| match word {
        "quarter" | "q1" | "q2" | "q3" | "q4" => Some(Period::Quarter),
        _ => MONTHS.contains(&word).then_some(Period::Month),
    })
}

fn read_scale(typed: &str) -> Result<f64> {
    let scale = match typed.trim().to_lowercase().trim_end_matches('s') {
        "unit" => 1.0,
        "thousand" | "k" | "000" => 1e3,
        "million" | "m" => 1e6,
        "billion" | "bn" => 1e9,
        _ => quantity::plain(typed).map_err(kriterion_engine::Error::from).at_field("scale")?,
    };
    if scale > 0.0 {
        Ok(scale)
    } else {
        Err(Error::invalid("scale", "the scale must be above 0", "give 1000 for a sheet in thousands"))
    }
}
