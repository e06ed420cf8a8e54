//! Tests that run the binary.

mod audit;
mod bombs;
mod cases;
#[cfg(feature = "temporal")]
mod cluster;
mod common;
mod corrections;
mod econ;
mod evals;
mod experiment;
mod extract;
mod guides;
mod history;
mod in_flight;
mod ledger;
mod life;
mod link;
mod no_model;
mod pages;
mod pairs;
mod people;
mod providers;
mod round;
mod run;
mod serve;
mod server;
mod spreadsheets;
