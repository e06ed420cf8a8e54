//! Kriterion's papers as PDF and Word files.
