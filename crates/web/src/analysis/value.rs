//! The net present value: its range, and what moves it.

use super::Analysis;
use crate::charts::{Range, Ranges};
use crate::document::{Block, Text, text};
use crate::wording::{capital, name};
use kriterion_core::appraisal::{Appraisal, Bar, OptionAppraisal};
use kriterion_core::case::Assumption;

impl Analysis<'_> {
    /// The proposal's range, beside its earlier one and those of the other options.
    pub fn npv_range(&self) -> Vec<Block> {
        let Some(appraisal) = self.appraisal else { return Vec::new() };
        let range = |option: &OptionAppraisal, note: &str, faint| Range {
            label: if faint { "Before late evidence".into() } else { name(&option.id) },
            note: format!("{note}central value {}", appraisal.currency().short(option.npv.mid)),
            amounts: [option.npv.low, option.npv.mid, option.npv.high],
            faint,
        };
        let preferred = &appraisal.preferred;
        let mut ranges = vec![range(preferred, if appraisal.options.len() > 1 { "proposed; " } else { "" }, false)];
        ranges.extend(self.superseded().map(|earlier| range(&earlier.preferred, "", true)));
        let others = appraisal.options.iter().filter(|option| option.id != preferred.id);
        ranges.extend(others.map(|option| range(option, "", false)));
        let meaning = "Net present value (NPV) is what an option is worth in today's money, against doing nothing. The \
                       range runs from the worst to the best found with all the assumptions moving together. It gives no odds.";
        let caption = "The dot is the central value, and the upright line is zero.";
        let mut blocks =
            vec![Block::paragraph(meaning), Block::Ranges(Ranges::new(caption, appraisal.currency(), ranges))];
        blocks.extend(preferred.avoided_loss.map(|loss| {
            let range = text![self.money(loss.low), " to ", self.money(loss.high)];
            Block::paragraph(text!["A possible avoided loss of ", range, " is in none of these figures."])
        }));
        blocks.push(Block::note(&appraisal.convention));
        vec![Block::part("What it is worth", blocks)]
    }

    /// Each assumption moved alone across its range, with its switching value.
    pub fn tornado(&self) -> Vec<Block> {
        let Some(appraisal) = self.appraisal else { return Vec::new() };
        let bars = appraisal.preferred.tornado.iter();
        let bars: Vec<_> = bars.filter_map(|bar| Some((self.case.assumption(&bar.assumption)?, bar))).collect();
        if bars.is_empty() {
            return Vec::new();
        }
        let ranges = bars.iter().map(|(assumption, bar)| self.bar(appraisal, assumption, bar)).collect();
        let caption = "The NPV as each assumption alone moves across its range. The dot is the central value, and the \
                       upright line is zero.";
        let head = ["Assumption", ">Assumed", ">NPV at low end", ">NPV at high end", ">Switching value"];
        let rows = bars.iter().map(|(assumption, bar)| self.switch(assumption, bar));
        let blocks = vec![
            Block::Ranges(Ranges::new(caption, appraisal.currency(), ranges)),
            Block::table("Switching values", &head, rows),
            Block::note("At its switching value, an assumption alone turns the NPV from a gain to a loss, or back."),
        ];
        vec![Block::part("What moves the value", blocks)]
    }

    /// The one assumption that can take most off the NPV inside its range, in a sentence, and the NPV then.
    pub(crate) fn worst_swing(&self) -> Option<(Text, f64)> {
        let option = &self.appraisal?.preferred;
        let ends = option.tornado.iter().flat_map(|bar| [(bar, 0, bar.npv_at_min), (bar, 1, bar.npv_at_max)]);
        let (bar, end, npv) = ends.min_by(|a, b| a.2.total_cmp(&b.2))?;
        let assumption = self.case.assumption(&bar.assumption)?;
        let at = self.quantity(assumption, assumption.range[end]);
        let cause = format!(" with {} at {at}, the bad end of its range, and all else fixed.", assumption.title());
        (npv < option.npv.mid && self.money(npv) != self.money(option.npv.mid))
            .then(|| (text!["The NPV falls to ", self.money(npv), cause], npv))
    }

    fn bar(&self, appraisal: &Appraisal, assumption: &Assumption, bar: &Bar) -> Range {
        let [low, high] = assumption.range.map(|end| self.quantity(assumption, end));
        let (worst, best) = (bar.npv_at_min.min(bar.npv_at_max), bar.npv_at_min.max(bar.npv_at_max));
        Range {
            label: capital(&assumption.title()),
            // The ends are named in the order in which the bar shows them.
            note: if bar.swing < 0.0 { format!("{high} down to {low}") } else { self.range(assumption) },
            amounts: [worst, appraisal.preferred.npv.mid, best],
            faint: false,
        }
    }

    fn switch(&self, assumption: &Assumption, bar: &Bar) -> Vec<Text> {
        let [low, high] = assumption.range;
        let switching = bar.switching_value.map_or(Text::absent("none"), |value| {
            let shown = self.found(assumption, value);
            if (low..=high).contains(&value) {
                text![Text::strong(shown), Text::aside("inside the range")]
            } else {
                text![Text::figure(shown), Text::aside("outside the range")]
            }
        });
        let value = self.quantity(assumption, assumption.value);
        let title = capital(&assumption.title());
        vec![title.into(), value.into(), self.money(bar.npv_at_min), self.money(bar.npv_at_max), switching]
    }
}
