//! The best set of cases within a budget.
