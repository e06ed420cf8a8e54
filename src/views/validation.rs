//! What `validate-run` checked, and what it found.

use kriterion_engine::life::{Check, Validation};
use kriterion_web::document::{Block, Text};
use strum::VariantArray;

pub fn validation(validation: &Validation) -> Vec<Block> {
    let result = |check: &Check| {
        let result = match validation.breaches.iter().any(|breach| breach.check == *check) {
            true => "BREACH",
            false if validation.checked.contains(check) => "ok",
            false if *check == Check::Signatures && validation.signing.unsigned > 0 => "unsigned",
            false => "not checked",
        };
        (Text::from(check.to_string()), Text::from(result))
    };
    let mut blocks = vec![Block::Facts(Check::VARIANTS.iter().map(result).collect())];
    blocks.extend(Block::listed("Breaches", validation.breaches.iter().map(|breach| breach.to_string().into())));
    blocks.extend(validation.notes.iter().map(Block::note));
    if validation.signing.signed > 0 && !validation.checked.contains(&Check::Edits) {
        blocks
            .push(Block::note("The signatures of the case's edits were not checked. To check them, give --case DIR."));
    }
    let verdict = if validation.is_valid() { "is valid" } else { "is NOT valid" };
    let state = validation.state.map_or("unknown".into(), |state| state.to_string());
    blocks.push(Block::paragraph(format!("{} {verdict}. State: {state}.", validation.run)));
    blocks
}
