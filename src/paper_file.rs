//! What the commands that write a paper have in common: its format, and where it goes.
