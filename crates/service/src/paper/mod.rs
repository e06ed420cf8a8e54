//! A document as a file to hand round, in any of four formats.
