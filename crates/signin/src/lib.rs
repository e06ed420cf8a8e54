//! OpenID Connect sign-in for the Kriterion workbench.
