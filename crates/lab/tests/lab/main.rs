mod criteria;
mod evals;
mod judges;
mod runs;
mod scoring;
mod together;
mod traps;
