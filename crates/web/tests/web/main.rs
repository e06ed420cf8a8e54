mod analysis;
mod audit;
mod figures;
mod front;
mod markup;
mod report;
mod runs;
