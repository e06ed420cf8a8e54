//! Budget rounds.
