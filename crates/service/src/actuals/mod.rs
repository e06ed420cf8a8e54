//! Spend and benefits from the accounts.
