//! How reviewed cases have turned out.
