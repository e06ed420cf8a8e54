mod criteria;
mod evals;
mod judges;
mod pairs;
mod runs;
mod scoring;
mod together;
mod traps;
