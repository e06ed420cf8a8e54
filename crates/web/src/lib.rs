//! Pages. Records become one [`document`], which is written as HTML or as Markdown. No figure is computed here.

pub mod account;
pub mod actuals;
mod analysis;
pub mod authority;
pub mod changes;
mod charts;
mod corrections;
pub mod document;
mod html;
mod markdown;
mod panel;
mod picture;
mod portfolio;
mod report;
pub mod round;
mod scatter;
mod site;
pub mod sponsor;
pub mod track_record;
pub mod wording;

pub use analysis::Analysis;
pub use corrections::CorrectionsView;
pub use html::{Letterhead, STYLESHEET, html, templates};
pub use panel::PanelView;
pub use portfolio::{CaseRow, PortfolioPage};
pub use report::{Advice, Report, act_in_words, write_report};
pub use site::{Site, write_site};
