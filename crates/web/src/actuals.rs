//! Actuals against the plan, for the terminal, the workbench and the paper.
