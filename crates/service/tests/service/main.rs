//! The operations, called as the command line and the workbench call them.

mod account;
mod boundaries;
mod edit;
mod panel;
mod people;
mod round;
