mod analysis;
mod audit;
mod figures;
mod markup;
mod report;
mod runs;
