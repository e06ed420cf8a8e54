//! This crate has no code. Its manifest turns on the features that the embedded back end, Temporal and the tests
//! would each turn on in libraries beneath Typst and IronCalc. So those two, which are slow to compile, are compiled
//! once for all builds of a profile.
