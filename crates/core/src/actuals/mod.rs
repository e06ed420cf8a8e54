//! What the accounts say was spent and gained, set against a plan. Nothing here changes a forecast.
//!
//! Extracts of [`Posting`]s are merged into [`Books`], which count each posting once. Their totals by account, with
//! the person's mapping, are [`Booked`]. Against a [`Plan`] they give [`Spending`] and a [`Variance`].

mod booked;
mod books;
mod pennies;
mod plan;
mod posting;
mod spending;
mod variance;

pub use booked::{AccountTotal, Booked, Mapping, Target};
pub use books::{Books, Overlap, Restated, Restatement};
pub use pennies::Pennies;
pub use plan::{Calendar, Plan, PlanLine, Role};
pub use posting::{Posting, account_key, comparable};
pub use spending::Spending;
pub use variance::{Basis, Figures, LineVariance, PeriodVariance, Progress, Variance};
