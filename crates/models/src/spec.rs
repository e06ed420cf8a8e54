//! How a model is named: `BACKEND:NAME`.

use crate::{Fault, FaultKind};
use std::fmt;
use std::str::FromStr;

/// The model used when none is named.
pub const DEFAULT_MODEL: &str = "embedded:qwen3-4b";

/// A back end and the name of a model on it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spec {
    backend: Backend,
    name: String,
}

/// Where a model runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Backend {
    Embedded,
    Ollama,
    OpenAi,
    Anthropic,
}

impl Spec {
    pub fn backend(&self) -> Backend {
        self.backend
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Only a model in this process is known to cost nothing.
    pub fn is_free(&self) -> bool {
        self.backend == Backend::Embedded
    }

    /// Only a server is given room for thinking, or has a content filter.
    pub fn is_served(&self) -> bool {
        self.backend != Backend::Embedded
    }

    /// Only in this process is a schema's pattern enforced.
    pub fn enforces_patterns(&self) -> bool {
        self.backend == Backend::Embedded
    }

    /// Only in this process is a reply known to follow from its request, which holds the seed.
    pub fn repeats_itself(&self) -> bool {
        self.backend == Backend::Embedded
    }
}

impl Backend {
    const ALL: [Self; 4] = [Self::Embedded, Self::Ollama, Self::OpenAi, Self::Anthropic];

    fn prefix(self) -> &'static str {
        match self {
            Self::Embedded => "embedded",
            Self::Ollama => "ollama",
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
        }
    }
}

impl FromStr for Spec {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let text = text.trim();
        let (prefix, name) = text.split_once(':').unwrap_or((text, ""));
        let Some(backend) = Backend::ALL.into_iter().find(|backend| backend.prefix().eq_ignore_ascii_case(prefix))
        else {
            let forms = "a model is `embedded:NAME`, `ollama:NAME`, `openai:NAME` or `anthropic:NAME`";
            let hint = match likely_backend(text) {
                Some(backend) => format!("did you mean `{backend}:{text}`? In general {forms}"),
                None => forms.to_owned(),
            };
            return Err(Fault::new(FaultKind::Setup, format!("the model `{text}` names no known back end")).hint(hint));
        };
        if name.trim().is_empty() {
            return Err(Fault::new(FaultKind::Setup, format!("`{text}` names a back end but no model"))
                .hint(format!("write `{backend}:NAME`")));
        }
        Ok(Self { backend, name: name.trim().to_owned() })
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}:{}", self.backend, self.name))
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.prefix())
    }
}

fn likely_backend(name: &str) -> Option<Backend> {
    if name.starts_with("smollm2-") || name.starts_with("qwen3-") || name.ends_with(".gguf") {
        Some(Backend::Embedded)
    } else if name.starts_with("claude") {
        Some(Backend::Anthropic)
    } else if name.starts_with("gpt-") {
        Some(Backend::OpenAi)
    } else {
        // Ollama's tags look like `llama3.1:8b`.
        let (_, tag) = name.split_once(':')?;
        (tag == "latest" || tag.starts_with(|c: char| c.is_ascii_digit())).then_some(Backend::Ollama)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_own_colons() {
        let spec: Spec = "Ollama:qwen3:8b".parse().unwrap();
        assert_eq!((spec.backend(), spec.name()), (Backend::Ollama, "qwen3:8b"));
        assert_eq!(spec.to_string(), "ollama:qwen3:8b");
        assert_eq!(DEFAULT_MODEL.parse::<Spec>().unwrap().backend(), Backend::Embedded);
    }

    #[test]
    fn a_mistake_gets_a_suggestion() {
        for (text, suggestion) in [
            ("smollm2-135m", "`embedded:smollm2-135m`"),
            ("llama3.1:8b", "`ollama:llama3.1:8b`"),
            ("openai:", "`openai:NAME`"),
            ("", "`embedded:NAME`"),
        ] {
            let hint = text.parse::<Spec>().unwrap_err().hint.unwrap();
            assert!(hint.contains(suggestion), "{text}: {hint}");
        }
    }
}
