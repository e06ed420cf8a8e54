//! Who may do what in a Kriterion workspace, and their signatures.
