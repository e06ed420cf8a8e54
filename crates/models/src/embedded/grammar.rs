//! Compiles JSON schemas into token masks with llguidance.

use super::llama::{Token, Weights};
use crate::{Fault, FaultKind};
use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{TokEnv, TokRxInfo, TokTrie, TokenId, TokenizerEnv};
use llguidance::{Matcher, ParserFactory};
use serde_json::{Value, json};
use std::sync::Arc;

pub struct Grammars(ParserFactory);

impl Grammars {
    pub fn new(weights: Arc<Weights>) -> Result<Self, Fault> {
        let unusable = |cause: String| {
            Fault::new(FaultKind::Setup, format!("the model's vocabulary is unusable: {cause}"))
                .hint("choose an instruct model")
        };
        let tokens = 0..weights.vocabulary_size() as Token;
        let ends: Vec<_> = tokens.clone().filter(|&token| weights.ends_reply(token)).map(|t| t as TokenId).collect();
        let end = *ends.first().ok_or_else(|| unusable("no token ends a reply".into()))?;
        let spell = |token| {
            let marker =
                (weights.is_markup(token) || weights.ends_reply(token)).then_some(TokTrie::SPECIAL_TOKEN_MARKER);
            marker.into_iter().chain(weights.piece(token)).collect()
        };
        let words: Vec<Vec<u8>> = tokens.map(spell).collect();
        let trie = TokTrie::from(&TokRxInfo::new(words.len() as u32, end), &words).with_eos_tokens(&ends);
        let vocabulary: TokEnv = Arc::new(Vocabulary { weights, trie });
        let mut factory = ParserFactory::new_simple(&vocabulary).map_err(|error| unusable(error.to_string()))?;
        factory.quiet();
        // The defaults guard a shared server. A long counted pattern over a large vocabulary can exceed them.
        let limits = factory.limits_mut();
        limits.initial_lexer_fuel *= 10;
        limits.step_lexer_fuel *= 10;
        limits.max_lexer_states *= 4;
        limits.verbose_errors = false;
        Ok(Self(factory))
    }

    pub fn compile(&self, schema: &Value) -> Result<Matcher, Fault> {
        let mut schema = schema.clone();
        prefer_patterns(&mut schema);
        spell_out_cases(&mut schema);
        if let Some(root) = schema.as_object_mut() {
            // Free whitespace wastes tokens, but small models expect the usual space after a separator.
            let style =
                json!({"whitespace_flexible": false, "item_separator": ", ", "key_separator": ": ", "lenient": true});
            root.insert("x-guidance".into(), style);
        }
        let parser = self.0.create_parser(TopLevelGrammar::from_json_schema(schema)).map_err(schema_fault)?;
        Ok(Matcher::new(Ok(parser)))
    }
}

/// llguidance cannot always intersect a pattern with a length, and a length alone would cut a sentence short.
fn prefer_patterns(schema: &mut Value) {
    if let Value::Object(keywords) = schema {
        if keywords.get("pattern").is_some_and(Value::is_string) {
            keywords.shift_remove("maxLength");
        }
        keywords.values_mut().for_each(prefer_patterns);
    }
}

/// Turns `x-cases` into one alternative for each case.
fn spell_out_cases(schema: &mut Value) {
    let Some(Value::Array(cases)) = schema.as_object_mut().and_then(|root| root.shift_remove("x-cases")) else {
        return;
    };
    let alternative = |case: &Value| {
        let mut narrowed = schema.clone();
        for (name, field) in case.as_object().into_iter().flatten() {
            narrowed["properties"][name] = field.clone();
        }
        narrowed
    };
    *schema = json!({"anyOf": cases.iter().map(alternative).collect::<Value>()});
}

pub fn schema_fault(error: impl std::fmt::Display) -> Fault {
    Fault::new(FaultKind::Rejected, format!("the reply's schema cannot be enforced: {error}"))
        .hint("try a served model, and report this as a bug")
}

struct Vocabulary {
    weights: Arc<Weights>,
    trie: TokTrie,
}

impl TokenizerEnv for Vocabulary {
    fn tok_trie(&self) -> &TokTrie {
        &self.trie
    }

    // With the real tokenizer, forced text gets the tokens that the model would have chosen.
    fn tokenize_bytes(&self, bytes: &[u8]) -> Vec<TokenId> {
        let real = |text: &str| self.weights.tokenise_text(text).into_iter().map(|token| token as TokenId).collect();
        let tokens = self.trie.tokenize_with_greedy_fallback(bytes, real);
        // SentencePiece adds a space that the grammar did not ask for.
        if self.trie.decode_raw(&tokens) == bytes { tokens } else { self.trie.greedy_tokenize(bytes) }
    }
}
