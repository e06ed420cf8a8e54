//! What the sponsor says for the case. These are claims: nothing checks them, and nothing is worked out from them.

use super::Case;
use crate::vocabulary::Level;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The sponsor's own words. The committee reads them as claims, and never as evidence.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SponsorWords {
    /// What is wrong today, and what happens if nothing is done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub need: Option<String>,
    /// How the proposal serves the organisation's plans.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strategic_fit: Option<String>,
    /// What is bought, from whom, and on what terms.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commercial_terms: Option<String>,
    /// Who delivers it, in what steps, and by when.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delivery_plan: Option<String>,
}

/// One entry of the sponsor's risk register. The ratings are the sponsor's, and are in no figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Risk {
    pub id: String,
    /// What could go wrong, in a sentence.
    pub risk: String,
    /// The role that answers for it.
    pub owner: String,
    pub likelihood: Level,
    pub impact: Level,
    /// What is being done about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mitigation: Option<String>,
}

/// How much a case says under one of the five headings of HM Treasury's Green Book.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Coverage {
    /// `strategic`, `economic`, `commercial`, `financial` or `management`.
    pub name: &'static str,
    /// True when the case has none of the parts that belong here.
    pub empty: bool,
    /// The parts that the case has, such as `need`. Nothing here says that they are any good.
    pub has: Vec<&'static str>,
    pub missing: Vec<&'static str>,
}

impl SponsorWords {
    pub fn is_empty(&self) -> bool {
        self.passages().is_empty()
    }

    /// The heading and text of each passage that was written.
    pub fn passages(&self) -> Vec<(&'static str, &str)> {
        let all = [
            ("Need", &self.need),
            ("Strategic fit", &self.strategic_fit),
            ("Commercial terms", &self.commercial_terms),
            ("Delivery plan", &self.delivery_plan),
        ];
        all.into_iter().filter_map(|(heading, text)| Some((heading, text.as_deref()?))).collect()
    }
}

impl Risk {
    /// Likelihood times impact, each counted from 1 to 3. It only puts risks in order.
    fn severity(&self) -> u8 {
        (self.likelihood as u8 + 1) * (self.impact as u8 + 1)
    }
}

impl Case {
    /// True when the sponsor wrote a passage or listed a risk.
    pub fn has_sponsor_words(&self) -> bool {
        !self.sponsor_words.is_empty() || !self.risks.is_empty()
    }

    /// The worst first. Of two that are as severe, the one with the greater impact leads.
    pub fn risks_by_severity(&self) -> Vec<&Risk> {
        let mut risks: Vec<&Risk> = self.risks.iter().collect();
        risks.sort_by_key(|risk| std::cmp::Reverse((risk.severity(), risk.impact)));
        risks
    }

    /// The Green Book's five cases, in its order.
    pub fn five_cases(&self) -> [Coverage; 5] {
        let words = &self.sponsor_words;
        let lines = self.economics.as_ref().map_or(&[][..], |economics| &economics.lines);
        let has_value = !lines.is_empty() || self.link().is_some();
        // A linked workbook that gives only an NPV does not say when money is needed.
        let has_cash_flows = match self.link() {
            Some(link) => link.options.iter().any(|option| option.cash_flows.is_some()),
            None => lines.iter().any(|line| line.cash),
        };
        [
            Coverage::of(
                "strategic",
                &[("need", words.need.is_some()), ("strategic fit", words.strategic_fit.is_some())],
            ),
            Coverage::of("economic", &[("costs and benefits", has_value)]),
            Coverage::of("commercial", &[("commercial terms", words.commercial_terms.is_some())]),
            Coverage::of("financial", &[("cash flows", has_cash_flows)]),
            Coverage::of(
                "management",
                &[("delivery plan", words.delivery_plan.is_some()), ("risk register", !self.risks.is_empty())],
            ),
        ]
    }

    /// A passage or a mitigation that holds no words is one that was not written.
    pub(crate) fn drop_blank_words(&mut self) {
        let SponsorWords { need, strategic_fit, commercial_terms, delivery_plan } = &mut self.sponsor_words;
        let mitigations = self.risks.iter_mut().map(|risk| &mut risk.mitigation);
        for text in [need, strategic_fit, commercial_terms, delivery_plan].into_iter().chain(mitigations) {
            text.take_if(|text| text.is_empty());
        }
    }
}

impl Coverage {
    fn of(name: &'static str, parts: &[(&'static str, bool)]) -> Self {
        let those = |wanted: bool| -> Vec<&'static str> {
            parts.iter().filter(|(_, is_there)| *is_there == wanted).map(|(part, _)| *part).collect()
        };
        Self { name, empty: those(true).is_empty(), has: those(true), missing: those(false) }
    }
}
