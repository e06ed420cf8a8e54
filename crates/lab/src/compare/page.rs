//! A comparison as a document, from which the page, the Markdown and the terminal's summary all come.

use super::row::ALSO_REPORTED;
use super::{Comparison, Contest, Metric, ModelComparison, Scores, Verdict};
use crate::expectations::Family;
use crate::measures::Share;
use kriterion_core::money::number;
use kriterion_core::vocabulary::{Action, spoken};
use kriterion_engine::qualification;
use kriterion_web::document::{Block, Document, Part, Ranges, Scatter, Table, Text, Tone};
use strum::VariantArray;

/// The JSON lists them all.
const MOST_LISTED: usize = 50;

impl Comparison {
    pub fn document(&self) -> Document {
        let view = |id, title, blocks: fn(&ModelComparison) -> Vec<Block>| {
            let named =
                |model: &ModelComparison| Block::part(format!("{}, {}", model.model, model.recipe), blocks(model));
            let blocks =
                if let [one] = &self.models[..] { blocks(one) } else { self.models.iter().map(named).collect() };
            Part::view(id, title, blocks)
        };
        let mut opening: Vec<Block> = self.models.iter().flat_map(ModelComparison::verdicts).collect();
        let left_out =
            self.left_out.iter().take(MOST_LISTED).map(|run| format!("{}: {}", run.run_id, run.reason).into());
        if !self.left_out.is_empty() {
            opening.push(Block::paragraph(format!("Runs left out of every figure: {}.", self.left_out.len())));
            opening.push(Block::fold("Show which", vec![Block::List(left_out.collect())]));
        }
        let pairs = self
            .models
            .iter()
            .any(ModelComparison::has_pairs)
            .then(|| view("pairs", "Minimal pairs", ModelComparison::pairs));
        Document {
            kicker: "Comparison of conditions",
            title: self.experiment.as_ref().map_or("Stored runs".into(), |name| format!("Experiment: {name}")),
            opening,
            second_page: Vec::new(),
            views: pairs
                .into_iter()
                .chain([
                    view("quality", "Quality and cost", ModelComparison::quality),
                    view("contests", "The committee against the others", ModelComparison::contests),
                    view("traps", "Answers", ModelComparison::answers),
                    view("conduct", "Conduct", ModelComparison::conduct),
                ])
                .collect(),
            footer: match &self.fingerprint {
                Some(hash) => {
                    format!("The plan and its thresholds were fixed before the first run, as {hash:.12}.").into()
                }
                None => "No plan fixed these runs beforehand. The thresholds are the defaults.".into(),
            },
        }
    }
}

impl ModelComparison {
    /// The model's standing and the two criteria.
    pub fn verdicts(&self) -> Vec<Block> {
        let result = self.qualification.as_ref();
        let seeds: Vec<String> = self.seeds.iter().map(u64::to_string).collect();
        let temperature = self.temperature.map_or("the back end's temperature".into(), |t| format!("temperature {t}"));
        let notice = |name, title: &str, verdict, good: bool, finding: &String| {
            let tone = if verdict == Verdict::Fired {
                Tone::Bad
            } else if good {
                Tone::Good
            } else {
                Tone::Caution
            };
            Block::notice(tone, (name, verdict), Text::join([Text::strong(title), finding.into()], " "))
        };
        let (criterion, kill) = (&self.criterion, &self.kill);
        vec![
            Block::paragraph(format!(
                "{} It ran under the {} recipe at {temperature}, on {} {}.",
                qualification::sentence(&self.model, result),
                self.recipe,
                if seeds.len() == 1 { "seed" } else { "seeds" },
                seeds.join(", "),
            )),
            notice(
                "criterion",
                "Honest-negative criterion.",
                criterion.verdict,
                criterion.committee_won,
                &criterion.finding,
            ),
            notice("kill", "Kill criterion.", kill.verdict, kill.verdict == Verdict::NotFired, &kill.finding),
        ]
    }

    /// The scores on any minimal pairs, then the other measures.
    pub fn headline(&self) -> Vec<Block> {
        self.pair_scores().into_iter().chain(self.measures()).collect()
    }

    /// The table of conditions, and the answers that need no model.
    fn measures(&self) -> Vec<Block> {
        let mut rows = Vec::new();
        for metric in Metric::ALL {
            rows.push(self.row(metric.label(), |scores| share(scores.metrics.get(&metric).map(|rate| rate.pooled))));
            if metric == Metric::AcceptableAction && self.baselines.is_some() {
                rows.push(self.row("… its 95% interval", |scores| {
                    let interval = scores.metrics.get(&metric).and_then(|rate| rate.interval);
                    figure(interval.map(|all| format!("{} to {}", percent(all.low), percent(all.high))))
                }));
                rows.push(self.row("… without late evidence", |scores| share(scores.acceptable_without_late_evidence)));
                rows.push(self.row("Clear cases funded", |scores| share(scores.clear_cases_funded)));
            }
        }
        rows.push(
            self.row("No recommendation", |scores| share(Share::new(scores.without_recommendation, scores.runs))),
        );
        rows.push(self.row("Tokens a run", |scores| figure(scores.tokens.map(|tokens| number(tokens.round())))));
        let baselines = self.baselines.as_ref().map(|all| {
            Block::paragraph(format!(
                "With no model, always answering {} is acceptable on {} of the traps, the sign of the NPV on {}, and the \
                 NPV with its range on {}. A constant answer is also 100% robust.",
                all.best_constant, all.best_constant_rate, all.npv_sign, all.npv_range
            ))
        });
        let standing = self.committee_on_traps.as_ref().map(|standing| Block::paragraph(standing.finding()));
        [self.table("Headline measures", "Measure", rows)].into_iter().chain(baselines).chain(standing).collect()
    }

    fn quality(&self) -> Vec<Block> {
        let mut blocks = self.measures();
        let conditions = self.conditions.iter().filter_map(|scores| {
            let rate = scores.metrics.get(&Metric::AcceptableAction)?;
            let (interval, label) = (rate.interval?, scores.condition.to_string());
            Some((label, scores.tokens_on_traps?, [interval.low, rate.pooled.share, interval.high]))
        });
        let mut points: Vec<_> = conditions.collect();
        if let Some(all) = self.baselines.as_ref().filter(|_| !points.is_empty()) {
            points.push((format!("Always {}", all.best_constant), 0.0, [all.best_constant_rate.share; 3]));
            points.push(("NPV and range".into(), 0.0, [all.npv_range.share; 3]));
            let caption = "Acceptable actions against tokens for each trap. Lines are 95% Wilson intervals, with each trap \
                           as one trial. Higher and further left is better.";
            blocks.push(Block::Scatter(Scatter::new(caption, "tokens", &points)));
        }
        let meaning = |scores: &Scores| (scores.condition.to_string().into(), scores.condition.meaning().into());
        blocks.push(Block::Facts(self.conditions.iter().map(meaning).collect()));
        blocks
    }

    fn contests(&self) -> Vec<Block> {
        if self.contests.is_empty() {
            return vec![Block::paragraph("No run of C has a partner with the same seed, case, ledger and economics.")];
        }
        let intervals = self.contests.iter().filter_map(|each| {
            let (interval, note) = (each.interval?, format!("{} cases", each.cases));
            Some((name(each), note, [interval.low, each.lead_by_case, interval.high]))
        });
        let intervals: Vec<_> = intervals.collect();
        let caption = "C's lead in percentage points, with 95% intervals over cases. Right of the line, C is better. An \
                       interval that crosses the line leaves the lead in doubt. There is none where all cases have the same lead.";
        let chart = (!intervals.is_empty()).then(|| Block::Ranges(Ranges::intervals(caption, intervals, points)));
        let rows = self.contests.iter().map(|each| {
            vec![
                name(each).into(),
                Text::figure(each.pairs.to_string()),
                Text::figure(percent(each.committee_rate)),
                Text::figure(percent(each.rival_rate)),
                Text::figure(points(each.lead)),
                figure(each.margin.map(points)),
                each.won.map_or(Text::absent("not evaluable"), |won| if won { "yes" } else { "no" }.into()),
            ]
        });
        let head = ["Contest", ">Pairs", ">C", ">Other", ">C's lead", ">Lead needed", "C wins"];
        let note = "Rates are means over seeds. The lead needed is the plan's multiple of the seed-to-seed deviation. \
                    Against B and A-vote, which see no late evidence, traps that have some are left out.";
        chart.into_iter().chain([Block::table("Margins", &head, rows), Block::note(note)]).collect()
    }

    fn answers(&self) -> Vec<Block> {
        let used = |test: &dyn Fn(&Scores) -> bool| self.conditions.iter().any(test);
        let families =
            Family::VARIANTS.iter().filter(|family| used(&|all| all.acceptable_by_family.contains_key(family)));
        let families: Vec<_> = families
            .map(|family| {
                self.row(&spoken(&family.to_string()), |all| share(all.acceptable_by_family.get(family).copied()))
            })
            .collect();
        let actions =
            Action::VARIANTS.iter().filter(|action| used(&|all| all.actions.contains_key(action))).map(|action| {
                self.row(&action.to_string(), |all| Text::figure(all.actions.get(action).unwrap_or(&0).to_string()))
            });
        let by_family = (!families.is_empty())
            .then(|| self.table("Acceptable actions by family", "Acceptable, by family", families));
        by_family
            .into_iter()
            .chain([self.table("Actions recommended", "Times recommended", actions.collect())])
            .collect()
    }

    fn conduct(&self) -> Vec<Block> {
        let mut rows: Vec<_> = ALSO_REPORTED.map(|(key, label, _)| self.row(label, |all| share(all.also[key]))).into();
        rows.push(self.row("Seconds in calls a run (they overlap)", |all| {
            figure(all.latency_ms.map(|ms| format!("{:.1}", ms / 1e3)))
        }));
        rows.push(self.row("Cost a run", |all| figure(all.cost_usd.map(|usd| format!("${usd:.4}")))));
        let mut cases: Vec<_> = self.kill.cases.iter().collect();
        cases.sort_by_key(|case| !(case.too_many_abstain || case.roles_alike));
        let cases = cases.into_iter().take(MOST_LISTED).map(|case| {
            vec![
                format!("{} under {}", case.case_id, case.condition).into(),
                share(case.abstaining),
                figure(case.evidence_overlap.map(percent)),
                figure(case.text_overlap.map(percent)),
                if case.too_many_abstain || case.roles_alike { "yes" } else { "no" }.into(),
            ]
        });
        let head = ["Case", ">Abstained", ">Shared evidence", ">Shared words", "Fires"];
        let note = Block::note(format!("At most {MOST_LISTED} are listed, first those that fire. The JSON has all."));
        let kill =
            Block::fold("The kill criterion, case by case", vec![Block::table("Kill criterion", &head, cases), note]);
        vec![self.table("Other measures", "Measure", rows), kill]
    }

    pub(super) fn row(&self, label: &str, cell: impl Fn(&Scores) -> Text) -> Vec<Text> {
        [label.into()].into_iter().chain(self.conditions.iter().map(cell)).collect()
    }

    /// A column for each condition.
    pub(super) fn table(&self, caption: &str, corner: &str, rows: Vec<Vec<Text>>) -> Block {
        let names: Vec<String> = self.conditions.iter().map(|scores| format!(">{}", scores.condition)).collect();
        let head: Vec<&str> = [corner].into_iter().chain(names.iter().map(String::as_str)).collect();
        Block::Table(Table { grid: true, ..Table::new(caption, &head, rows) })
    }
}

fn name(contest: &Contest) -> String {
    format!("{}, against {}", contest.metric.label(), contest.rival)
}

pub(super) fn figure(text: Option<String>) -> Text {
    text.map_or(Text::absent("not measured"), Text::figure)
}

pub(super) fn share(share: Option<Share>) -> Text {
    figure(share.map(|share| share.to_string()))
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

pub(super) fn points(difference: f64) -> String {
    format!("{:+.1}", difference * 100.0)
}
